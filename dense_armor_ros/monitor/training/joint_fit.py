"""Finds the joints' lag, which of them move this view, and how."""

import math
from dataclasses import replace

import numpy as np

from dense_armor_ros.monitor.inputs.cell_motion import CellMotion
from dense_armor_ros.monitor.inputs.sample import Columns
from dense_armor_ros.monitor.model.joint_space import JointSpace
from dense_armor_ros.monitor.model.motion.agreement import lag_signals, relative_doubt
from dense_armor_ros.monitor.model.motion.image_jacobian import ImageJacobian
from dense_armor_ros.monitor.training.jacobian_fit import (
    Moments,
    fit_jacobian,
    folds_of,
    followed,
    helpful_joints,
    speeds_of,
)
from dense_armor_ros.monitor.training.passes import Passes
from dense_armor_ros.sync.joint_window import LAGS, lag_estimator, position_at, velocities, velocity_at
from dense_armor_ros.sync.timeline import ODOMETRY_JOINTS

_TELLING = 0.75  # of chance: alike pictures differ less than this in a joint that sets the view
_PARKED_SPREAD, _LEAST_SPREAD = 0.15, 0.5  # as shares of a typical joint's
_JUMP_FACTOR = 3.0  # times the highest speed that a joint keeps up for `_JUMP_STEPS` of the window
_JUMP_STEPS = 9
_FLOW_PATTERNS = 8


def fit_joints(
    names: tuple[str, ...], keyframes: Columns, clock: np.ndarray, watched: np.ndarray
) -> JointSpace:
    """`watched` is each cell's share."""
    at_lags, twins = _at_lags(keyframes), _twins(keyframes, clock, watched)
    smooth = (np.abs(at_lags) <= _jump_speeds(at_lags)).all(axis=(1, 2))
    smooth |= smooth.mean() < 0.6  # then such spikes are the work itself
    seen = CellMotion.of(keyframes, watched)
    rows = np.flatnonzero(smooth & (keyframes["span"] > 0))
    used = np.abs(at_lags[rows]).max(axis=(0, 1), initial=0) > 0
    lag = _first_lag(seen.rows(rows), at_lags[rows]) if used.any() else 0.0
    poses = keyframes["pose"] + np.array([position_at(window, lag) for window in keyframes["joint_window"]])
    rates_only = np.array([name in ODOMETRY_JOINTS or "wheel" in name.lower() for name in names])
    space = JointSpace(names, lag, 0.0, poses.mean(axis=0), _pose_weights(poses, twins, rates_only))
    if not used.any():
        return space

    some = {
        name: keyframes[name][rows] for name in ("pose", "joint_window", "flow", "detail", "span", "step")
    }
    moments = lined_up(some, space, watched)
    space = replace(space, lag=_lag(moments, at_lags[rows], fit_jacobian(moments, used)[1], lag)[0])
    moments = lined_up(some, space, watched)
    used = helpful_joints(moments, fit_jacobian(moments, used)[1])
    if not used.any():
        return space
    # A joint that moved without moving this view, such as another arm's, is no part of the pose either.
    space = replace(space, weights=_pose_weights(poses, twins, rates_only, used))
    moments = lined_up(some, space, watched)
    jacobian, held_out = fit_jacobian(moments, used)
    lag, explained = _lag(moments, at_lags[rows], held_out, space.lag)
    doubts = [
        relative_doubt(each.predict(moments.places[own], *[moments.velocities[own]] * 2), each.usual_speed)
        for fold, each in enumerate(held_out)
        if (own := folds_of(len(rows)) == fold).any()
    ]
    usual_doubt = max(float(np.quantile(np.concatenate(doubts), 0.95)), 1e-3)
    top_speed = max(
        float(np.quantile(np.linalg.norm(jacobian.scaled(moments.velocities), axis=1), 0.999)), 1.0
    )
    return replace(
        space, lag=lag, explained=explained, jacobian=jacobian, usual_doubt=usual_doubt, top_speed=top_speed
    )


def lined_up(keyframes: Columns, space: JointSpace, watched: np.ndarray) -> Moments:
    """Each keyframe's flow, with the pose and the velocity during it."""
    rows = list(zip(keyframes["pose"], keyframes["joint_window"], keyframes["span"].tolist(), strict=True))
    return Moments(
        CellMotion.of(keyframes, watched),
        np.array([space.place(pose, window, space.lag + span / 2) for pose, window, span in rows]),
        np.array([velocity_at(window, space.lag, span) for _, window, span in rows]),
    )


