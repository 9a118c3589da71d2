"""What the monitor node writes to its log."""

import math
import time
from collections.abc import Iterable
from typing import Any

from dense_armor_ros.messages.outputs import in_words
from dense_armor_ros.monitor.monitor import Monitor
from dense_armor_ros.monitor.verdict import Verdict

_REPEAT_SECONDS = 10.0


class StateLogger:
    """Tells each change of state once, and keeps a lasting fault from flooding the log."""

    def __init__(self, logger: Any) -> None:
        self._logger = logger
        self._told: tuple[object, ...] = ()
        self._failed = -math.inf

    def begin(self, monitor: Monitor, topics: Iterable[str]) -> None:
        self._logger.info("reading " + ", ".join(topics))
        if monitor.model:
            self._logger.info("; ".join(monitor.model.summary()))

    def follow(self, verdict: Verdict, fitting: bool) -> None:
        for note in verdict.notes:
            self._logger.info(note)
        if (news := (verdict.state, verdict.causes, verdict.label, verdict.joint, fitting)) == self._told:
            return
        self._told = news
        if verdict.alarm:
            causes, label = ", ".join(verdict.causes), f" ({verdict.label})" if verdict.label else ""
            self._logger.warning(f"{verdict.state}: {causes}{label}: {in_words(verdict)}")
        else:
            self._logger.info("fitting the model" if fitting else verdict.state)

    def warn(self, notes: Iterable[str]) -> None:
        for note in notes:
            self._logger.warning(note)

    def fail(self, problem: str, details: str) -> None:
        if time.monotonic() - self._failed > _REPEAT_SECONDS:
            self._failed = time.monotonic()
            self._logger.error(f"{problem}\n{details}".strip())
