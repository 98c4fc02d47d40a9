"""Times `likeness index` on folders of painted pictures: a refresh against `find`, and ten times the files.

    cargo build --release && python3 benches/folders.py

It needs GNU find and time, and no package. Each folder has 100 pictures, and one metadata file has a row for each.
"""

import argparse
import random
import statistics
import struct
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

SIDE = 16
ORIGINALS = 100


@dataclass
class Cost:
    seconds: float
    cpu_seconds: float
    megabytes: float


def measure(command: list[str | Path]) -> Cost:
    timed: list[str | Path] = ["time", "--format", "%U %S %M", *command]
    start = time.perf_counter()
    run = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    seconds = time.perf_counter() - start
    user, system, kilobytes = map(float, run.stderr.splitlines()[-1].split())
    return Cost(seconds, user + system, kilobytes / 1024)


def bitmap(seed: int) -> bytes:
    pixels = random.Random(seed).randbytes(SIDE * SIDE * 3)
    header = struct.pack("<2sI4xIIiiHH24x", b"BM", 54 + len(pixels), 54, 40, SIDE, SIDE, 1, 24)
    return header + pixels


def paint(folder: Path, count: int, different: int) -> None:
    rows = ["path,keywords,price"]
    for number in range(count):
        name = f"{number // 10_000}/{number // 100}/IMG_{number:07}.bmp"
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(bitmap(number % different))
        rows.append(f"{name},word{number % 300};word{number % 7},{number % 1000}")
    (folder / "list.csv").write_text("\n".join(rows))


def first_run(likeness: Path, home: Path, count: int, copies: bool) -> Cost:
    """Copies of pictures that the index has are not described, which leaves the library's own work."""
    index: list[str | Path] = [likeness, "index", home / "photos", "--index", home / "index"]
    if copies:
        paint(home / "photos", ORIGINALS, ORIGINALS)
        measure(index)
    paint(home / "photos", count, ORIGINALS if copies else count)
    return measure([*index, "--metadata", home / "photos/list.csv"])


def refresh(likeness: Path, home: Path, count: int) -> None:
    commands: list[list[str | Path]] = [
        ["find", home / "photos", "-printf", "%s %T@\n"],
        [likeness, "index", "--index", home / "index"],
    ]
    rounds = [[measure(command) for command in commands] for _ in range(11)]
    find, ours = (statistics.median(costs[i].seconds for costs in rounds) for i in (0, 1))
    find_cpu, our_cpu = (statistics.mean(costs[i].cpu_seconds for costs in rounds) for i in (0, 1))
    print(
        f"refresh of {count:,}: {ours:.3f} s, {rounds[-1][1].megabytes:.0f} MB; find: {find:.3f} s;",
        f"{ours / find:.2f}x the time, {our_cpu / max(find_cpu, 0.001):.2f}x the CPU time",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--likeness", type=Path, default=Path("target/release/likeness"))
    parser.add_argument("--copies", type=int, default=100_000, help="files in the larger folder of copies")
    parser.add_argument("--pictures", type=int, default=10_000, help="files in the larger folder of new pictures")
    arguments = parser.parse_args()
    for what, most in [("copies", arguments.copies), ("pictures", arguments.pictures)]:
        for count in [most // 10, most] if most else []:
            with tempfile.TemporaryDirectory() as home:
                cost = first_run(arguments.likeness, Path(home), count, what == "copies")
                print(f"{count:,} {what}: {cost.seconds:.2f} s, {cost.cpu_seconds:.2f} s of CPU, {cost.megabytes:.0f} MB")
                if what == "copies":
                    refresh(arguments.likeness, Path(home), count)


if __name__ == "__main__":
    main()
