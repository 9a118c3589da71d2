"""From samples of normal work to a calibrated model."""

from dataclasses import fields, replace
from typing import Any

import cv2
import numpy as np

from dense_armor_ros.monitor.channels import CHANNELS
from dense_armor_ros.monitor.channels.base import Channel
from dense_armor_ros.monitor.inputs.cell_motion import CellMotion
from dense_armor_ros.monitor.inputs.sample import Columns
from dense_armor_ros.monitor.model.appearance_index import look_axes
from dense_armor_ros.monitor.model.lighting import log_thumbnail
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.model.observation import Evidence, Mount, ObservationModel, watched_cells
from dense_armor_ros.monitor.training.joint_fit import fit_joints, jumps
from dense_armor_ros.monitor.training.mount import stands_still
from dense_armor_ros.monitor.training.normal_work import NormalWork
from dense_armor_ros.monitor.training.training_set import HELD_OUT_S, TrainingSet, running_time

_FOLDS = 4
_STRETCH_S = 3.0
_EXPOSURES = 0.2  # keyframes are replayed at log gains up to this, as auto-exposure would give them


def train(work: NormalWork) -> Model:
    """Fit and calibrate. It depends on nothing but `work`, so another process can run it."""
    samples, watched = work.keyframes, work.watched
    mount = _find_mount(work.joint_names, samples, running_time(samples), watched)
    if work.declared_mount != "auto":
        mount = replace(mount, fixed=work.declared_mount == "fixed")
    if mount.joints and 0 < (odd := jumps(samples, mount.joints.lag)).mean() < 0.1:
        samples = {name: column[~odd] for name, column in samples.items()}
    training = training_set(samples, mount, watched)
    channels = {kind.name: channel for kind in CHANNELS if (channel := kind.fit(training)) is not None}
    thresholds = {
        name: each.own_threshold or _threshold(type(each), training) for name, each in channels.items()
    }
    kept: dict[str, Any] = {field.name: getattr(work, field.name) for field in fields(NormalWork)}
    kept["keyframes"] = samples
    return Model(**kept, mount=training.mount, channels=channels, thresholds=thresholds)


def training_set(samples: Columns, mount: Mount, watched: np.ndarray) -> TrainingSet:
    """With held-out evidence for every keyframe, and the usual distances that it shows."""
    clock, observation = running_time(samples), ObservationModel(samples, mount, watched)
    training = TrainingSet(samples, clock, watched, observation, np.arange(len(clock)))
    held_out = _held_out(training)
    if mount.joints and mount.joints.has_pose:
        usual = np.quantile([each.recall.pose_distance for each in held_out], 0.99)
        mount = replace(mount, usual_pose_distance=max(1.2 * float(usual), 0.1))
        observation.mount = mount
    return replace(training, held_out=held_out)


def _find_mount(names: tuple[str, ...], samples: Columns, clock: np.ndarray, watched: np.ndarray) -> Mount:
    thumbnails = np.array([log_thumbnail(picture) for picture in samples["picture"]])
    axes, cells = look_axes(thumbnails), watched_cells(watched)
    amounts = CellMotion.of(samples, cells).amount
    joints = fit_joints(names, samples, clock, cells) if names else None
    return Mount(stands_still(samples, clock, amounts, watched), joints, axes)


def _held_out(training: TrainingSet) -> list[Evidence]:
    rng, held_out = np.random.default_rng(0), []
    for row in training.rows.tolist():
        sample = training.sample(row)
        picture = cv2.convertScaleAbs(
            sample.measurements.picture, alpha=np.exp(_EXPOSURES * rng.uniform(-1, 1))
        )
        each = training.evidence(
            row, sample._replace(measurements=sample.measurements._replace(picture=picture))
        )
        similar = each.recall.similar.copy()  # lets go of the other remembered pictures
        held_out.append(each._replace(recall=each.recall._replace(similar=similar)))
    return held_out


def _held_out_readings(kind: type[Channel], training: TrainingSet) -> np.ndarray:
    """Each keyframe as read by a channel that has not learned from its stretch of time."""
    count, blocks = len(training.rows), _FOLDS * max(1, round(training.clock[-1] / (_FOLDS * HELD_OUT_S)))
    folds = np.arange(count) * blocks // count % _FOLDS
    readings = np.zeros(count)
    for fold in range(_FOLDS):
        if channel := kind.fit(training.subset(folds != fold)):
            readings[folds == fold] = [
                channel.read(each).value for each in training.subset(folds == fold).held_out
            ]
    return np.nan_to_num(readings)


def _threshold(kind: type[Channel], training: TrainingSet) -> float:
    # Marked frames were chosen for their high scores, so they would dull the channel.
    fair = ~training.keyframes["marked"] | training.keyframes["marked"].all()
    readings, clock = _held_out_readings(kind, training)[fair], training.clock[fair]
    sustained = np.minimum(readings[1:], readings[:-1])  # one frame raises no alarm
    stretches = np.unique(clock[1:] // _STRETCH_S, return_index=True)[1]
    # Not the very highest: one odd moment in learning must not dull a channel for good.
    often, rarely = np.quantile(np.maximum.reduceat(sustained, stretches), [0.9, 0.97]).tolist()
    return max(kind.floor, kind.margin * max(1.25 * often, 0.9 * rarely))
