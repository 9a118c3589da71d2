"""From samples of normal work to a calibrated model."""

from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any

import cv2
import numpy as np

from dense_armor_ros.monitor.channels import CHANNELS
from dense_armor_ros.monitor.channels.base import Channel
from dense_armor_ros.monitor.inputs.cell_motion import CellMotion
from dense_armor_ros.monitor.inputs.sample import Columns, running_time
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.model.observation import Evidence, Mount, ObservationModel, watched_cells
from dense_armor_ros.monitor.training.classifiers import replayed
from dense_armor_ros.monitor.training.joint_fit import fit_joints, jumps
from dense_armor_ros.monitor.training.mount import stands_still
from dense_armor_ros.monitor.training.normal_work import NormalWork
from dense_armor_ros.monitor.training.passes import FOLDS, Passes
from dense_armor_ros.monitor.training.synthetic.light import relit
from dense_armor_ros.monitor.training.training_set import TrainingSet
from dense_armor_ros.monitor.trials.held_out import try_held_out

_FALSE_ALARM_EVERY_S = 3600.0
_SAME_LIGHT_S = 1.5  # keyframes are replayed under made-up light, which changes this often


def train(work: NormalWork, trials: Callable[[int], str] | None = None) -> Model:
    """Fit and calibrate. It depends on nothing but `work`, so another process can run it.

    With `trials`, which names the recording of each segment, the model is also tried on held-out passes.
    """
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
    model = Model(**kept, mount=training.mount, channels=channels, thresholds=thresholds)
    return replace(model, trials=try_held_out(model, training, trials)) if trials else model


def training_set(samples: Columns, mount: Mount, watched: np.ndarray) -> TrainingSet:
    """With held-out evidence for every keyframe."""
    clock, observation = running_time(samples), ObservationModel(samples, mount, watched)
    triples, motions = replayed(observation.appearance, samples)
    passes, rows = Passes(samples, clock), np.arange(len(clock))
    training = TrainingSet(samples, clock, watched, observation, passes, triples, motions, rows)
    return replace(training, held_out=_held_out(training))


def _find_mount(names: tuple[str, ...], samples: Columns, clock: np.ndarray, watched: np.ndarray) -> Mount:
    cells = watched_cells(watched)
    amounts = CellMotion.of(samples, cells).amount
    joints = fit_joints(names, samples, clock, cells) if names else None
    return Mount(stands_still(samples, clock, amounts, watched), joints)


def _held_out(training: TrainingSet) -> list[Evidence]:
    held_out = []
    for row in training.rows.tolist():
        sample = training.sample(row)
        rng = np.random.default_rng(int(sample.t / _SAME_LIGHT_S))
        picture = sample.measurements.picture
        # Half as strong as the networks learn from: a tail fitted to the extremes would dull the channels.
        picture = cv2.convertScaleAbs(np.sqrt(relit([picture], [0.0], rng)[0] * picture))
        measurements = sample.measurements._replace(picture=picture)
        held_out.append(training.evidence(row, sample._replace(measurements=measurements)))
    return held_out


def _threshold(kind: type[Channel], training: TrainingSet) -> float:
    """From each keyframe as read by a channel that has not learned from its pass."""
    readings, folds = np.zeros(len(training.rows)), training.passes.folds
    for fold in range(FOLDS):
        if channel := kind.fit(training.subset(folds != fold)):
            own = training.subset(folds == fold).held_out
            readings[folds == fold] = [channel.read(each).value for each in own]
    level = training.threshold(np.nan_to_num(readings), _FALSE_ALARM_EVERY_S)
    return max(kind.floor, kind.margin * level)