def jumps(keyframes: Columns, lag: float) -> np.ndarray:
    """Which keyframes caught a joint in a jump, as at a splice in a recording."""
    at_lags = _at_lags(keyframes)
    return (np.abs(at_lags[:, np.abs(LAGS - lag) < 0.1]) > _jump_speeds(at_lags)).any(axis=(1, 2))


def _twins(keyframes: Columns, clock: np.ndarray, watched: np.ndarray) -> np.ndarray:
    """For each keyframe, the most similar one from another time."""
    looks = (keyframes["look"] * watched).reshape(len(clock), -1)
    looks -= looks.mean(axis=0)
    passes = Passes(keyframes, clock)
    distances = np.square(looks).sum(axis=1) - 2 * looks @ looks.T
    return np.array([(each + 1e3 * passes.exclusion(row)).argmin() for row, each in enumerate(distances)])


def _at_lags(keyframes: Columns) -> np.ndarray:
    return np.array(list(map(velocities, keyframes["joint_window"], keyframes["span"])))


def _jump_speeds(at_lags: np.ndarray) -> np.ndarray:
    kept_up = np.abs(at_lags[:, [3, 3 + _JUMP_STEPS]]).min(axis=1).max(axis=0)
    return _JUMP_FACTOR * np.maximum(kept_up, np.quantile(kept_up, 0.75))


def _first_lag(seen: CellMotion, at_lags: np.ndarray) -> float:
    """Before a Jacobian is known: each lag gets a linear map from the joints to the flow's main patterns."""
    flow = (seen.flow * np.sqrt(seen.moving)).view(np.float32)
    patterns = flow @ np.linalg.eigh(flow.T @ flow)[1][:, -_FLOW_PATTERNS:]
    lengths = np.linalg.norm(flow, axis=1, keepdims=True)
    wanted = np.hstack([patterns, lengths - lengths.mean()])
    expected = np.empty((len(flow), len(LAGS), wanted.shape[1]))
    for column in range(len(LAGS)):
        terms = np.hstack([at_lags[:, column], np.abs(at_lags[:, column])])
        terms = (terms - terms.mean(axis=0)) / (terms.std(axis=0) + 1e-12)
        # So strong a ridge keeps joints that move together from making up for a wrong lag.
        normal = terms.T @ terms + 0.05 * len(terms) * np.eye(terms.shape[1])
        expected[:, column] = terms @ np.linalg.solve(normal, terms.T @ wanted)
    estimator = lag_estimator()
    for row, at_each_lag in zip(wanted, expected, strict=True):
        estimator.add(row, at_each_lag, 1.0)
    return 0.0 if math.isnan(estimator.lag) else estimator.lag


def _lag(
    moments: Moments, at_lags: np.ndarray, held_out: list[ImageJacobian], so_far: float
) -> tuple[float, float]:
    """The lag at which Jacobians best predict the keyframes that they have not seen, and how well."""
    estimator, folds = lag_estimator(), folds_of(len(at_lags))
    for row in np.flatnonzero((followed(moments.seen) > 0.2) | ~speeds_of(moments.seen)[1]).tolist():
        seen = moments.seen.rows(slice(row, row + 1))
        estimator.add(*lag_signals(held_out[folds[row]], seen, moments.places[row], at_lags[row]), 1.0)
    explained = max(float(estimator.correlation.max()), 0.0) ** 2
    return so_far if math.isnan(estimator.lag) else estimator.lag, explained


def _pose_weights(
    poses: np.ndarray, twins: np.ndarray, rates_only: np.ndarray, used: np.ndarray | bool = True
) -> np.ndarray:
    """A joint sets the view if pictures that look alike agree on it. Wheel angles do not."""
    spread, errors = poses.std(axis=0), np.abs(poses - poses[twins]).mean(axis=0)
    by_chance = np.abs(poses - np.random.default_rng(0).permutation(poses)).mean(axis=0)
    telling = (spread > 0) & (errors < _TELLING * by_chance) & ~rates_only & used
    if not telling.any():
        return np.zeros(len(spread))
    typical = np.quantile(spread[telling], 0.75)
    # A joint that barely moved must not count its noise as a change of pose, but a real move is one.
    parked = (spread < _PARKED_SPREAD * typical) & ~rates_only
    weights = (telling | parked) / np.maximum(spread, _LEAST_SPREAD * typical)
    return weights / np.linalg.norm(weights * spread)
