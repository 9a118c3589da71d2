"""What learning used of each recording, and why not the rest."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from dense_armor_ros.monitor.training.normal_work import Topics

DUPLICATE = "frames that it has learned already"
_LEAST_SAID_S = 0.5


def _seconds_by_name() -> defaultdict[str, float]:
    return defaultdict(float)


@dataclass
class RecordingUse:
    """Counts in seconds."""

    name: str
    marked: bool = False  # the user has said that these very frames are normal
    topics: Topics = field(default_factory=Topics)
    seconds: float = 0.0
    left_out: defaultdict[str, float] = field(default_factory=_seconds_by_name)  # by reason
    heard: defaultdict[str, float] = field(default_factory=_seconds_by_name)  # by joint, if not left out
    contested: defaultdict[str, float] = field(default_factory=_seconds_by_name)  # by joint

    @property
    def used(self) -> float:
        return max(self.seconds - sum(self.left_out.values()), 0.0)

    def without(self, joints: Sequence[str]) -> float:
        """Seconds in which one of these joints was not heard."""
        return max(self.used - min((self.heard.get(name, 0.0) for name in joints), default=self.used), 0.0)

    @property
    def omissions(self) -> str:
        """Empty if next to nothing was left out.

        >>> RecordingUse("a.mcap", seconds=9, left_out={"covered lens": 4.04, "frozen camera": 0.1}).omissions
        '4.0 s for covered lens'
        """
        parts = [(seconds, reason) for reason, seconds in self.left_out.items() if seconds >= _LEAST_SAID_S]
        return ", ".join(f"{seconds:.1f} s for {reason}" for seconds, reason in sorted(parts, reverse=True))

    def __str__(self) -> str:
        line = f"{self.name}: used {self.used:.0f} of {self.seconds:.0f} s"
        return f"warning: {line}; left out {self.omissions}" if self.omissions else line
