"""Trials on the keyframes, inside the fit: each pass is judged by what was learned from other passes."""

import copy
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from dense_armor_ros.monitor.channels.base import Channel
from dense_armor_ros.monitor.channels.classified import ClassifiedChannel
from dense_armor_ros.monitor.channels.moved import Moved
from dense_armor_ros.monitor.channels.pose import WrongPose
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.model.observation import Mount, Timing, watched_cells
from dense_armor_ros.monitor.scoring import Score, Scorer
from dense_armor_ros.monitor.training.jacobian_fit import fit_jacobian
from dense_armor_ros.monitor.training.joint_fit import lined_up
from dense_armor_ros.monitor.training.passes import FOLDS
from dense_armor_ros.monitor.training.training_set import TrainingSet
from dense_armor_ros.monitor.trials.clips import JudgedFrame, PreparedModel
from dense_armor_ros.monitor.trials.record import TrialRecord
from dense_armor_ros.monitor.trials.runner import TrialRunner

_TRIALS_PER_S, _LEAST_TRIALS, _MOST_TRIALS = 0.15, 4, 24  # for each cause, by the seconds of normal work
_PERIOD_S = 0.15  # to save time frames are read no more often, as in long learning, which keeps no more


def try_held_out(model: Model, training: TrainingSet, name_of: Callable[[int], str]) -> TrialRecord:
    """`name_of` gives the recording of a segment. Marked frames were chosen for alarming, so none counts."""
    runner, passes = TrialRunner(model), training.passes
    detectors = [_detector(model, training, fold, mount) for fold, mount in enumerate(_mounts(training))]
    for number in np.unique(passes.numbers):
        rows = np.flatnonzero((passes.numbers == number) & ~training.keyframes["marked"])
        if len(rows) and (passes.folds != passes.folds[rows[0]]).any():
            runner.start(name_of(int(training.keyframes["segment"][rows[0]])))
            _judge_pass(runner, detectors[passes.folds[rows[0]]], training, rows)
    count = np.clip(_TRIALS_PER_S * training.clock[-1], _LEAST_TRIALS, _MOST_TRIALS)
    return runner.finish(int(count), _PERIOD_S)


def _judge_pass(
    runner: TrialRunner, detector: PreparedModel, training: TrainingSet, rows: np.ndarray
) -> None:
    model, known = detector.model, training.by_fold  # the dearest channels have read these frames already
    scorer = Scorer(replace(model, channels={n: c for n, c in model.channels.items() if n not in known}))
    timing = Timing(model.mount.joints.lag if model.mount.joints else 0.0)
    read_at, read = -np.inf, []
    for row in rows.tolist():
        sample, exclusion = training.sample(row), training.passes.exclusion(row)
        if sample.t - read_at >= _PERIOD_S:
            evidence = detector.observation.compare(sample, timing, training.triples[row], exclusion)
            read_at, read = sample.t, scorer.score(evidence, 1.0)[0]
        scores = read + [
            Score(name, model.channels[name].cause, each.readings[row] / model.thresholds[name])
            for name, each in known.items()
        ]
        # What only this pass shows alarms here, but the whole model knows it, so it would hide no fault.
        calm = not any(each.value > 1 for each in scores)
        runner.add(JudgedFrame(sample, timing, training.motions[row], detector, exclusion, calm), scores)


def _mounts(training: TrainingSet) -> list[Mount]:
    """For each fold, with a Jacobian of the others."""
    mount, rows = training.mount, training.keyframes["span"] > 0
    if mount.joints is None or mount.joints.jacobian is None:
        return [mount] * FOLDS
    keyframes = {name: column[rows] for name, column in training.keyframes.items()}
    moments = lined_up(keyframes, mount.joints, watched_cells(training.watched))
    jacobians = fit_jacobian(moments, mount.joints.moves_view, training.passes.folds[rows])[1]
    return [replace(mount, joints=replace(mount.joints, jacobian=each)) for each in jacobians[:FOLDS]]


def _detector(model: Model, training: TrainingSet, fold: int, mount: Mount) -> PreparedModel:
    observation = copy.copy(training.observation)
    observation.mount, observation.appearance = mount, copy.copy(observation.appearance)
    observation.appearance.rarity = training.classifiers.rarities[fold]
    channels = {name: _without(each, training, fold) for name, each in model.channels.items()}
    return PreparedModel(replace(model, mount=mount, channels=channels), observation)


def _without(channel: Channel, training: TrainingSet, fold: int) -> Channel:
    """The channel with its threshold, but without the pictures that it remembers of this fold."""
    others = training.passes.folds != fold
    if isinstance(channel, ClassifiedChannel):
        return replace(channel, network=training.by_fold[channel.name].networks[fold])
    if isinstance(channel, WrongPose) and others.any():
        return replace(channel, looks=channel.looks[others], places=channel.places[others])
    if isinstance(channel, Moved) and others.any() and (unseen := Moved.fit(training.subset(others))):
        return replace(channel, views=unseen.views)
    return channel
