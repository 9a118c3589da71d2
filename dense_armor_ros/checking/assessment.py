"""Sums a model's trials up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dense_armor_ros.checking.alarms import CAUSE_OF, FalseAlarm, TrialOutcome, decide, hourly_bound
from dense_armor_ros.checking.recorded import Replayed
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.monitor.trials.faults import FAULTS
from dense_armor_ros.monitor.trials.record import TrialRecord

TRIED_CAUSES = tuple(dict.fromkeys(kind.cause for kind in FAULTS.values()))
_SENSITIVITIES = (0.5, 0.7, 0.85, 1.0, 1.2, 1.5, 2.0, 3.0)
_DEAD_SHARE = 0.2  # of its faults: a check that catches no more is of no use
_OUT_SHARE = 0.5  # of the frames, in which a dead check cannot judge
_USUAL_QUANTILE = 0.75  # of a recording's scores
_UNLIKE_SCORE, _UNLIKE_FACTOR = 0.5, 2.5  # its usual score exceeds this, and that of the rest by this factor


class Tally(NamedTuple):
    trials: int
    caught: int
    delay: float | None  # the median, in seconds

    @property
    def share(self) -> float:
        return self.caught / max(self.trials, 1)

    @classmethod
    def of(cls, delays: np.ndarray) -> "Tally":
        timely = delays[~np.isnan(delays)]
        return cls(len(delays), len(timely), float(np.median(timely)) if len(timely) else None)


class TradeOff(NamedTuple):
    sensitivity: float
    caught: dict[str, float]
    false_alarms: int

    @property
    def mean_caught(self) -> float:
        return sum(self.caught.values()) / max(len(self.caught), 1)


@dataclass(frozen=True, eq=False)
class Assessment:
    """Without `replayed`, the trials are those on passes that were held out in learning."""

    model: Model
    settings: Settings
    record: TrialRecord
    replayed: Replayed | None = None
    learned: Sequence[str] = ()  # given recordings that do not count, since the model learned from them

    @cached_property
    def minutes(self) -> float:
        trace = self.record.normal
        held_out = sum(float(np.ptp(trace.t[rows])) for rows in trace.runs()) / 60
        return self.replayed.minutes if self.replayed else held_out

    @property
    def false_alarms(self) -> list[FalseAlarm]:
        return (self.replayed or self._outcome).false_alarms

    @property
    def hourly_bound(self) -> float | None:
        return hourly_bound(len(self.false_alarms), self.minutes) if self.minutes else None

    @cached_property
    def by_kind(self) -> dict[str, Tally]:
        kinds = np.array(self.record.kinds, str)
        return {name: Tally.of(self._outcome.delays[kinds == name]) for name in FAULTS if name in kinds}

    @cached_property
    def by_cause(self) -> dict[str, Tally]:
        """Those that were measured. A model without joints needs no trial to miss every jam."""
        causes = np.array([FAULTS[kind].cause for kind in self.record.kinds], str)
        return {
            cause: Tally.of(self._outcome.delays[causes == cause])
            for cause in TRIED_CAUSES
            if cause in causes or (cause == "joint_mismatch" and not self.model.mount.joints)
        }

    @property
    def caught(self) -> dict[str, float]:
        return {cause: tally.share for cause, tally in self.by_cause.items()}

    @property
    def not_measured(self) -> dict[str, str]:
        """The reason, by cause."""
        reasons = (
            {"part_missing": "the robot carries nothing that stands out by its colour"}
            if self.record.kinds
            else {}
        )
        reasons |= {} if self.model.mount.fixed else {"camera_moved": "only a fixed camera is checked for it"}
        usual = "no such fault would show" if self.record.kinds else "too little unbroken normal work"
        untried = {cause: reasons.get(cause, usual) for cause in TRIED_CAUSES if cause not in self.by_cause}
        return untried | {"unusual_scene": "no made-up fault stands for it"}

    @cached_property
    def dead(self) -> dict[str, str]:
        """The reason, by cause or by channel."""
        channels, mount, dead = self.model.channels, self.model.mount, {}
        for cause, tally in self.by_cause.items():
            if tally.share <= _DEAD_SHARE:
                dead[cause] = f"it caught {tally.caught} of {tally.trials} faults"
        if not mount.joints:
            dead["joint_mismatch"] = "the model has no joints, so it cannot catch a jam"
        elif "motion" not in channels:
            dead["joint_mismatch"] = "no joint moved this view in learning, so it cannot catch a jam"
        if "part_missing" not in channels:
            dead["part_missing"] = (
                "it needs joints, and work that repeats; a loss may still pass for an intrusion"
            )
        if mount.fixed and "moved" not in channels:
            dead["camera_moved"] = "the view has too little texture to tell a knock by"
        for name, out in zip(self.record.channels, (self.record.normal.values < 0).T, strict=True):
            if out.sum() > _OUT_SHARE * len(out):
                dead[name] = f"it could not judge {out.mean():.0%} of the frames"
        return dead

    @cached_property
    def unlike(self) -> dict[str, str]:
        """What sets each odd recording apart from the others, and from those of learning."""
        own = _usual_scores(self.record)
        learning = _usual_scores(self.model.trials) if self.replayed and self.model.trials else {}
        unlike = {}
        for name, usual in own.items():
            if rest := [*(each for other, each in own.items() if other != name), *learning.values()]:
                typical = np.median(rest, axis=0).clip(0)
                excess = usual / np.maximum(_UNLIKE_SCORE, _UNLIKE_FACTOR * typical)
                if excess[worst := excess.argmax()] > 1:
                    unlike[name] = (
                        f"it often scores {usual[worst]:.1f} for {CAUSE_OF[self.record.channels[worst]]}, "
                        f"and the rest {typical[worst]:.1f}"
                    )
        return unlike

    @cached_property
    def trade_off(self) -> list[TradeOff]:
        """By rising sensitivity, the present one among them."""
        points = []
        for value in sorted({*_SENSITIVITIES, self.settings.sensitivity}):
            other = Assessment(self.model, replace(self.settings, sensitivity=value), self.record)
            other = self if value == self.settings.sensitivity else other
            points.append(TradeOff(value, other.caught, len(other.false_alarms)))
        return points

    @property
    def noticed(self) -> np.ndarray:
        """For each place of PROBE_GRID, the share of the things there that scored over 1; NaN without any."""
        probes = self.record.probes
        with np.errstate(invalid="ignore"):
            return (probes * self.settings.sensitivity > 1).sum(axis=0) / (probes >= 0).sum(axis=0)

    @cached_property
    def _outcome(self) -> TrialOutcome:
        return decide(self.record, self.settings)


def _usual_scores(record: TrialRecord) -> dict[str, np.ndarray]:
    """For each recording, a score for each channel."""
    rows: dict[str, list[np.ndarray]] = {}
    for source, run in zip(record.sources, record.normal.runs(), strict=True):
        rows.setdefault(source, []).append(record.normal.values[run])
    return {name: np.quantile(np.vstack(runs), _USUAL_QUANTILE, axis=0) for name, runs in rows.items()}
