"""faiss, usearch and Qdrant Edge: how each is built, and the settings that are tried."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import faiss
import numpy as np
import qdrant_edge as qe
from task import FILTERS, TOP, TUNING, Engine, Setting, Task, Vectors, disk_bytes, steps
from usearch.index import Index


def faiss_recipes(task: Task) -> list[str]:
    count, dimensions = task.images.shape
    few, many = (512, 1024) if count <= 100_000 else (2048, 4096)
    # The rescoring of regions does the work of a refinement.
    codes, refine = (dimensions // 2, "") if task.is_pooled else (dimensions // 4, ",Refine(SQ8)")
    return [
        *([] if task.is_pooled else ["SQ8"]),
        f"IVF{few},PQ{codes}x4fs{refine}",
        f"IVF{many}_HNSW32,PQ{codes}x4fs{refine}",
        f"RR,IVF{few},RaBitQfs{refine}",
        "HNSW32,SQ8",
    ]


def faiss_engine(task: Task, recipe: str) -> Engine:
    faiss.omp_set_num_threads(1)
    dimensions = task.images.shape[1]

    def build(folder: Path) -> None:
        index = faiss.index_factory(dimensions, recipe)
        index.train(np.ascontiguousarray(task.images[:: max(1, len(task.images) // 160_000)]))
        index.add(task.images)
        faiss.write_index(index, str(folder / "index"))

    folder, seconds = task.built(recipe, build)
    index = faiss.read_index(str(folder / "index"))

    def setting(selector: Any, limit: int, effort: int, factor: int) -> Setting:
        # The wrappers do not own what they point to, so each is kept in this list.
        chain = [faiss.SearchParameters(sel=selector)]
        if "IVF" in recipe:
            kind = (
                faiss.IVFRaBitQSearchParameters if "RaBitQ" in recipe else faiss.SearchParametersIVF
            )
            chain.append(kind(sel=selector, nprobe=effort))
            if "HNSW" in recipe:
                chain.insert(0, faiss.SearchParametersHNSW(efSearch=max(16, effort * 3 // 2)))
                chain[-1].quantizer_params = chain[0]
        elif "HNSW" in recipe:
            chain.append(faiss.SearchParametersHNSW(sel=selector, efSearch=effort))
        if recipe.startswith("RR"):
            chain.append(faiss.SearchParametersPreTransform(index_params=chain[-1]))
        if "Refine" in recipe:
            chain.append(
                faiss.IndexRefineSearchParameters(k_factor=factor, base_index_params=chain[-1])
            )
        return Setting(
            lambda at: partial(index.search, task.queries[at : at + 1], limit, params=chain[-1]),
            limit,
        )

    def ladders(word: str) -> Iterator[Iterator[Setting]]:
        bits = np.packbits(task.percentiles < FILTERS[word], bitorder="little")
        selector = None if word == "all" else faiss.IDSelectorBitmap(bits)
        for limit in task.candidates:
            for factor in [6, 4, 3, 9, 14] if "Refine" in recipe else [1]:
                efforts = steps(4, 2048) if "IVF" in recipe else steps(limit, 8192)
                efforts = [1] if recipe == "SQ8" else efforts
                yield (setting(selector, limit, effort, factor) for effort in efforts)

    tiny = faiss.IndexFlatL2(dimensions)
    tiny.add(task.images[:TOP])
    idle = partial(tiny.search, task.queries[:1], TOP, params=faiss.SearchParameters())
    name = f"faiss {version('faiss-cpu')}, `{recipe}`"
    return Engine(
        name,
        recipe == "SQ8",
        seconds,
        disk_bytes(folder),
        ladders,
        lambda found: found[1][0].tolist(),
        idle,
    )


def usearch_engine(task: Task) -> Engine:
    def filled(images: Vectors) -> Index:
        index = Index(ndim=images.shape[1], metric="ip", dtype="bf16")
        index.add(np.arange(len(images)), images, threads=1)
        return index

    folder, seconds = task.built(
        "usearch", lambda folder: filled(task.images).save(folder / "index")
    )
    index = Index.restore(folder / "index")

    def setting(limit: int, expansion: int) -> Setting:
        def prepare(at: int) -> Any:
            index.expansion_search = expansion
            return partial(index.search, task.queries[at], limit, threads=1)

        return Setting(prepare, limit)

    def ladders(word: str) -> Iterator[Iterator[Setting]]:
        # Its Python package has no filters.
        for limit in task.candidates if word == "all" else []:
            yield (setting(limit, expansion) for expansion in steps(limit, 4096))

    idle = partial(filled(task.images[:TOP]).search, task.queries[0], TOP, threads=1)
    name = f"usearch {version('usearch')}, `bf16`"
    return Engine(
        name, False, seconds, disk_bytes(folder), ladders, lambda found: found.keys.tolist(), idle
    )


def qdrant_shard(task: Task, folder: Path, vectors: qe.EdgeVectorParams, rows: Any) -> qe.EdgeShard:
    """`rows` gives each image's vectors as lists."""
    one_segment = qe.EdgeOptimizersConfig(
        default_segment_number=1, max_segment_size=1 << 30, indexing_threshold=1
    )
    shard = qe.EdgeShard.create(str(folder), qe.EdgeConfig(vectors, optimizers=one_segment))
    shard.update(qe.UpdateOperation.create_field_index("tag", qe.PayloadSchemaType.Keyword))
    points = []
    for number, (row, percentile) in enumerate(zip(rows, task.percentiles, strict=False)):
        tags = [word for word, share in FILTERS.items() if percentile < share < 100]
        points.append(qe.Point(number, row, {"tag": tags}))
        if len(points) == 2000:
            shard.update(qe.UpdateOperation.upsert_points(points))
            points = []
    shard.update(qe.UpdateOperation.upsert_points(points))
    shard.flush()
    return shard


