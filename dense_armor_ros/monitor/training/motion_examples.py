"""Examples of healthy and of faulty joints, made from keyframes that the Jacobian has not seen."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from dense_armor_ros.monitor.inputs.cell_motion import SPAN_S, CellMotion
from dense_armor_ros.monitor.inputs.sample import Columns
from dense_armor_ros.monitor.model.joint_space import JITTER_S, JointSpace
from dense_armor_ros.monitor.model.motion.agreement import agreement, expected_speed
from dense_armor_ros.monitor.model.motion.image_jacobian import ImageJacobian, Prediction
from dense_armor_ros.monitor.training.jacobian_fit import fit_jacobian, folds_of, speeds_of
from dense_armor_ros.monitor.training.joint_fit import lined_up
from dense_armor_ros.monitor.training.keyframe_pairs import earlier_rows, greys, measured
from dense_armor_ros.monitor.training.synthetic import joints as faults
from dense_armor_ros.monitor.training.synthetic.flow_nuisances import disturbed
from dense_armor_ros.monitor.training.synthetic.joints import JointFault, log_uniforms, slowed
from dense_armor_ros.monitor.training.synthetic.things import Rng
from dense_armor_ros.sync.joint_window import velocity_at

_LEAST_PAIRS = 1500  # of each kind; a few keyframes are used several times
_JITTERS_S = (JITTER_S, JITTER_S, JITTER_S, 4 * JITTER_S)  # the last is that of slow joint messages
_MODEL_ERROR = 0.08  # spread of the log gain and of the direction, which later work adds
_VISIBLE_SHARE = 0.2  # of the usual speed: a fault of slower motion is not asked for
_SLOWED_SHARES = (0.1, 0.6)  # of the way, that the robot makes in slowed pictures
_SLIP_S = 0.4  # for which a slip may have gone on

Pair = list[np.ndarray]


class Examples(NamedTuple):
    features: np.ndarray
    faulty: np.ndarray
    rows: np.ndarray  # the keyframe that each was made from


class _Frames(NamedTuple):
    """Keyframes with some measurement of their flow."""

    seen: CellMotion
    places: np.ndarray
    velocities: np.ndarray
    errors: np.ndarray  # that timing may put into the velocities
    folds: np.ndarray


def motion_examples(
    keyframes: Columns, space: JointSpace, watched: np.ndarray, fixed: bool
) -> tuple[Examples, Examples]:
    """The keyframes as they are, and examples to learn from. `watched` is each cell's share."""
    maker = _Maker(keyframes, space, watched)
    stored, pairs, standing, dragged = maker.frames
    slow, resting = _paced(dragged, maker.shares), _paced(standing, 0.0)
    plain = list(maker.examples(stored, None, False))
    made: list[Examples] = []
    for each in (stored, stored, pairs, pairs, slow, slow, resting, resting):
        made += maker.examples(each, faults.healthy, False)
    made += maker.examples(standing, faults.jam, True)
    made += maker.examples(dragged, faults.healthy, True)
    for fault in (faults.drag, faults.drag, faults.runaway, faults.runaway, faults.reversal, faults.slip):
        made += maker.examples(_mixed(stored, pairs, maker.rng), fault, True)
    # Far from what was learned the prediction is a guess. A carried camera must move even so.
    for each in (stored, stored, pairs):
        made += maker.examples(each, faults.healthy, False, unfamiliar=True)
    made += maker.examples(standing, faults.jam, not fixed, unfamiliar=True)
    return _joined(plain), _joined(plain + made)


