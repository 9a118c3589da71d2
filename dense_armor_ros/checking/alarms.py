"""Decides on the scores of trials, as the monitor would with some settings."""

import math
from typing import NamedTuple

import numpy as np

from dense_armor_ros.monitor.channels import CHANNELS
from dense_armor_ros.monitor.decision import CALM, Decision
from dense_armor_ros.monitor.scoring import Score
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.monitor.trials.record import ScoreTrace, TrialRecord

CONFIDENCE = 0.95
_SETTLED_S = 1.0  # of calm, after which the decision remembers nothing
_GRID = 100_000
CAUSE_OF = {kind.name: kind.cause for kind in CHANNELS}


class FalseAlarm(NamedTuple):
    recording: str
    cause: str
    start: float | None = None  # seconds into the recording; unknown for keyframes


class TrialOutcome(NamedTuple):
    delays: np.ndarray  # for each trial, the seconds until the alarm rose; NaN for a miss
    false_alarms: list[FalseAlarm]


def decide(record: TrialRecord, settings: Settings) -> TrialOutcome:
    """A fault that begins during a false alarm is missed: nobody would notice it."""
    causes, false_alarms = _causes(record.normal, record.channels, settings), []
    for source, rows in zip(record.sources, record.normal.runs(), strict=True):
        rises = np.diff((causes[rows] != "").astype(int), prepend=0) > 0
        false_alarms += [FalseAlarm(source, cause) for cause in causes[rows[rises]]]
    raised, t = _causes(record.faulty, record.channels, settings) != "", record.faulty.t
    delays = [
        t[rows[raised[rows]][0]] if raised[rows].any() and not (causes[lead] or raised[rows[0]]) else math.nan
        for rows, lead in zip(record.faulty.runs(), record.leads, strict=True)
    ]
    return TrialOutcome(np.array(delays), false_alarms)


def hourly_bound(alarms: int, minutes: float) -> float:
    """The highest rate an hour that so few alarms do not rule out, if they come independently.

    >>> round(hourly_bound(0, minutes=60), 1), round(hourly_bound(2, minutes=6))
    (3.0, 63)
    """
    # The quantile of the gamma distribution, without SciPy, which `learn` does not need.
    means = np.linspace(0, alarms + 10 * math.sqrt(alarms + 1), _GRID)[1:]
    log_density = alarms * np.log(means) - means
    shares = np.cumsum(np.exp(log_density - log_density.max()))
    return float(np.interp(CONFIDENCE * shares[-1], shares, means)) * 60 / minutes


def _causes(trace: ScoreTrace, channels: tuple[str, ...], settings: Settings) -> np.ndarray:
    """Of each frame's alarm or blindness; empty without one."""
    causes, values = np.full(len(trace.t), "", object), trace.values * settings.sensitivity
    quiet = ((values >= 0) & (values < CALM)).all(axis=1) & ~trace.blind
    for rows in trace.runs():
        decision, stirred_at = Decision(), trace.t[rows[0]]
        for row in rows.tolist():
            # Quiet frames change nothing then. The last of them gives the next one its interval.
            if trace.t[row] - stirred_at > _SETTLED_S and quiet[row : row + 2].all():
                continue
            scores = [
                Score(name, CAUSE_OF[name], value, inconclusive=unsure, reason="unavailable" * (value < 0))
                for name, value, unsure in zip(
                    channels, values[row].tolist(), trace.inconclusive[row], strict=True
                )
            ]
            ruling = decision.update(float(trace.t[row]), scores, settings)
            causes[row] = ruling.causes[0] if ruling.causes else "check_unavailable" * int(trace.blind[row])
            stirred_at = stirred_at if ruling.calm and quiet[row] else trace.t[row]
    return causes
