"""Times `likeness index` on folders of painted pictures: a refresh against `find`, ten times the files, and a large table.

    cargo build --release && python3 benches/folders.py

It needs Linux, and no package. Each folder has 100 pictures, and one metadata file has a row for each.
"""

import argparse
import os
import random
import re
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


def measure(command: list[str | Path], watch_memory: bool = False) -> Cost:
    """The memory is the peak of the process's own. Pages of the mapped index are the system's cache."""
    start, kilobytes = time.perf_counter(), 0
    run = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while watch_memory and (
        own := re.search(r"RssAnon:\s*(\d+)", Path(f"/proc/{run.pid}/status").read_text())
    ):
        kilobytes = max(kilobytes, int(own[1]))
        time.sleep(0.01)
    _, status, usage = os.wait4(run.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, kilobytes / 1024)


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
    return measure([*index, "--metadata", home / "photos/list.csv"], watch_memory=True)


def refresh(likeness: Path, home: Path, count: int) -> None:
    commands: list[list[str | Path]] = [
        ["find", home / "photos", "-printf", "%s %T@\n"],
        [likeness, "index", "--index", home / "index"],
    ]
    rounds = [[measure(command) for command in commands] for _ in range(11)]
    find, ours = (statistics.median(costs[i].seconds for costs in rounds) for i in (0, 1))
    find_cpu, our_cpu = (statistics.mean(costs[i].cpu_seconds for costs in rounds) for i in (0, 1))
    print(
        f"refresh of {count:,}: {ours:.3f} s, {measure(commands[1], watch_memory=True).megabytes:.0f} MB; find: {find:.3f} s;",
        f"{ours / find:.2f}x the time, {our_cpu / max(find_cpu, 0.001):.2f}x the CPU time",
    )


def one_more(likeness: Path, home: Path, count: int) -> None:
    (home / "photos/new.bmp").write_bytes(bitmap(0))
    cost = measure(
        [likeness, "index", home / "photos/new.bmp", "--index", home / "index"], watch_memory=True
    )
    print(
        f"one more photo among {count:,}: {cost.cpu_seconds:.2f} s of CPU, {cost.megabytes:.0f} MB"
    )


def unmatched_rows(likeness: Path, home: Path, count: int) -> None:
    paint(home / "photos", 1, 1)
    table = home / "wide.csv"
    with table.open("w") as file:
        print("path", *(f"c{column}" for column in range(20)), sep=",", file=file)
        for number in range(count):
            print(f"lost/{number}.jpg", *range(number, number + 20), sep=",", file=file)
    cost = measure(
        [likeness, "index", home / "photos", "--index", home / "index", "--metadata", table],
        watch_memory=True,
    )
    size = table.stat().st_size / 2**20
    print(
        f"{count:,} rows that match nothing, {size:.0f} MB: {cost.cpu_seconds:.2f} s of CPU, {cost.megabytes:.0f} MB"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--likeness", type=Path, default=Path("target/release/likeness"))
    parser.add_argument(
        "--copies", type=int, default=100_000, help="files in the larger folder of copies"
    )
    parser.add_argument(
        "--pictures", type=int, default=10_000, help="files in the larger folder of new pictures"
    )
    parser.add_argument("--rows", type=int, default=1_000_000, help="rows that match no picture")
    arguments = parser.parse_args()
    for what, most in [("copies", arguments.copies), ("pictures", arguments.pictures)]:
        for count in [most // 10, most] if most else []:
            with tempfile.TemporaryDirectory() as home:
                cost = first_run(arguments.likeness, Path(home), count, what == "copies")
                print(
                    f"{count:,} {what}: {cost.seconds:.2f} s, {cost.cpu_seconds:.2f} s of CPU, {cost.megabytes:.0f} MB"
                )
                if what == "copies":
                    refresh(arguments.likeness, Path(home), count)
                    one_more(arguments.likeness, Path(home), count)
    with tempfile.TemporaryDirectory() as home:
        unmatched_rows(arguments.likeness, Path(home), arguments.rows)


if __name__ == "__main__":
    main()
