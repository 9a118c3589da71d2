"""MovingObjectTracker on PETS 2009 S2L1, from the pictures alone."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks.accuracy import Row
from benchmarks.accuracy._clear_mot import ClearMot
from dense_armor_ros.frames.video_file import VideoFileStream
from dense_armor_ros.vision.tracking.tracker import MovingObjectTracker


def measure(data: Path) -> Iterator[Row]:
    truth = np.loadtxt(data / "pets09" / "gt_mot.txt", delimiter=",")
    name = "`MovingObjectTracker`"
    for label, gray, least_mota, most_ids in (("pets09", False, 0.6, 60), ("pets09, grey", True, None, None)):
        tracker, counts = MovingObjectTracker(), ClearMot()
        for number, frame in enumerate(
            VideoFileStream(data / "pets09" / "vtest.avi", gray=gray, dtype="uint8"), 1
        ):
            people = {int(row[1]): row[2:6] for row in truth[truth[:, 0] == number]}
            counts.add(people, {track.id: track.box for track in tracker.update(frame)})
        yield Row(name, label, "MOTA at IoU 0.5", counts.mota, at_least=least_mota)
        yield Row(name, label, "ids for 19 people", len(counts.ids), at_most=most_ids)
