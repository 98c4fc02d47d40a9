"""The CPU time of indexing a camera's photo, against Pillow's draft() decode and resize.

python benches/camera.py target/release/likeness "$LIKENESS_DATA/camera"
"""

import io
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


def compare(program: str, originals: dict[str, bytes]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        photos = Path(folder)
        for name, content in originals.items():
            for copy in range(COPIES):
                # A byte after the end makes each copy a new file, which has to be described.
                (photos / f"{copy}-{name}").write_bytes(content + bytes([copy]))
        rounds = [
            (pillow_seconds(photos), likeness_seconds(program, photos)) for _ in range(ROUNDS)
        ]
    count = COPIES * len(originals)
    pillow, ours = (1000 * min(seconds) / count for seconds in zip(*rounds, strict=True))
    return f"Pillow {pillow:.1f} ms, likeness {ours:.1f} ms: {ours / pillow:.2f}x"


def progressive(path: Path) -> bytes:
    file = io.BytesIO()
    Image.open(path).save(file, "JPEG", quality=90, progressive=True)
    return file.getvalue()


def main(program: str, originals: str) -> None:
    paths = sorted(Path(originals).glob("*.jpg"))
    print("Baseline:", compare(program, {path.name: path.read_bytes() for path in paths}))
    print("Progressive:", compare(program, {path.name: progressive(path) for path in paths}))


if __name__ == "__main__":
    main(*sys.argv[1:])
