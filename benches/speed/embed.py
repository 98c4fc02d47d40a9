"""Prepares Tiny ImageNet for the speed benchmark: `embed.py TINY_IMAGENET CORPUS`.

The folder CORPUS gets `photos.txt` and `queries.txt`, which list photos that are all different, and
for each network these files of `f32` rows:

- `NAME-photos` and `NAME-queries`: the embedding of each listed photo.
- `NAME-parts`: nine for each photo, pooled from nine windows of the network's last feature map.
- `NAME-classes`: the weights of each ImageNet class. Like the embeddings of texts, they find the
  right photos and are distributed like none.
"""

import sys
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import timm
import torch
from numpy.typing import NDArray
from PIL import Image
from torch.fx.experimental.optimization import fuse

PHOTOS, QUERIES = 100_000, 600
NETWORKS = {"resnet": "resnet18.a1_in1k", "mobilenet": "mobilenetv3_small_100.lamb_in1k"}
# At this many pixels the last feature map has 3×3 cells.
SIDE = 96
SPANS = [slice(0, 2), slice(1, 2), slice(1, 3)]
BATCH = 50


def distinct(folders: Iterable[Path]) -> list[Path]:
    """The photos in the folders, without those that repeat an earlier file."""
    first: dict[bytes, Path] = {}
    for folder in folders:
        for path in sorted(folder.resolve().rglob("*.JPEG")):
            first.setdefault(path.read_bytes(), path)
    return list(first.values())


def read(path: Path) -> NDArray[np.uint8]:
    return np.asarray(Image.open(path).convert("RGB").resize((SIDE, SIDE)))


def embed(name: str, sets: dict[str, list[Path]], corpus: Path) -> None:
    model = timm.create_model(NETWORKS[name], pretrained=True).eval()
    model.get_classifier().weight.detach().numpy().tofile(corpus / f"{name}-classes")
    mean, deviation = (torch.tensor(model.pretrained_cfg[key]) for key in ("mean", "std"))
    body = timm.create_model(NETWORKS[name], pretrained=True, features_only=True, out_indices=[-1])
    body = fuse(body.eval()).to(memory_format=torch.channels_last)
    with ExitStack() as stack:
        files = {
            kind: stack.enter_context((corpus / f"{name}-{kind}").open("wb"))
            for kind in [*sets, "parts"]
        }
        for kind, paths in sets.items():
            for first in range(0, len(paths), BATCH):
                pixels = torch.tensor(np.stack(list(map(read, paths[first : first + BATCH]))))
                [cells] = body(((pixels / 255 - mean) / deviation).permute(0, 3, 1, 2))
                files[kind].write(model.forward_head(cells, pre_logits=True).numpy().tobytes())
                if kind == "photos":
                    windows = [cells[:, :, down, across] for down in SPANS for across in SPANS]
                    parts = [model.forward_head(window, pre_logits=True) for window in windows]
                    files["parts"].write(torch.stack(parts, dim=1).numpy().tobytes())


def main(source: Path, corpus: Path) -> None:
    torch.set_grad_enabled(False)
    paths = distinct(source / part for part in ("train", "val", "test"))
    sets = {"queries": paths[-QUERIES:], "photos": paths[:PHOTOS]}
    corpus.mkdir(parents=True, exist_ok=True)
    for kind, some in sets.items():
        (corpus / f"{kind}.txt").write_text("".join(f"{path}\n" for path in some))
    for name in NETWORKS:
        embed(name, sets, corpus)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
