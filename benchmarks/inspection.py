"""The inspector on generated views of a part from twelve poses, beside patch memories that get no pose."""

import argparse
import sys
from pathlib import Path

import numpy as np

from benchmarks.inspection_photographs import figures, row
from benchmarks.part_views import DEFECTS, JOINTS, POSES, Part, write_folder
from dense_armor_ros.inspection.inspector import Inspector
from dense_armor_ros.vision.patches.patch_memory import PatchMemory

TARGET = 0.95
WITH_POSE, ANYWHERE, BY_PLACE = "the inspector", "no pose, a patch may match anywhere", "no pose, by place"
TESTS = [(pose, defect) for pose in range(len(POSES)) for defect in ("",) * len(DEFECTS) + DEFECTS]


def good_views(parts: int) -> list[tuple[int, str]]:
    """Each good part in turn, from every pose."""
    return [(pose, "") for _ in range(parts) for pose in range(len(POSES))]


def scores(seed: int, parts: int) -> dict[str, list[float]]:
    """Each method's score for every picture of `TESTS`, after `parts` good parts."""
    part, inspector = Part(seed), Inspector()
    poseless = {ANYWHERE: PatchMemory(by_place=False), BY_PLACE: PatchMemory()}
    for pose, _ in good_views(parts):
        picture, joints, _ = part.photograph(pose)
        inspector.teach(picture, dict(zip(JOINTS, joints, strict=True)))
        for memory in poseless.values():
            memory.learn_one(picture).calibrate()
    found: dict[str, list[float]] = {name: [] for name in (WITH_POSE, *poseless)}
    for pose, defect in TESTS:
        picture, joints, _ = part.photograph(pose, defect)
        found[WITH_POSE].append(inspector.check(picture, dict(zip(JOINTS, joints, strict=True))).score)
        for name, memory in poseless.items():
            found[name].append(memory.score_one(picture))
    return found


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.inspection", description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3], help="a design of part for each")
    parser.add_argument("--parts", type=int, default=10, help="good parts taught at each pose")
    parser.add_argument("--write", type=Path, metavar="FOLDER", help="only save FOLDER/good and FOLDER/check")
    options = parser.parse_args()
    if options.write:
        if options.write.exists():
            parser.error(f"{options.write} exists. Choose a new folder.")
        part = Part(options.seeds[0])
        write_folder(options.write / "good", part, good_views(options.parts))
        write_folder(options.write / "check", part, TESTS)
        return 0
    runs = [scores(seed, options.parts) for seed in options.seeds]
    bad = np.array([bool(defect) for _, defect in TESTS] * len(runs))
    print("| Memory | AUROC | Good passed | Bad stopped |\n|---|---|---|---|")
    aurocs = {}
    for name in runs[0]:
        pooled = np.concatenate([run[name] for run in runs])
        aurocs[name] = figures(pooled, bad)[0]
        print(row(name, pooled, bad))
    return int(aurocs[WITH_POSE] < TARGET)


if __name__ == "__main__":
    sys.exit(main())
