"""From samples of normal work to a calibrated model."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from dense_armor_ros.frames.frame import to_gray, to_rgb
from dense_armor_ros.monitor.channels import CHANNELS
from dense_armor_ros.monitor.channels.base import Channel
from dense_armor_ros.monitor.inputs.camera import Camera
from dense_armor_ros.monitor.inputs.sample import Columns, from_columns
from dense_armor_ros.monitor.model.appearance_index import AppearanceIndex, look_axes
from dense_armor_ros.monitor.model.joint_space import JointSpace, jumps
from dense_armor_ros.monitor.model.lighting import log_thumbnail, no_light
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.model.observation import Evidence, Mount, ObservationModel, Timing, watched_cells

_FOLDS = 4
_HELD_OUT_S = 12.0
_STRETCH_S = 3.0
_EXPOSURES = 0.2  # lessons are replayed at log gains up to this, as auto-exposure would give them


def train(
    camera: Camera, names: tuple[str, ...], samples: Columns, seconds: float, watched: np.ndarray
) -> Model:
    clock = _clock(samples)
    rig = _find_rig(names, samples, clock, watched)
    if rig.joints and 0 < (odd := jumps(samples["trail"], samples["span"], rig.joints.lag)).mean() < 0.1:
        samples = {name: column[~odd] for name, column in samples.items()}
        clock = _clock(samples)
    lessons = _lessons(samples, rig, clock, watched)
    if rig.joints and rig.joints.has_pose:
        usual = np.quantile([lesson.recall.pose_distance for lesson in lessons], 0.99)
        look = max(float(np.quantile([lesson.recall.look_distance for lesson in lessons], 0.95)), 0.05)
        rig = replace(rig, usual_pose_distance=max(1.2 * float(usual), 0.1), usual_look_distance=look)
        lessons = [
            each._replace(pose_errors=each.pose_errors * rig.likeness(each.recall)) for each in lessons
        ]
    thresholds = np.array([_threshold(kind, lessons, clock) for kind in CHANNELS])
    channels = {kind.name: kind.fit(lessons) for kind in CHANNELS}
    return Model(camera, samples, seconds, rig, channels, thresholds, np.eye(2, 3))


def in_grey(model: Model, watched: np.ndarray) -> Model:
    """The model that learning would have given from the same frames in grey."""
    samples = {
        **model.samples,
        "picture": np.array([to_rgb(to_gray(each)) for each in model.samples["picture"]]),
    }
    grey = train(replace(model.camera, colour=False), model.joint_names, samples, model.seconds, watched)
    return replace(grey, realign=model.realign)


def _clock(samples: Columns) -> np.ndarray:
    """Seconds through all takes, end to end."""
    steps = np.where(np.diff(samples["take"]) == 0, np.diff(samples["t"]), 0.1)
    return np.concatenate([[0], np.cumsum(steps.clip(0, _HELD_OUT_S))])


def _barred(samples: Columns, clock: np.ndarray, row: int) -> np.ndarray:
    """A sample is compared with other times only: its own pass would explain it too well."""
    near = np.abs(clock - clock[row]) < min(_HELD_OUT_S, clock[-1] / 8)
    return (near & (samples["take"] == samples["take"][row])) * np.float32(1e6)


def _find_rig(names: tuple[str, ...], samples: Columns, clock: np.ndarray, watched: np.ndarray) -> Mount:
    thumbnails = np.array([log_thumbnail(picture) for picture in samples["picture"]])
    axes, cells = look_axes(thumbnails), watched_cells(watched)
    speeds = np.linalg.norm(samples["flow"], axis=-1)
    motions = (speeds * cells).sum(axis=(1, 2)) / cells.sum()
    joints = None
    if names:
        looks = AppearanceIndex(thumbnails, axes, cells)
        twins = [
            (looks.distances(each) + _barred(samples, clock, row)).argmin()
            for row, each in enumerate(thumbnails)
        ]
        joints = JointSpace.fit(
            names, samples["pose"], samples["trail"], samples["span"], motions, np.array(twins)
        )
    return Mount(_stands_still(thumbnails, speeds, motions), joints, axes)


def _stands_still(thumbnails: np.ndarray, speeds: np.ndarray, motions: np.ndarray) -> bool:
    """Whether a good part of what has texture keeps still even in the busiest frames."""
    busy = np.flatnonzero(motions >= np.quantile(motions, 0.7))
    shares = []
    for row in busy:
        texture = cv2.morphologyEx(thumbnails[row, ..., 1], cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        textured = speeds[row][texture >= np.median(texture)]
        shares.append(np.mean(textured <= max(0.1 * np.quantile(textured, 0.95), 0.003)))
    return bool(np.median(shares) > 0.3)


def _lessons(samples: Columns, rig: Mount, clock: np.ndarray, watched: np.ndarray) -> list[Evidence]:
    expectation, rng = ObservationModel(samples, rig, watched), np.random.default_rng(0)
    lag, lessons = rig.joints.lag if rig.joints else 0.0, []
    for row in range(len(clock)):
        sample = from_columns(samples, row)
        picture = cv2.convertScaleAbs(sample.view.picture, alpha=np.exp(_EXPOSURES * rng.uniform(-1, 1)))
        sample = sample._replace(t=clock[row], view=sample.view._replace(picture=picture))
        lesson = expectation.weigh(sample, Timing(lag), no_light(), _barred(samples, clock, row))
        similar = lesson.recall.similar.copy()  # lets go of the other remembered pictures
        lessons.append(lesson._replace(recall=lesson.recall._replace(similar=similar)))
    return lessons


def _held_out_readings(kind: type[Channel], lessons: Sequence[Evidence], clock: np.ndarray) -> np.ndarray:
    """Each lesson as read by a channel that has not learned from its stretch of time."""
    blocks = _FOLDS * max(1, round(clock[-1] / (_FOLDS * _HELD_OUT_S)))
    folds = np.arange(len(lessons)) * blocks // len(lessons) % _FOLDS
    readings = np.zeros(len(lessons))
    for fold in range(_FOLDS):
        channel = kind.fit([lessons[row] for row in np.flatnonzero(folds != fold).tolist()])
        readings[folds == fold] = [
            channel.read(lessons[row]).value for row in np.flatnonzero(folds == fold).tolist()
        ]
    return np.nan_to_num(readings)


def _threshold(kind: type[Channel], lessons: Sequence[Evidence], clock: np.ndarray) -> float:
    readings = _held_out_readings(kind, lessons, clock)
    sustained = np.minimum(readings[1:], readings[:-1])  # one frame raises no alarm
    stretches = np.unique(clock[1:] // _STRETCH_S, return_index=True)[1]
    # Not the very highest: one odd moment in learning must not dull a channel for good.
    often, rarely = np.quantile(np.maximum.reduceat(sustained, stretches), [0.9, 0.97]).tolist()
    return max(kind.floor, kind.margin * max(1.25 * often, 0.9 * rarely))
