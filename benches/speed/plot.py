"""Draws recall against time, from the runs that the speed benchmark left in `LIKENESS_CORPUS`."""

import json
import os
from pathlib import Path

import matplotlib.pyplot as plt
from matplotlib.ticker import FormatStrFormatter, LogLocator, NullFormatter

PANELS = {
    "resnet-100k": "ResNet-18, 100,000",
    "resnet-1m": "ResNet-18, a million",
    "standard-100k": "standard, 100,000",
    "standard-1m": "standard, a million",
}
# What a run's name must hold, and its label and colour.
SERIES = {
    "likeness": ("tantivy-likeness", "black"),
    "x4fs": ("faiss IVF, PQ fast scan", "tab:blue"),
    "RaBitQ": ("faiss IVF, RaBitQ", "tab:cyan"),
    "HNSW32,SQ8": ("faiss HNSW", "tab:green"),
    "usearch": ("usearch", "tab:orange"),
    "Qdrant": ("Qdrant Edge", "tab:red"),
}


def frontier(points: list[list[float]]) -> list[list[float]]:
    """The settings than which no other is both faster and more complete."""
    best: list[list[float]] = []
    for point in sorted(points, key=lambda point: point[1]):
        if not best or point[0] > best[-1][0]:
            best.append(point)
    return best


def main(corpus: Path) -> None:
    figure, axes = plt.subplots(2, 2, figsize=(8, 6), layout="constrained", sharex=True)
    for panel, (name, title) in zip(axes.flat, PANELS.items(), strict=True):
        runs = json.loads((corpus / name / "runs.json").read_text())
        for pattern, (label, colour) in SERIES.items():
            points = [one for run in runs if pattern in run["name"] for one in run["curve"]]
            line = [point for point in frontier(points) if point[0] >= 0.75]
            panel.plot(*zip(*line, strict=True), ".-", label=label, color=colour)
        panel.set(title=title, yscale="log", xlim=(0.8, 1))
        panel.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        panel.yaxis.set_major_formatter(FormatStrFormatter("%g"))
        panel.yaxis.set_minor_formatter(NullFormatter())
        panel.grid(alpha=0.3)
    figure.supxlabel("Recall of the best 20")
    figure.supylabel("Median milliseconds")
    figure.legend(*axes.flat[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    figure.savefig(Path(__file__).parents[2] / "docs/recall.png", metadata={"Software": None})


if __name__ == "__main__":
    main(Path(os.environ["LIKENESS_CORPUS"]))