class _Maker:
    def __init__(self, keyframes: Columns, space: JointSpace, watched: np.ndarray) -> None:
        self.rng, self._space, self._watched = np.random.default_rng(0), space, watched
        self._keyframes = keyframes
        moments = lined_up(keyframes, space, watched)
        self._held_out = fit_jacobian(moments, space.moves_view)[1]
        self._usual_speed = self._held_out[0].usual_speed
        speeds, brisk = speeds_of(moments.seen)
        amounts, count, pictures = moments.seen.amount, len(speeds), greys(keyframes)
        self._visible = amounts >= _VISIBLE_SHARE * np.quantile(amounts[brisk], 0.1)
        self._visible &= speeds > _VISIBLE_SHARE * self._usual_speed
        self.shares = log_uniforms(self.rng, *_SLOWED_SHARES, count)
        gaps = np.where(self.rng.random(count) < 0.25, log_uniforms(self.rng, 1.5, 5.5, count)[:, 0], 1)
        lossy, usual = earlier_rows(keyframes, SPAN_S * gaps), earlier_rows(keyframes)

        def measure(earlier: np.ndarray, change: Callable[[Pair, float], Pair]) -> _Frames:
            """The flow from each keyframe's `earlier` one, after a change and a nuisance."""
            others, shares = self.rng.permutation(count), self.shares[:, 0].tolist()
            pairs = (
                disturbed(change([pictures[first], picture], share), pictures[other], self.rng)
                for first, picture, share, other in zip(earlier, pictures, shares, others, strict=True)
            )
            return self._frames(measured(pairs, keyframes["t"] - keyframes["t"][earlier]))

        self.frames = (
            self._frames({}),
            measure(lossy, lambda pair, share: pair),
            measure(usual, lambda pair, share: [pair[1]] * 2),
            measure(usual, slowed),
        )

    def _frames(self, flow: Columns) -> _Frames:
        keyframes, lag = {**self._keyframes, **flow}, self._space.lag
        seen, places, velocities = lined_up(keyframes, self._space, self._watched)
        jitters = self.rng.choice(_JITTERS_S, len(places)) if flow else np.full(len(places), JITTER_S)
        errors = [
            np.subtract(*velocity_at(window, (lag - jitter, lag + jitter), span)) / 2
            for window, span, jitter in zip(
                keyframes["joint_window"], keyframes["span"], jitters, strict=True
            )
        ]
        measurable = keyframes["span"][:, None] > 0
        return _Frames(seen, places, velocities * measurable, np.array(errors), folds_of(len(places)))

    def examples(
        self,
        frames: _Frames,
        kind: Callable[[Rng, int, int], JointFault] | None,
        faulty: bool,
        unfamiliar: bool = False,
    ) -> Iterator[Examples]:
        wanted = np.ones(len(frames.folds), bool)
        if faulty and kind is not faults.slip:
            wanted = self._visible & frames.velocities.any(axis=1)
        for fold, jacobian in enumerate(self._held_out):
            rows = np.flatnonzero(wanted & (frames.folds == fold))
            rows = rows.repeat(-(-_LEAST_PAIRS // len(wanted))) if kind else rows
            if len(rows):
                seen, expected = self._pair(frames, rows, jacobian, kind)
                expected = self._guessed(expected) if unfamiliar else expected
                yield Examples(agreement(seen, expected, self._usual_speed), np.full(len(rows), faulty), rows)

    def _pair(
        self,
        frames: _Frames,
        rows: np.ndarray,
        jacobian: ImageJacobian,
        kind: Callable[[Rng, int, int], JointFault] | None,
    ) -> tuple[CellMotion, Prediction]:
        rng, seen, count = self.rng, frames.seen.rows(rows), len(rows)
        places, velocities, errors = frames.places[rows], frames.velocities[rows], frames.errors[rows]
        if kind is None:
            return seen, jacobian.predict(places, velocities, errors)
        used = self._space.moves_view
        fault, (gain, creep) = kind(rng, count, used.sum()), np.zeros((2, *velocities.shape))
        gain[:, used], creep[:, used] = fault.gain, fault.creep / jacobian.scales[used]
        velocities = gain * (velocities + rng.uniform(-1, 1, (count, 1)) * errors) + creep
        places = places + self._space.placed(self._space.centre + creep * rng.uniform(0, _SLIP_S, (count, 1)))
        expected = jacobian.predict(places, velocities, gain * errors)
        off = np.exp(_MODEL_ERROR * rng.standard_normal((count, 2), np.float32).view(np.complex64))
        pace = np.where(fault.pace > 0, fault.pace, 1)  # a standing picture keeps its noise
        return seen._replace(flow=seen.flow * pace, step=seen.step / pace), expected._replace(
            flow=expected.flow * off
        )

    def _guessed(self, expected: Prediction) -> Prediction:
        """More doubtful than any in learning, and as much further from the truth."""
        count = len(expected.doubt)
        excess = log_uniforms(self.rng, 1, 16, count)
        turn = self.rng.standard_normal((2, count, 1), np.float32) * np.minimum(excess / 2, 1.5)
        guess = expected._replace(
            flow=expected.flow * np.exp(0.6 * turn[0] + 2j * turn[1]).astype(np.complex64)
        )
        elsewhere = np.where(self.rng.random(count) < 0.5, self.rng.permutation(count), np.arange(count))
        guess = guess._replace(presence=guess.presence[elsewhere])
        speed = np.maximum(expected_speed(guess), expected_speed(expected))
        return guess._replace(doubt=np.maximum(guess.doubt, self._space.usual_doubt * excess[:, 0] * speed))


def _joined(parts: list[Examples]) -> Examples:
    return Examples(*map(np.concatenate, zip(*parts, strict=True)))


def _paced(frames: _Frames, shares: np.ndarray | float) -> _Frames:
    return frames._replace(velocities=shares * frames.velocities, errors=shares * frames.errors)


def _mixed(first: _Frames, second: _Frames, rng: Rng) -> _Frames:
    """Each keyframe from either."""
    rows = np.arange(len(first.folds)) + len(first.folds) * (rng.random(len(first.folds)) < 0.4)
    seen = CellMotion(*map(np.concatenate, zip(first.seen, second.seen, strict=True))).rows(rows)
    return _Frames(seen, *(np.concatenate(pair)[rows] for pair in zip(first[1:], second[1:], strict=True)))
