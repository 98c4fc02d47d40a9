"""Duplicates found by `likeness duplicates` and by imagehash's pHash, in the same files.

python benches/phash.py target/release/likeness "$LIKENESS_DATA"

Every pair of two different Corel photos counts as wrong, although a few are copies.
"""

import json
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from itertools import combinations
from pathlib import Path

import imagehash
import numpy as np
from PIL import Image, ImageEnhance, ImageOps

Pairs = set[frozenset[Path]]

COPIES = 1000
RANDOM = random.Random(7)


def cropped(image: Image.Image) -> Image.Image:
    cut = RANDOM.uniform(0.05, 0.15)
    across, down = round(image.width * cut), round(image.height * cut)
    x, y = RANDOM.randint(0, across), RANDOM.randint(0, down)
    return image.crop((x, y, x + image.width - across, y + image.height - down))


# Each edit, and the JPEG quality at which it is saved.
EDITS: dict[str, tuple[Callable[[Image.Image], Image.Image], int]] = {
    "Half size": (lambda image: image.reduce(2), 75),
    "Quality 30": (lambda image: image, 30),
    "Brightness 1.2": (lambda image: ImageEnhance.Brightness(image).enhance(1.2), 85),
    "Mirrored": (ImageOps.mirror, 85),
    "Cropped": (cropped, 85),
}


def make_copies(photos: Path) -> dict[str, Pairs]:
    planted: dict[str, Pairs] = {name: set() for name in EDITS}
    sources = RANDOM.sample(sorted(photos.rglob("*.jpg")), COPIES)
    for number, source in enumerate(sources):
        name, (edit, quality) = list(EDITS.items())[number % len(EDITS)]
        copy = photos / f"copy-{number}.jpg"
        edit(Image.open(source).convert("RGB")).save(copy, quality=quality)
        planted[name].add(frozenset((source, copy)))
    return planted


def by_likeness(program: str, photos: Path) -> Pairs:
    with tempfile.TemporaryDirectory() as index:
        subprocess.check_output([program, "index", str(photos), "--index", index])
        lines = subprocess.check_output([program, "duplicates", "--json", "--index", index])
    groups = (map(Path, json.loads(line)["paths"]) for line in lines.splitlines())
    return {frozenset(pair) for group in groups for pair in combinations(group, 2)}


def by_phash(photos: Path, limits: list[int]) -> dict[str, Pairs]:
    paths = sorted(photos.rglob("*.jpg"))
    numbers = [int(str(imagehash.phash(Image.open(path))), 16) for path in paths]
    hashes = np.array(numbers, dtype=np.uint64)
    distances = np.bitwise_count(hashes[:, None] ^ hashes)
    return {
        f"pHash, up to {limit} bits": {
            frozenset((paths[one], paths[other]))
            for one, other in np.argwhere(np.triu(distances <= limit, 1))
        }
        for limit in limits
    }


def find(program: str, photos: Path) -> dict[str, Pairs]:
    return {"likeness": by_likeness(program, photos)} | by_phash(photos, [4, 8, 10, 12])


def main(program: str, data: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        photos = Path(folder).resolve() / "corel"
        shutil.copytree(Path(data, "corel-5k"), photos, copy_function=shutil.copyfile)
        planted = make_copies(photos)
        found = find(program, photos)
    views = find(program, Path(data, "ukbench-300").resolve())
    columns = ["", "Precision", "Recall", *EDITS, "UKBench views grouped"]
    print("| " + " | ".join(columns) + " |\n" + "|---" * len(columns) + "|")
    for name, pairs in found.items():
        right = len(pairs & set().union(*planted.values()))
        recalls = [len(pairs & copies) / len(copies) for copies in planted.values()]
        grouped = sum(one.parent == other.parent for one, other in views[name]) / 450
        figures = [right / len(pairs), right / COPIES, *recalls, grouped]
        print(f"| {name} | " + " | ".join(f"{figure:.3f}" for figure in figures) + " |")


if __name__ == "__main__":
    main(*sys.argv[1:])
