"""What it costs that a stored homogram bin stops at a quarter of the picture, by a model in NumPy.

python benches/homogram.py "$LIKENESS_DATA"

Photos are ranked by the homogram alone, which is equation (6) of Song et al.
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

Floats = NDArray[np.float64]

LEVELS = 128
# The low-pass filter of the 9/7 wavelet.
HALF = [0.026748757, -0.016864118, -0.078223267, 0.266864118]
LOW = [*HALF, 0.602949018, *reversed(HALF)]
# How many hits count. An object of UKBench has three other views.
SETS = {"corel-1000": 20, "corel-5k": 20, "ukbench-300": 3}


def halved(plane: Floats) -> Floats:
    """The low band down the columns, transposed."""
    padded = np.pad(plane, ((4, 4), (0, 0)), "reflect")
    low: Floats = np.tensordot(LOW, [padded[at : at + len(plane) : 2] for at in range(9)], 1)
    return low.T


def homogram(image: Image.Image) -> Floats:
    scale = (384 * 256 / image.width / image.height) ** 0.5
    grey = image.convert("L").resize((round(image.width * scale), round(image.height * scale)))
    levels = np.clip(halved(halved(np.asarray(grey) / 255)) * LEVELS, 0, LEVELS - 1).astype(int)
    apart = np.arange(LEVELS) / LEVELS
    z_function = np.where(apart < 0.5, 1 - 2 * apart**2, 2 * (1 - apart) ** 2)
    padded, (height, width) = np.pad(levels, 1, "edge"), levels.shape
    shifts = (
        padded[y : y + height, x : x + width]
        for y, x in product(range(3), repeat=2)
        if (y, x) != (1, 1)
    )
    likeness = np.sum([z_function[abs(levels - near)] for near in shifts], axis=0)
    return np.bincount(levels.ravel(), likeness.ravel(), LEVELS) / (8 * levels.size)


def precision(bins: Floats, classes: NDArray[np.str_], cutoff: int) -> float:
    right, ties = 0, np.random.default_rng(1).random(len(bins)) / 2
    for query, own in enumerate(bins):
        largest = np.argsort(-own, kind="stable")[:32]
        distances = abs(bins[:, largest] - own[largest]).sum(axis=1) + ties
        distances[query] = np.inf
        right += (classes[np.argpartition(distances, cutoff)[:cutoff]] == classes[query]).sum()
    return right / cutoff / len(bins)


def on_white(image: Image.Image) -> Image.Image:
    """In the middle of a ground of three times its area."""
    return ImageOps.expand(
        image, (round(image.width * 0.366), round(image.height * 0.366)), "white"
    )


for name, cutoff in SETS.items():
    paths = sorted(Path(sys.argv[1], name).glob("*/*.jpg"))
    classes = np.array([path.parent.name for path in paths])
    for ground, frames in [("as they are", "-"), ("all on white", "w"), ("half on white", "w-")]:
        images = (Image.open(path).convert("RGB") for path in paths)
        framed = (
            on_white(image) if frames[at % len(frames)] == "w" else image
            for at, image in enumerate(images)
        )
        bins: Floats = np.rint(np.array([homogram(image) for image in framed]) * 1024)
        clipped, whole = (
            precision(kept, classes, cutoff) for kept in (np.minimum(bins, 255), bins)
        )
        share = (bins.max(axis=1) > 255).mean()
        print(
            f"{name}, {ground}: {share:.1%} clip; P@{cutoff} {clipped:.3f} clipped, {whole:.3f} not",
            flush=True,
        )
