"""MotionMask's pixel F-measure on the changedetection.net videos."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.accuracy import Row
from dense_armor_ros.frames.video_file import VideoFileStream
from dense_armor_ros.vision.motion.motion_mask import MotionMask


def f_measure(video: Path, gray: bool) -> float:
    with np.load(video.with_suffix(".npz")) as labels:
        first, masks = int(labels["first"]), labels["masks"]
    motion = MotionMask()
    hits = errors = 0
    for index, frame in enumerate(VideoFileStream(video, gray=gray, dtype="uint8")):
        found = motion.update(frame) > 0
        if index >= first:
            truth = masks[index - first]  # 255 moves, 0 and 50 (shadow) do not, others are not judged
            hits += int(np.count_nonzero(found & (truth == 255)))
            errors += int(np.count_nonzero(np.where(found, truth <= 50, truth == 255)))
    return 2 * hits / (2 * hits + errors)


def measure(data: Path) -> Iterator[Row]:
    for video in sorted(each for each in (data / "cdnet").iterdir() if each.suffix == ".mp4"):
        yield Row("`MotionMask`", f"cdnet/{video.stem}", "F", f_measure(video, gray=False), at_least=0.9)
        yield Row("`MotionMask`", f"cdnet/{video.stem}, grey", "F", f_measure(video, gray=True))
