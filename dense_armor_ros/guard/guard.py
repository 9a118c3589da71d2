"""Joins the monitors into one level, and holds a stop until it is reset. Time is an argument."""

import math
from typing import NamedTuple

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.guard.policy import Demand, Level, Policy
from dense_armor_ros.guard.report import MonitorReport
from dense_armor_ros.guard.settings import GuardSettings


class GuardStatus(NamedTuple):
    level: Level
    reason: str  # empty when all monitors watch and see nothing
    speed_scale: float
    latched: bool


class Guard:
    """Times are seconds on a steady clock.

    >>> guard = Guard(GuardSettings())
    >>> guard.update("dense_armor", MonitorReport("alarm", ("intrusion",), 2.0, ()), now=0.0)
    >>> guard.update("dense_armor", MonitorReport("watching", (), 0.4, ()), now=0.1)
    >>> guard.status(now=0.2).reason
    'dense_armor: intrusion; waiting for a reset'
    >>> guard.reset(now=0.2)
    >>> guard.status(now=0.2).speed_scale
    1.0
    """

    def __init__(self, settings: GuardSettings) -> None:
        self._scales = {Level.GO: 1.0, Level.SLOW: settings.slow_scale, Level.STOP: 0.0}
        self._monitors = {
            name: _MonitorState(name, Policy(settings, name), settings.report_timeout)
            for name in settings.monitors
        }
        self._latch = ""  # the first alarm that called for a stop since the last reset

    def update(self, monitor: str, report: MonitorReport, now: float) -> None:
        state = self._monitors[monitor]
        state.update(report, now)
        if report.state == "alarm" and (demand := state.demand(now)).level == Level.STOP:
            self._latch = self._latch or demand.reason

    def status(self, now: float) -> GuardStatus:
        demands = [state.demand(now) for state in self._monitors.values()]
        level = Level.STOP if self._latch else max(demand.level for demand in demands)
        reasons = [self._latch, *(demand.reason for demand in demands if demand.level == level)]
        if self._latch and not any(demand.reason for demand in demands):
            reasons.append("waiting for a reset")
        reason = "; ".join(dict.fromkeys(filter(None, reasons)))
        return GuardStatus(level, reason, self._scales[level], bool(self._latch))

    def reset(self, now: float) -> None:
        """Release the latch. Raises InputError while a monitor is in alarm or does not watch."""
        if reasons := [reason for state in self._monitors.values() if (reason := state.demand(now).reason)]:
            raise InputError(f"refused, since not all is calm: {'; '.join(reasons)}")
        self._latch = ""


class _MonitorState:
    """What one monitor said last."""

    def __init__(self, name: str, policy: Policy, timeout: float) -> None:
        self._name, self._policy, self._timeout = name, policy, timeout
        self._demand = Demand(Level.STOP, f"{name} has not reported yet")
        self._regions: tuple[np.ndarray, ...] = ()
        self._heard = self._told = math.inf  # any report; one that told what the monitor sees

    def update(self, report: MonitorReport, now: float) -> None:
        self._heard = now
        if report.state == "watching" and math.isnan(report.score):
            self._told = min(self._told, now)
            return
        self._told = now
        # An alarm outlasts its evidence by `release_seconds`. Nothing is in view then, so its place stays.
        if not (report.state == "alarm" and report.score <= 1 and not report.regions):
            self._regions = report.regions
        if report.state == "watching":
            self._demand = Demand(Level.GO, "")
        elif report.state == "alarm":
            level, reason = self._policy.demand(report.causes, self._regions)
            self._demand = Demand(level, f"{self._name}: {reason}")
        else:
            causes = f" ({', '.join(report.causes)})" if report.causes else ""
            self._demand = Demand(Level.STOP, f"{self._name} is {report.state or 'no monitor'}{causes}")

    def demand(self, now: float) -> Demand:
        if now - self._heard > self._timeout:
            return Demand(Level.STOP, f"{self._name} is silent")
        if now - self._told > self._timeout:
            return Demand(Level.STOP, f"{self._name} cannot judge its frames")
        return self._demand
