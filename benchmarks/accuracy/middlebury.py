"""DenseFlow's mean end-point error on the Middlebury pairs."""

from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from benchmarks.accuracy import Row
from dense_armor_ros.frames.folder import read_image
from dense_armor_ros.vision.motion.dense_flow import DenseFlow


def end_point_error(flow: DenseFlow, pair: Path) -> float:
    found = flow.learn_one(read_image(pair / "frame10.png")).transform_one(read_image(pair / "frame11.png"))
    truth = cv2.readOpticalFlow(str(pair / "flow10.flo"))
    known = (np.abs(truth) < 1e9).all(axis=2)
    return float(np.hypot(found["u"] - truth[..., 0], found["v"] - truth[..., 1])[known].mean())


def measure(data: Path) -> Iterator[Row]:
    pairs = sorted(each for each in (data / "middlebury").iterdir() if each.is_dir())
    for name, accurate, bound in (("`DenseFlow(accurate=True)`", True, 0.36), ("`DenseFlow()`", False, None)):
        error = np.mean([end_point_error(DenseFlow(accurate), pair) for pair in pairs])
        yield Row(name, "middlebury", "end-point error, px", float(error), at_most=bound)
