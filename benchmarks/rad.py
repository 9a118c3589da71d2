"""PatchMemory on each object of the RAD benchmark, whose folders are laid out like MVTec AD's.

ROOT/OBJECT/train/good/N.png, ROOT/OBJECT/test/KIND/N.png, ROOT/OBJECT/ground_truth/KIND/N_mask.png.
RAD's test pictures come without poses, so a patch may match anywhere in any view.
"""

import argparse
import math
import sys
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from sklearn.metrics import roc_auc_score

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.folder import image_files, read_image
from dense_armor_ros.frames.frame import resize, to_gray
from dense_armor_ros.vision.patches.patch_memory import PatchMemory

_MAP_WIDTH = 300  # wider maps are compared at this width, to bound the memory


class Figures(NamedTuple):
    image_auroc: float
    pixel_auroc: float  # NaN without masks
    good_passed: float
    bad_stopped: float


def evaluate(folder: Path, memory: PatchMemory) -> Figures:
    """Learn one object's good pictures, and score its test pictures."""
    training = image_files(folder / "train/good")
    tests = [
        file for kind in sorted((folder / "test").glob("*/")) if kind.is_dir() for file in image_files(kind)
    ]
    bad = np.array([file.parent.name != "good" for file in tests])
    if not training or bad.all() or not bad.any():
        raise InputError(f"{folder} needs pictures in train/good, test/good and one other folder of test")
    height, width = read_image(training[0]).shape[:2]
    small = (min(width, _MAP_WIDTH), height * min(width, _MAP_WIDTH) // width)
    for file in training:
        memory.learn_one(resize(read_image(file), (width, height)))
    memory.calibrate()
    scores, maps, masks = [], [], []
    for file, defective in zip(tests, bad, strict=True):
        image = resize(read_image(file), (width, height))
        scores.append(memory.score_one(image))
        truth = folder / "ground_truth" / file.parent.name / f"{file.stem}_mask.png"
        if not defective or truth.exists():
            mask = to_gray(read_image(truth)) if defective else np.zeros((1, 1), np.uint8)
            masks.append(cv2.resize(mask, small, interpolation=cv2.INTER_NEAREST) > mask.max() / 2)
            maps.append(resize(memory.heat_map(image), small))
    stopped = np.array(scores) > memory.threshold
    pixel = roc_auc_score(np.ravel(masks), np.ravel(maps)) if np.any(masks) else math.nan
    return Figures(roc_auc_score(bad, scores), pixel, np.mean(~stopped[~bad]), np.mean(stopped[bad]))


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.rad", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("root", type=Path, help="the folder that holds a folder for each object")
    root = parser.parse_args(argv).root
    objects = sorted(train.parent for train in root.glob("*/train"))
    if not objects:
        parser.error(f"{root} holds no OBJECT/train. Give the folder that holds the objects.")
    print("| Object | Image AUROC | Pixel AUROC | Good passed | Bad stopped |\n|---|---|---|---|---|")
    results = []
    for folder in objects:
        try:
            results.append(evaluate(folder, PatchMemory(by_place=False)))
        except InputError as error:
            parser.error(str(error))
        print(_row(folder.name, results[-1]), flush=True)
    print(_row("mean", Figures(*np.mean(results, axis=0))))
    return 0


def _row(name: str, figures: Figures) -> str:
    return f"| {name} | " + " | ".join(f"{figure:.3f}" for figure in figures) + " |"


if __name__ == "__main__":
    sys.exit(main())
