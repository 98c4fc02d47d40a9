"""Exports real models to ONNX, with what PyTorch computes for one painted picture.

    python tests/suite/neural/export.py FOLDER

It needs torch, timm, transformers and onnx. The ignored tests read FOLDER as LIKENESS_EXPORTS.
"""

# mypy: allow-subclassing-any

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import timm
import torch
import transformers
from huggingface_hub import hf_hub_download
from PIL import Image

MOBILENET = "mobilenetv3_small_100.lamb_in1k"
SIDE = 224
MEAN = [0.485, 0.456, 0.406]
STD = [0.229, 0.224, 0.225]


def paint(width: int, height: int) -> Image.Image:
    """Stripes, a ramp and a disc, so that every layer has something to answer."""
    y, x = np.mgrid[:height, :width]
    pixels = np.stack([128 + 100 * np.sin((x + 2 * y) / 9), x * 255 / width, (x * y) % 251], axis=2)
    pixels[(x - 80) ** 2 + (y - 120) ** 2 < 50**2] = [230, 40, 30]
    return Image.fromarray(pixels.astype(np.uint8))


def normalise(picture: Image.Image) -> torch.Tensor:
    """The picture as a batch of one."""
    values = (np.asarray(picture) / 255 - MEAN) / STD
    return torch.tensor(values, dtype=torch.float32).permute(2, 0, 1)[None]


def export(
    folder: Path,
    name: str,
    model: torch.nn.Module,
    outputs: list[str],
    size: tuple[int, int] = (SIDE, SIDE),
    any_size: bool = False,
) -> None:
    """Writes NAME.onnx, the picture NAME.png, and its outputs in NAME.reference.json."""
    picture = paint(*size)
    picture.save(folder / f"{name}.png")
    pixels = normalise(picture)
    with torch.no_grad():
        results = model.eval()(pixels)
    reference = {
        output: result.flatten().tolist() for output, result in zip(outputs, results, strict=True)
    }
    (folder / f"{name}.reference.json").write_text(json.dumps(reference))
    torch.onnx.export(
        model,
        (pixels,),
        folder / f"{name}.onnx",
        input_names=["pixel_values"],
        output_names=outputs,
        dynamic_axes={"pixel_values": {0: "batch", 2: "height", 3: "width"}} if any_size else None,
        opset_version=17,
        dynamo=False,
    )


class Timm(torch.nn.Module):
    """A convolutional network from timm, giving its last feature map and its logits."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.model = timm.create_model(name, pretrained=True)

    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        features = self.model.forward_features(pixels)
        return features, self.model.forward_head(features)


class Dinov2(torch.nn.Module):
    """DINOv2-small, giving its tokens and its embedding."""

    def __init__(self) -> None:
        super().__init__()
        self.model = transformers.AutoModel.from_pretrained("facebook/dinov2-small")

    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        result = self.model(pixels)
        return result.last_hidden_state, result.pooler_output


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    export(folder, "resnet18", Timm("resnet18.a1_in1k"), ["features", "logits"])
    weights = hf_hub_download(f"timm/{MOBILENET}", "model.safetensors")
    shutil.copyfile(weights, folder / "model.safetensors")
    export(
        folder, "mobilenet", Timm(MOBILENET), ["features", "logits"], size=(352, 224), any_size=True
    )
    export(folder, "dinov2", Dinov2(), ["last_hidden_state", "pooler_output"], any_size=True)


if __name__ == "__main__":
    main()
