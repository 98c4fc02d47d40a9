"""Times each engine at its best setting, on one core, for the task in a folder."""

import json
import os
import sys
import time
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import median
from typing import Any

from engines import engines
from task import FILTERS, TOP, TUNING, Call, Engine, Setting, Task

RECALL = 0.95


@dataclass
class Outcome:
    recall: float
    milliseconds: list[float]


def timed(calls: Sequence[Call]) -> tuple[list[float], list[Any]]:
    times, answers = [], []
    calls[0]()
    for call in calls:
        start = time.perf_counter()
        answers.append(call())
        times.append((time.perf_counter() - start) * 1e3)
    return times, answers


def measure(task: Task, engine: Engine, word: str, setting: Setting, queries: range) -> Outcome:
    """The cost of the call is taken off each time, and that of rescoring any candidates is added."""
    extra = task.candidates.get(setting.limit, 0.0) - median(timed([engine.idle] * 100)[0])
    times, answers = timed([setting.prepare(at) for at in queries])
    found = TOP * len(queries)
    if engine.numbers:
        hits = zip(map(engine.numbers, answers), queries, strict=True)
        found = sum(len(set(numbers) & set(task.truth[word][at])) for numbers, at in hits)
    return Outcome(found / (TOP * len(queries)), [one + extra for one in times])


def tune(task: Task, engine: Engine, word: str) -> tuple[Setting | None, list[tuple[float, float]]]:
    """The fastest setting that reaches the recall, and the recall and time of all that were tried."""
    best, least, curve = None, float("inf"), []

    def attempt(setting: Setting) -> tuple[float, float]:
        outcome = measure(task, engine, word, setting, range(TUNING))
        curve.append((outcome.recall, median(outcome.milliseconds)))
        return curve[-1]

    def climb(ladder: Sequence[Setting]) -> Iterable[tuple[Setting, tuple[float, float]]]:
        """Four rungs at a time until the recall is reached or out of reach, and then the rungs between."""
        below, last, last_gain = 0, 0.0, 0.0
        for rung in range(0, len(ladder), 4):
            recall, milliseconds = attempt(ladder[rung])
            if recall >= RECALL or milliseconds > least:
                yield ladder[rung], (recall, milliseconds)
                for setting in reversed(ladder[below:rung] if recall >= RECALL else []):
                    yield setting, attempt(setting)
                    if curve[-1][0] < RECALL:
                        break
                return
            if rung > 4 and recall - last < min(last_gain, (RECALL - recall) / 4):
                return
            below, last, last_gain = rung + 1, recall, recall - last

    for ladder in map(list, engine.ladders(word)):
        if engine.is_exact:
            return ladder[0], curve
        for setting, (recall, milliseconds) in climb(ladder):
            if recall >= RECALL and milliseconds < least:
                best, least = setting, milliseconds
        if word == "all" and best in ladder:
            for setting in ladder[ladder.index(best) + 2 :: 3][:3]:
                attempt(setting)
    return best, curve


def run(task: Task, engine: Engine) -> dict[str, Any]:
    results, curves = [], {}
    # A scan takes as long for any query, so a few are enough.
    queries = range(TUNING, TUNING + 60 if engine.is_exact else len(task.queries))
    for word in FILTERS:
        best, curves[word] = tune(task, engine, word)
        results.append(best and asdict(measure(task, engine, word, best, queries)))
    facts = {key: getattr(engine, key) for key in ("name", "is_exact", "build_seconds", "bytes")}
    return {**facts, "results": results, "curve": curves["all"]}


def main(folder: Path) -> None:
    # Threads that start later inherit this.
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    task = Task(folder)
    json.dump([run(task, engine) for engine in engines(task)], sys.stdout)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
