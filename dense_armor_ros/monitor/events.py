"""Group verdicts into events: unbroken runs of `alarm`, or of `blind`."""

import math
from collections import Counter
from dataclasses import dataclass, field

from dense_armor_ros.monitor.verdict import State, Verdict

# The labels that name no class: a false alarm, to be learned, and a true one, to be caught again.
NORMAL, REAL = "normal", "real"
MAX_CLASSES = 32
MAX_LABEL_LETTERS = 64


@dataclass
class Event:
    """One event. `start` and `end` are the stamps of its first and last verdict."""

    state: State
    start: float
    end: float
    peak: float = math.nan  # the highest score
    label: str = ""  # the last taught label that the model was sure of
    causes: Counter[str] = field(default_factory=Counter)  # verdicts that named each cause first
    peaks: dict[str, float] = field(default_factory=dict)  # while each cause was named first; in order
    joints: list[str] = field(default_factory=list)  # the one at fault in each `joint_mismatch`

    @property
    def cause(self) -> str:
        """The cause named most often."""
        return self.causes.most_common(1)[0][0]

    @property
    def cause_text(self) -> str:
        """Every cause in the order of their coming, and last those that were never named first."""
        beside = " and ".join(cause for cause, count in self.causes.items() if not count)
        first = ", then ".join(self.peaks or self.causes)
        return f"{first}, with {beside}" if beside else first

    @property
    def seconds(self) -> float:
        return max(self.end - self.start, 0.0)


class EventFinder:
    """Follows a stream of verdicts. `current` is the event under way, if there is one.

    >>> finder = EventFinder()
    >>> for stamp in (1.0, 2.5):
    ...     finder.add(Verdict(stamp, "alarm", score=stamp + 1, cause="intrusion"))
    >>> finder.add(Verdict(2.6, "alarm", score=9.0, cause="camera_covered"))
    >>> event = finder.add(Verdict(3.0, "watching", score=0.2))
    >>> event.cause, event.cause_text, event.seconds
    ('intrusion', 'intrusion, then camera_covered', 1.6)
    >>> event.peak, event.peaks
    (9.0, {'intrusion': 3.5, 'camera_covered': 9.0})
    """

    def __init__(self) -> None:
        self.current: Event | None = None

    def add(self, verdict: Verdict) -> Event | None:
        """Take the next verdict, and give the event that it ends, if any."""
        ended = None
        if self.current and self.current.state != verdict.state:
            ended, self.current = self.current, None
        if verdict.alarm:
            event = self.current = self.current or Event(verdict.state, verdict.stamp, verdict.stamp)
            event.end = verdict.stamp
            event.label = verdict.label or event.label
            event.causes.update({cause: int(cause == verdict.cause) for cause in verdict.causes or ("",)})
            if verdict.joint and verdict.joint not in event.joints:
                event.joints.append(verdict.joint)
            event.peak = _higher(event.peak, verdict.score)
            event.peaks[verdict.cause] = _higher(event.peaks.get(verdict.cause, math.nan), verdict.score)
        return ended


def _higher(peak: float, score: float) -> float:
    return score if math.isnan(peak) or score > peak else peak
