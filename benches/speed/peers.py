"""Times Qdrant Edge and LanceDB on the vectors that `peers.rs` wrote to a folder.

Both score by MaxSim. They index on every core and search on one, as tantivy-likeness does.
"""

import json
import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import lancedb
import numpy as np
import pyarrow as pa
import qdrant_edge as qe
from lancedb.index import Bitmap
from numpy.typing import NDArray

TOP = 20
RECALL = 0.95
FILTERS = {"all": 100, "tenth": 10, "hundredth": 1}
EFS = [20, 24, 32, 40, 48, 64, 80, 96, 128, 192, 256, 384, 512, 1024]

Vectors = NDArray[np.float32]
Search = Callable[[], Sequence[Any]]


@dataclass
class Data:
    folder: Path
    images: list[Vectors]
    queries: list[Vectors]
    percentiles: bytes


@dataclass
class Run:
    name: str
    is_exact: bool
    milliseconds: list[list[float]]
    recalls: list[float]
    build_seconds: float
    bytes: int


@contextmanager
def one_core() -> Iterator[None]:
    """Keeps every thread of this process on one core."""

    def pin(cores: set[int]) -> None:
        for thread in os.listdir("/proc/self/task"):
            os.sched_setaffinity(int(thread), cores)

    cores = os.sched_getaffinity(0)
    pin({min(cores)})
    yield
    pin(cores)


def measure(searches: Sequence[Search]) -> tuple[list[float], list[Sequence[Any]]]:
    """The time and the hits of each search, whose request was built beforehand."""
    times, hits = [], []
    with one_core():
        searches[0]()
        for search in searches:
            start = time.perf_counter()
            hits.append(search())
            times.append((time.perf_counter() - start) * 1e3)
    assert all(len(found) == TOP for found in hits)
    return times, hits


def disk_bytes(folder: Path) -> int:
    """Counts the blocks in use, since Qdrant's files are sparse."""
    return sum(file.stat().st_blocks * 512 for file in folder.rglob("*"))


def qdrant(data: Data, datatype: str) -> Iterator[Run]:
    is_bytes = datatype == "uint8"
    peak = max(float(np.abs(image).max()) for image in data.images + data.queries)

    def encode(vectors: Vectors) -> Any:
        return (np.round(vectors / peak * 127) + 128 if is_bytes else vectors).tolist()

    points = [
        qe.Point(
            number,
            encode(image),
            {"tag": [word for word, share in FILTERS.items() if percentile < share < 100]},
        )
        for number, (image, percentile) in enumerate(
            zip(data.images, data.percentiles, strict=True)
        )
    ]
    vectors = qe.EdgeVectorParams(
        data.images[0].shape[1],
        qe.Distance.Euclid if is_bytes else qe.Distance.Dot,
        multivector_config=qe.MultiVectorConfig(qe.MultiVectorComparator.MaxSim),
        datatype=qe.VectorStorageDatatype.Uint8 if is_bytes else None,
    )
    one_segment = qe.EdgeOptimizersConfig(default_segment_number=1, indexing_threshold=1)
    folder = data.folder / datatype
    folder.mkdir()

    start = time.perf_counter()
    shard = qe.EdgeShard.create(str(folder), qe.EdgeConfig(vectors, optimizers=one_segment))
    shard.update(qe.UpdateOperation.create_field_index("tag", qe.PayloadSchemaType.Keyword))
    for first in range(0, len(points), 5000):
        shard.update(qe.UpdateOperation.upsert_points(points[first : first + 5000]))
    shard.flush()
    loaded, plain_bytes = time.perf_counter() - start, disk_bytes(folder / "segments")

    def search(word: str, params: qe.SearchParams) -> tuple[list[float], list[Sequence[Any]]]:
        only = qe.Filter([qe.FieldCondition("tag", qe.MatchValue(word))]) if word != "all" else None
        requests = [
            qe.QueryRequest(TOP, query=qe.Query.Nearest(encode(query)), filter=only, params=params)
            for query in data.queries
        ]
        return measure([partial(shard.query, request) for request in requests])

    before = [search(word, qe.SearchParams(exact=True))[0] for word in FILTERS]
    start = time.perf_counter()
    shard.optimize()
    built = time.perf_counter() - start

    name = f"Qdrant Edge {version('qdrant-edge-py')}, `{datatype}`"
    exact = Run(f"{name}, exact", True, [], [], loaded, plain_bytes)
    graph = Run(f"{name}, HNSW", False, [], [], built, disk_bytes(folder / "segments"))
    for word, unoptimized in zip(FILTERS, before, strict=True):
        times, truth = search(word, qe.SearchParams(exact=True))
        exact.milliseconds.append(min(times, unoptimized, key=lambda one: float(np.median(one))))
        exact.recalls.append(1.0)
        for ef in EFS:
            times, hits = search(word, qe.SearchParams(hnsw_ef=ef))
            shared = [
                {a.id for a in one} & {b.id for b in two}
                for one, two in zip(hits, truth, strict=True)
            ]
            recall = sum(map(len, shared)) / (TOP * len(shared))
            if recall >= RECALL:
                break
        graph.milliseconds.append(times)
        graph.recalls.append(recall)
    shard.close()
    yield from (exact, graph)


def lance(data: Data) -> Iterator[Run]:
    flat = pa.FixedSizeListArray.from_arrays(
        np.concatenate(data.images).ravel(), data.images[0].shape[1]
    )
    offsets = np.cumsum([0] + [len(image) for image in data.images])
    percentiles = np.frombuffer(data.percentiles, np.uint8)
    columns = {word: percentiles < share for word, share in FILTERS.items() if share < 100}
    rows = pa.table({"vector": pa.ListArray.from_arrays(offsets, flat), **columns})

    start = time.perf_counter()
    table = lancedb.connect(data.folder / "lance").create_table("images", rows)
    for word in columns:
        table.create_index(word, config=Bitmap())
    built = time.perf_counter() - start

    times = []
    for word in FILTERS:
        searches = []
        for query in data.queries[:40]:
            search = table.search(query).limit(TOP).select(["_distance"])
            searches.append((search if word == "all" else search.where(f"{word} = true")).to_arrow)
        times.append(measure(searches)[0])
    name = f"LanceDB {version('lancedb')}, exact"
    yield Run(name, True, times, [1.0] * len(times), built, disk_bytes(data.folder / "lance"))


def main(folder: Path) -> None:
    def read(name: str) -> list[Vectors]:
        with (folder / name).open() as lines:
            return [np.array(json.loads(line), np.float32) for line in lines]

    percentiles = (folder / "percentiles").read_bytes()
    data = Data(folder, read("images.jsonl"), read("queries.jsonl"), percentiles)
    runs = [*qdrant(data, "uint8"), *qdrant(data, "f32"), *lance(data)]
    json.dump([asdict(run) for run in runs], sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
