"""The inspector, with its own threshold, on public photographs of magnetic tiles and of bottles.

DATA/tiles/good, DATA/tiles/check/{good,DEFECT}_*.jpg; DATA/mvtec_bottle/train/good, test/{good,DEFECT}.
"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
from sklearn.metrics import roc_auc_score

from dense_armor_ros.frames.folder import image_files, read_image
from dense_armor_ros.inspection.inspector import Inspector

HEADER = "| Pictures | AUROC | Good passed | Bad stopped |\n|---|---|---|---|"
TARGETS = {"tiles": (0.93, 0.95, 0.7), "bottles": (0.995, 0.95, 0.9)}


def figures(scores: np.ndarray, bad: np.ndarray) -> tuple[float, float, float]:
    """AUROC, good parts passed and bad ones stopped. `unknown` ranks highest, and counts as neither."""
    ranked = np.nan_to_num(scores, nan=1e9)
    return roc_auc_score(bad, ranked), np.mean(scores[~bad] <= 1), np.mean(scores[bad] > 1)


def row(name: str, scores: np.ndarray, bad: np.ndarray) -> str:
    return "| {} | {:.3f} | {:.0%} | {:.0%} |".format(name, *figures(scores, bad))


def measure(taught: list[Path], checked: list[Path]) -> tuple[np.ndarray, str]:
    """The scores, and what the inspector said and took."""
    inspector, start = Inspector(), time.process_time()
    for file in taught:
        inspector.teach(read_image(file), {}, file.name)
    inspector.fit(0)
    fitted = time.process_time()
    scores = np.array([inspector.check(read_image(file), {}).score for file in checked])
    each = (time.process_time() - fitted) / len(checked)
    return (
        scores,
        f"{inspector.report(0)}. CPU: {fitted - start:.0f} s to learn, {each * 1000:.0f} ms a check",
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.inspection_photographs", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--parts", type=int, help="teach only this many, spread evenly")
    options = parser.parse_args()
    tiles, bottles = options.data / "tiles", options.data / "mvtec_bottle"
    sets = {
        "tiles": (image_files(tiles / "good"), sorted(image_files(tiles / "check"))),
        "bottles": (image_files(bottles / "train/good"), sorted(bottles.glob("test/*/*"))),
    }
    print(HEADER)
    notes, missed = [], False
    for name, (taught, checked) in sets.items():
        chosen = np.linspace(0, len(taught) - 1, options.parts or len(taught)).round().astype(int)
        scores, note = measure([taught[index] for index in chosen], checked)
        bad = np.array([not (file.name.startswith("good") or file.parent.name == "good") for file in checked])
        print(row(name, scores, bad), flush=True)
        if name == "tiles":
            print(row("tiles, the half that the design was chosen on", scores[::2], bad[::2]))
            print(row("tiles, the other half", scores[1::2], bad[1::2]))
        notes.append(f"{name}: {note}")
        missed |= bool(np.less(figures(scores, bad), TARGETS[name]).any())
    print("", *notes, sep="\n")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
