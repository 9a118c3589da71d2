"""Finds the keyframes that are plainly not normal work. One such stretch would dull a check for good."""

from collections.abc import Iterator

import numpy as np

from dense_armor_ros.monitor.inputs.sample import Columns
from dense_armor_ros.monitor.inputs.transients import SETTLING_S, brightness, settled_range
from dense_armor_ros.monitor.training.views import CameraView, edge_vectors

DULL_CONTRAST = 0.025  # a cloth over the lens stays below this, and the plainest scenes above
NOISY_GRAIN = 0.25  # a sensor's noise changes more than this share of the pixels in every frame
_COVERED_SHARE = 0.3  # of the scene's good contrast
_BLURRED_SHARE, _LEAST_BLURRED_S = 0.4, 1.5  # of the median sharpness; motion blur is briefer
_CLOSE_UP_S = 5.0  # a camera that roams may come too near to something for this long
_LEAST_FROZEN_S = 0.5  # a camera that only stutters repeats itself for less
_MOVED_SHARE = 0.05  # of a joint's range: the picture cannot have stood still meanwhile
_LEAST_STUCK_S = 3.0
_HABIT = 3  # what comes and goes this often is part of the work, as when a wrist camera nears a part
_MARGIN_S = 0.3  # before and after a stretch, the flow shows its edge

FROZEN, COVERED, BLURRED = "frozen camera", "covered lens", "out of focus"
UNSETTLED, STUCK = "exposure not yet settled", "joints that stand while the picture moves"


def faulty_stretches(keyframes: Columns) -> Iterator[tuple[str, np.ndarray]]:
    """Each reason with a stretch of rows. The user's mark outweighs how a keyframe looks."""
    for rows in _frozen(keyframes):
        yield FROZEN, _widened(keyframes, rows)
    contrast, sharpness, marked = keyframes["contrast"], keyframes["sharpness"], keyframes["marked"]
    covered = contrast < min(DULL_CONTRAST, _COVERED_SHARE * np.quantile(contrast, 0.9))
    for rows in flagged_runs(keyframes, _unsettled(keyframes) & ~marked):
        yield UNSETTLED, rows
    for rows in _unusual(keyframes, flagged_runs(keyframes, covered & ~marked)):
        yield COVERED, _widened(keyframes, rows)
    soft = (sharpness < _BLURRED_SHARE * np.median(sharpness[~covered])) & ~covered & ~marked
    roams = CameraView(edge_vectors(keyframes["picture"][::4]).mean(axis=0)).roams
    least_s = _CLOSE_UP_S if roams else _LEAST_BLURRED_S
    lasting = [rows for rows in flagged_runs(keyframes, soft) if np.ptp(keyframes["t"][rows]) >= least_s]
    for rows in _unusual(keyframes, lasting):
        yield BLURRED, _widened(keyframes, rows)
    for rows in _stuck(keyframes):
        if not marked[rows].any():
            yield STUCK, rows


def flagged_runs(keyframes: Columns, flagged: np.ndarray) -> list[np.ndarray]:
    """The flagged rows, split where they do not follow each other."""
    rows = np.flatnonzero(flagged)
    breaks = (np.diff(rows) > 1) | (np.diff(keyframes["segment"][rows]) != 0)
    return np.split(rows, np.flatnonzero(breaks) + 1) if len(rows) else []


def _widened(keyframes: Columns, rows: np.ndarray) -> np.ndarray:
    t, segment = keyframes["t"], keyframes["segment"]
    near = (t > t[rows[0]] - _MARGIN_S) & (t < t[rows[-1]] + _MARGIN_S)
    return np.flatnonzero(near & (segment == segment[rows[0]]))


def _unusual(keyframes: Columns, runs: list[np.ndarray]) -> list[np.ndarray]:
    """All runs, unless enough of them begin and end within a segment to be a habit."""
    segment = np.r_[-1, keyframes["segment"], -1]
    passing = [segment[rows[0]] == segment[rows[0] + 1] == segment[rows[-1] + 2] for rows in runs]
    return [rows for rows, passes in zip(runs, passing, strict=True) if not passes or sum(passing) < _HABIT]


def _frozen(keyframes: Columns) -> list[np.ndarray]:
    """A simulated or denoised camera repeats itself at every rest, which is no fault."""
    repeated, pose = keyframes["repeated"], keyframes["pose"]
    runs = [rows for rows in flagged_runs(keyframes, repeated > 0) if repeated[rows].max() >= _LEAST_FROZEN_S]
    grain = keyframes["grain"][(repeated == 0) & (keyframes["span"] > 0)]
    noisy = len(grain) and np.quantile(grain, 0.1) > NOISY_GRAIN
    odd = {rows[0] for rows in _unusual(keyframes, runs)} if noisy else set()
    reach = np.ptp(pose, axis=0)
    least = _MOVED_SHARE * np.maximum(reach, np.median(reach)) if pose.size else reach

    def robot_moved(rows: np.ndarray) -> bool:
        """Half of the joints that ever move: one alone may be out of view."""
        return bool(2 * np.sum(np.ptp(pose[rows], axis=0) > least) >= max(np.sum(reach > least), 1))

    return [rows for rows in runs if rows[0] in odd or robot_moved(rows)]


def _unsettled(keyframes: Columns) -> np.ndarray:
    t = keyframes["t"]
    _, first, which = np.unique(keyframes["segment"], return_index=True, return_inverse=True)
    early = t - t[first[which]] < SETTLING_S
    if early.mean() > 0.5:  # too few later ones to tell what is settled
        return np.zeros(len(t), bool)
    levels, (low, high) = brightness(keyframes["picture"]), settled_range(keyframes["picture"][~early])
    return early & ((levels < low) | (levels > high))


def _stuck(keyframes: Columns) -> list[np.ndarray]:
    """Segments in which no joint stirs, while the picture moves as it does when they work."""
    segments = flagged_runs(keyframes, np.ones(len(keyframes["t"]), bool))
    motion = np.abs(keyframes["flow"]).mean(axis=(1, 2, 3))
    still = [not np.ptp(keyframes["pose"][rows], axis=0).any() for rows in segments]
    working = [motion[rows].mean() for rows, stands in zip(segments, still, strict=True) if not stands]
    return [
        rows
        for rows, stands in zip(segments, still, strict=True)
        if stands
        and working
        and np.ptp(keyframes["t"][rows]) >= _LEAST_STUCK_S
        and motion[rows].mean() > np.median(working) / 2
    ]
