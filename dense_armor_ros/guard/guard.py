"""Joins the monitors into one level, and holds a stop until it is reset. Time is an argument."""

import math
from typing import NamedTuple

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.guard.policy import Demand, Level, Policy
from dense_armor_ros.guard.report import MonitorReport
from dense_armor_ros.guard.settings import GuardSettings
from dense_armor_ros.monitor.verdict import BLIND_CAUSES

_CALM = Demand(Level.GO, "")


class GuardStatus(NamedTuple):
    level: Level
    reason: str  # empty when all monitors watch and see nothing
    speed_scale: float
    latched: bool


class Guard:
    """Times are seconds on a steady clock. `latch` is the reason for a stop that awaits a reset.

    >>> guard = Guard(GuardSettings())
    >>> guard.update("dense_armor", MonitorReport("alarm", ("intrusion",), 2.0, ()), now=0.0)
    >>> guard.update("dense_armor", MonitorReport("watching", (), 0.4, ()), now=0.1)
    >>> guard.status(now=0.2).reason
    'dense_armor: intrusion; waiting for a reset'
    >>> guard.reset(now=0.2)
    >>> guard.status(now=0.2).speed_scale
    1.0
    """

    def __init__(self, settings: GuardSettings, latch: str = "") -> None:
        self._scales = {Level.GO: 1.0, Level.SLOW: settings.slow_scale, Level.STOP: 0.0}
        self._monitors = {
            name: _MonitorState(name, Policy(settings, name), settings.report_timeout)
            for name in settings.monitors
        }
        self.latch = latch  # the first alarm that called for a stop since the last reset

    def update(self, monitor: str, report: MonitorReport, now: float) -> None:
        state = self._monitors[monitor]
        state.update(report, now)
        if state.alarm.level == Level.STOP:
            self.latch = self.latch or state.alarm.reason

    def status(self, now: float) -> GuardStatus:
        demands = [state.demand(now) for state in self._monitors.values()]
        level = Level.STOP if self.latch else max(demand.level for demand in demands)
        reasons = [self.latch, *(demand.reason for demand in demands if demand.level == level)]
        if self.latch and not any(demand.reason for demand in demands):
            reasons.append("waiting for a reset")
        reason = "; ".join(dict.fromkeys(filter(None, reasons)))
        return GuardStatus(level, reason, self._scales[level], bool(self.latch))

    def reset(self, now: float) -> None:
        """Release the latch. Raises InputError while a monitor is in alarm or does not watch."""
        if reasons := [reason for state in self._monitors.values() if (reason := state.demand(now).reason)]:
            raise InputError(f"refused, since not all is calm: {'; '.join(reasons)}")
        self.latch = ""


class _MonitorState:
    """What one monitor said last."""

    def __init__(self, name: str, policy: Policy, timeout: float) -> None:
        self.alarm = _CALM  # what its alarm calls for
        self._name, self._policy, self._timeout = name, policy, timeout
        self._not_watching = "has not reported yet"
        self._regions: tuple[np.ndarray, ...] = ()
        self._heard = self._informed = math.inf  # any report; one that was more than an unjudged frame

    def update(self, report: MonitorReport, now: float) -> None:
        active = report.state in ("watching", "alarm")
        unjudged = active and math.isnan(report.score)
        self._heard, self._informed = now, min(self._informed, now) if unjudged else now
        if unjudged and report.state == "watching":
            return
        alarms = [cause for cause in report.causes if cause not in BLIND_CAUSES]
        # An alarm outlasts its evidence by `release_seconds`. Nothing is in view then, so its place stays.
        if report.regions or report.score > 1 or not alarms:
            self._regions = report.regions
        self.alarm = _CALM
        if alarms or report.state == "alarm":
            level, reason = self._policy.demand(alarms, self._regions)
            self.alarm = Demand(level, f"{self._name}: {reason}")
        if blind := [cause for cause in report.causes if cause in BLIND_CAUSES]:
            self._not_watching = f"is blind ({', '.join(blind)})"
        else:
            self._not_watching = "" if active else f"is {report.state or 'no monitor'}"

    def demand(self, now: float) -> Demand:
        if now - self._heard > self._timeout:
            return Demand(Level.STOP, f"{self._name} is silent")
        if now - self._informed > self._timeout:
            return Demand(Level.STOP, f"{self._name} cannot judge its frames")
        return Demand(Level.STOP, f"{self._name} {self._not_watching}") if self._not_watching else self.alarm
