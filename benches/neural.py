"""The time that onnxruntime takes for the network and picture size of neural.rs, on one thread."""

import os
import timeit
from pathlib import Path

import numpy as np
import onnxruntime
from PIL import Image

RUNS = 300


def main() -> None:
    exports = Path(os.environ["LIKENESS_EXPORTS"])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(exports / "mobilenet.onnx", options)
    pixels = np.asarray(Image.open(exports / "mobilenet.png"), np.float32) / 255
    inputs = {"pixel_values": pixels.transpose(2, 0, 1)[None].copy()}
    times = sorted(timeit.repeat(lambda: session.run(None, inputs), number=1, repeat=RUNS))
    print(f"onnxruntime: least {times[0] * 1e3:.2f}ms, median {times[RUNS // 2] * 1e3:.2f}ms")


if __name__ == "__main__":
    main()
