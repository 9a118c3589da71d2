"""The whole monitor, a colour frame to a verdict, beside OpenCV's MOG2 alone on the same frame."""

import statistics
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.speed import SIZES, Row
from dense_armor_ros import Learner, Model, Monitor, Verdict
from dense_armor_ros.frames.frame import resize
from dense_armor_ros.messages.topics import TopicChoice
from dense_armor_ros.recordings.footage import JointRow
from dense_armor_ros.recordings.sources import footages

_LEARNED, _WATCHED = 1, 2  # episodes
_STRIDE = 2  # 15 Hz: at 30 Hz the monitor would analyse only every second frame of a calm scene
_TURN_FRAMES, _ROUNDS = 20, 3
_TARGET_SIZE, _TARGET = (640, 480), 3


class _Moment(NamedTuple):
    t: float
    image: np.ndarray
    joints: list[JointRow]  # since the frame before


def measure(data: Path) -> Iterator[Row | str]:
    learner = Learner()
    learner.start_recording()
    for moment in _episode(data, _LEARNED):
        _feed(learner, moment)
    model, watched = learner.finish(), _episode(data, _WATCHED)
    for size in SIZES[:2]:
        moments = [moment._replace(image=resize(moment.image, size)) for moment in watched]
        times, peer, verdicts = zip(*(_race(model, moments) for _ in range(_ROUNDS)), strict=True)
        # A frame that is held back, or that repeats the last verdict, brings no picture of its own.
        analysed = len({id(each.seen) for each in verdicts[0] if each.seen is not None})
        name = "{}x{}".format(*size)
        yield Row(
            "`Monitor`, real video with joints",
            name,
            statistics.median(times) / analysed,
            "MOG2",
            statistics.median(peer) / len(moments),
            _TARGET if size == _TARGET_SIZE else None,
        )
    yield (
        f"`Monitor`, {name}: {analysed} of {len(moments)} frames analysed, "
        f"{sum(each.alarm for each in verdicts[0])} in alarm; channels {', '.join(model.channels)}."
    )


def _episode(data: Path, number: int) -> list[_Moment]:
    footage = next(footages(data / "lerobot_g1", TopicChoice(episodes=str(number)), 0.0))
    moments, rows, frames = [], [], 0
    for item in footage.in_order():
        if isinstance(item, JointRow):
            rows.append(item)
        elif (frames := frames + 1) % _STRIDE == 0:
            moments.append(_Moment(item.t, item.array, rows))
            rows = []
    return moments


def _feed(sink: Learner | Monitor, moment: _Moment) -> Verdict | None:
    for row in moment.joints:
        sink.add_joints(row.names, row.positions, (), 1 + row.t, 1 + row.t)
    return sink.process(moment.image, 1 + moment.t, 1 + moment.t)


def _race(model: Model, moments: Sequence[_Moment]) -> tuple[float, float, list[Verdict | None]]:
    """The milliseconds of CPU that we and MOG2 take for all, in turns so that a busy spell hits both."""
    monitor, mog2 = Monitor(model), cv2.createBackgroundSubtractorMOG2()
    ours, peer, verdicts = 0.0, 0.0, []
    for start in range(0, len(moments), _TURN_FRAMES):
        turn, began = moments[start : start + _TURN_FRAMES], time.process_time()
        verdicts += [_feed(monitor, moment) for moment in turn]
        between = time.process_time()
        for moment in turn:
            mog2.apply(moment.image)
        ours, peer = ours + between - began, peer + time.process_time() - between
    return 1000 * ours, 1000 * peer, verdicts
