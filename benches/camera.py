"""The CPU time of indexing a camera's photo, against Pillow's draft() decode and resize.

python benches/camera.py target/release/likeness "$LIKENESS_DATA/camera"
"""

import math
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image

COPIES = 20
ROUNDS = 5
AREA = 384 * 256


def pillow_seconds(photos: Path) -> float:
    start = time.process_time()
    for path in photos.iterdir():
        with Image.open(path) as image:
            scale = math.sqrt(AREA / (image.width * image.height))
            size = (round(image.width * scale), round(image.height * scale))
            image.draft("RGB", size)
            image.resize(size)
    return time.process_time() - start


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def likeness_seconds(program: str, photos: Path) -> float:
    with tempfile.TemporaryDirectory() as index:
        start = children_seconds()
        command = [program, "index", str(photos), "--index", index]
        subprocess.run(command, check=True, capture_output=True)
        return children_seconds() - start


def main(program: str, originals: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        photos = Path(folder)
        for original in Path(originals).glob("*.jpg"):
            for copy in range(COPIES):
                # A byte after the end makes each copy a new file, which has to be described.
                content = original.read_bytes() + bytes([copy])
                (photos / f"{copy}-{original.name}").write_bytes(content)
        count = len(list(photos.iterdir()))
        rounds = [
            (pillow_seconds(photos), likeness_seconds(program, photos)) for _ in range(ROUNDS)
        ]
    pillow, ours = (1000 * min(seconds) / count for seconds in zip(*rounds, strict=True))
    print(f"Pillow {pillow:.1f} ms, likeness {ours:.1f} ms: {ours / pillow:.2f}x")


if __name__ == "__main__":
    main(*sys.argv[1:])