def qdrant_call(
    shard: qe.EdgeShard, query: Any, word: str, limit: int, params: qe.SearchParams
) -> Any:
    only = qe.Filter([qe.FieldCondition("tag", qe.MatchValue(word))]) if word != "all" else None
    return partial(
        shard.query,
        qe.QueryRequest(limit, query=qe.Query.Nearest(query), filter=only, params=params),
    )


def qdrant_idle(task: Task) -> Any:
    vectors = qe.EdgeVectorParams(task.images.shape[1], qe.Distance.Dot)
    rows = task.images[:TOP].tolist()
    folder, _ = task.built(
        "qdrant-idle", lambda folder: qdrant_shard(task, folder, vectors, rows).close()
    )
    return qdrant_call(
        qe.EdgeShard.load(str(folder)), rows[0], "all", TOP, qe.SearchParams(exact=True)
    )


def qdrant_engine(task: Task, idle: Any) -> Engine:
    """HNSW on bytes, with links of its own for each keyword."""

    def build(folder: Path) -> None:
        vectors = qe.EdgeVectorParams(
            task.images.shape[1],
            qe.Distance.Dot,
            quantization_config=qe.ScalarQuantizationConfig(qe.ScalarType.Int8, always_ram=True),
            hnsw_config=qe.HnswIndexConfig(16, 100, full_scan_threshold=10, max_indexing_threads=1),
        )
        shard = qdrant_shard(task, folder, vectors, (row.tolist() for row in task.images))
        shard.optimize()
        shard.close()

    folder, seconds = task.built("qdrant", build)
    shard = qe.EdgeShard.load(str(folder))

    def setting(word: str, limit: int, ef: int, oversampling: float | None) -> Setting:
        bytes_first = qe.QuantizationSearchParams(
            rescore=bool(oversampling), oversampling=oversampling
        )
        params = qe.SearchParams(hnsw_ef=ef, quantization=bytes_first)
        return Setting(
            lambda at: qdrant_call(shard, task.queries[at].tolist(), word, limit, params), limit
        )

    def ladders(word: str) -> Iterator[Iterator[Setting]]:
        for limit in task.candidates:
            for oversampling in [None] if task.is_pooled else [1.5, None]:
                yield (setting(word, limit, ef, oversampling) for ef in steps(limit, 4096))

    name = f"Qdrant Edge {version('qdrant-edge-py')}, HNSW on `int8`"
    size = disk_bytes(folder / "segments")
    return Engine(
        name, False, seconds, size, ladders, lambda found: [hit.id for hit in found], idle
    )


def qdrant_regions(task: Task, datatype: str, idle: Any) -> Engine:
    """An exact search of all regions by MaxSim, which is as much work as our score."""
    images, queries = (
        [np.array(json.loads(line), np.float32) for line in (task.folder / name).open()]
        for name in ("images.jsonl", "queries.jsonl")
    )
    is_bytes = datatype == "uint8"
    peak = max(float(np.abs(image).max()) for image in images + queries)

    def encode(vectors: Vectors) -> Sequence[Any]:
        return list((np.round(vectors / peak * 127) + 128 if is_bytes else vectors).tolist())

    vectors = qe.EdgeVectorParams(
        images[0].shape[1],
        qe.Distance.Euclid if is_bytes else qe.Distance.Dot,
        multivector_config=qe.MultiVectorConfig(qe.MultiVectorComparator.MaxSim),
        datatype=qe.VectorStorageDatatype.Uint8 if is_bytes else None,
        hnsw_config=qe.HnswIndexConfig(0, 100, full_scan_threshold=10),
    )

    def build(folder: Path) -> None:
        shard = qdrant_shard(task, folder, vectors, map(encode, images))
        shard.optimize()
        shard.close()

    folder, seconds = task.built(f"qdrant-{datatype}", build)
    shard, exact = qe.EdgeShard.load(str(folder)), qe.SearchParams(exact=True)

    def ladders(word: str) -> list[list[Setting]]:
        return [
            [Setting(lambda at: qdrant_call(shard, encode(queries[at - TUNING]), word, TOP, exact))]
        ]

    name = f"Qdrant Edge {version('qdrant-edge-py')}, MaxSim on `{datatype}`"
    return Engine(name, True, seconds, disk_bytes(folder / "segments"), ladders, None, idle)


def engines(task: Task) -> Iterator[Engine]:
    yield from (faiss_engine(task, recipe) for recipe in faiss_recipes(task))
    idle = qdrant_idle(task)
    yield qdrant_engine(task, idle)
    if (task.folder / "images.jsonl").exists():
        yield from (qdrant_regions(task, datatype, idle) for datatype in ("uint8", "f32"))
    yield usearch_engine(task)
