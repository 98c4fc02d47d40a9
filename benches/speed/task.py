"""What `peers.rs` wrote to a folder, and what an engine gives to be timed on it."""

import json
import shutil
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

TOP = 20
TUNING = 300
# Each keyword, and the percentage of the images that have it.
FILTERS = {"all": 100, "tenth": 10, "hundredth": 1}

Vectors = NDArray[np.float32]
Call = Callable[[], Any]


@dataclass
class Setting:
    # Makes the request for a query's number beforehand, so that only the search is timed.
    prepare: Callable[[int], Call]
    # How many candidates it gives.
    limit: int = TOP


@dataclass
class Engine:
    name: str
    is_exact: bool
    build_seconds: float
    bytes: int
    # For a filter: some series of settings, each from fast to thorough.
    ladders: Callable[[str], Iterable[Iterable[Setting]]]
    # The numbers of the images in an answer. There are none if its scores are not ours.
    numbers: Callable[[Any], Sequence[int]] | None
    # The same call on an index of 20 vectors, which is taken as the cost of Python.
    idle: Call


class Task:
    def __init__(self, folder: Path) -> None:
        task = json.loads((folder / "task.json").read_text())
        self.folder = folder
        self.truth = dict(zip(FILTERS, task["truth"], strict=True))
        # How many candidates a search may ask for, and the milliseconds that rescoring them takes.
        self.candidates: dict[int, float] = dict(task["candidates"])
        self.is_pooled = TOP not in self.candidates
        self.images, self.queries = (
            np.fromfile(folder / name, np.float32).reshape(-1, task["dimensions"])
            for name in ("images", "queries")
        )
        self.percentiles = np.fromfile(folder / "percentiles", np.uint8)

    def built(self, name: str, build: Callable[[Path], object]) -> tuple[Path, float]:
        """The folder of an index and the CPU seconds that it took, in this run or an earlier one."""
        folder = self.folder / "indexes" / name
        seconds = folder.with_name(f"{name}.seconds")
        if not seconds.exists():
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True)
            start = time.process_time()
            build(folder)
            seconds.write_text(str(time.process_time() - start))
        return folder, float(seconds.read_text())


def steps(first: int, last: int) -> list[int]:
    """Whole numbers that grow by about a fifth."""
    return sorted({round(first * 1.2**step) for step in range(60) if first * 1.2**step <= last})


def disk_bytes(folder: Path) -> int:
    """Counts the blocks in use, since Qdrant's files are sparse."""
    return sum(file.stat().st_blocks * 512 for file in folder.rglob("*"))
