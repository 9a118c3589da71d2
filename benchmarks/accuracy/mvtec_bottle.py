"""PatchMemory on MVTec AD's bottles."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.accuracy import Row
from benchmarks.rad import evaluate
from dense_armor_ros.vision.patches.patch_memory import PatchMemory

TARGETS = {"image AUROC": 0.995, "pixel AUROC": 0.96, "good parts passed": 0.95, "bad parts stopped": 0.9}


def measure(data: Path) -> Iterator[Row]:
    figures = evaluate(data / "mvtec_bottle", PatchMemory())
    for (name, target), figure in zip(TARGETS.items(), figures, strict=True):
        yield Row("`PatchMemory`", "mvtec_bottle", name, float(figure), at_least=target)
