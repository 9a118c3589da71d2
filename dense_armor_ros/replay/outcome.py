"""What came of scoring one recording."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from dense_armor_ros.messages.outputs import unavailable_checks
from dense_armor_ros.monitor.events import Event, EventFinder
from dense_armor_ros.recordings.recording import Step

LEAST_JUDGED = 0.5  # share of a recording; below it, a recording without events is partial


class ReplayEvent(NamedTuple):
    """An event, timed by the recorder's clock, which neither loops nor jumps as stamps may."""

    event: Event
    start: float  # seconds since the first verdict
    seconds: float
    unavailable: str = ""  # the checks that cannot run, if that is a cause
    snapshot: str = ""  # the name of its picture, if one was saved

    def __str__(self) -> str:
        event = self.event
        label = f" ({event.label})" if event.label else ""
        peaks = ", then ".join(f"{peak:.1f}" if peak >= 0 else "unknown" for peak in event.peaks.values())
        peak = "" if math.isnan(event.peak) else f", peak score {peaks}"
        peak += "".join(f"; {each}" for each in (", ".join(event.joints), self.unavailable) if each)
        when = f"at {self.start:.2f} s for {self.seconds:.2f} s"
        return f"{event.state} {when}: {event.cause_text}{label}{peak}"


@dataclass
class Outcome:
    """The tally of one recording. With `error`, it could not be scored."""

    recording: Path
    error: str = ""
    frames: int = 0
    learning: int = 0  # frames that went into learning
    judged: int = 0  # frames that have a score
    seconds: float = 0.0
    judged_seconds: float = 0.0
    findings: list[ReplayEvent] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # why the recording may be partial
    notes: list[str] = field(default_factory=list)
    _finder: EventFinder = field(default_factory=EventFinder)
    _first: float | None = None
    _event_start: float = 0.0
    _unavailable: str = ""

    def add(self, step: Step) -> ReplayEvent | None:
        """Count the next step, and give the finding that it ends, if any."""
        if self._first is None:
            self._first = step.arrival
        elapsed = max(step.arrival - self._first - self.seconds, 0.0)
        self.seconds += elapsed
        self.judged_seconds += 0.0 if math.isnan(step.verdict.score) else elapsed
        if step.image is not None:
            self.frames += 1
            self.learning += step.verdict.state == "learning"
            self.judged += not math.isnan(step.verdict.score)
        before = self._finder.current
        finding = self._found(self._finder.add(step.verdict))
        if self._finder.current is not before:
            self._event_start, self._unavailable = self.seconds, ""
        if "check_unavailable" in step.verdict.causes:
            self._unavailable = self._unavailable or unavailable_checks(step.verdict)
        return finding

    def finish(self) -> ReplayEvent | None:
        """End the event that is still under way at the end of the recording."""
        event, self._finder = self._finder.current, EventFinder()
        return self._found(event)

    def check_coverage(self, late_start: float) -> None:
        """Add a problem if little was judged, although no gap was long enough to be blind."""
        watched = self.frames - self.learning
        if self.findings or not self.judged:
            return
        if self.judged < LEAST_JUDGED * watched:
            self.problems.append(f"only {self.judged} of {watched} frames could be judged")
        elif self.judged * self.seconds < LEAST_JUDGED * watched * (self.seconds + late_start):
            self.problems.append(f"it has no images in its first {late_start:.1f} s")

    def _found(self, event: Event | None) -> ReplayEvent | None:
        if event is None:
            return None
        self.findings.append(
            ReplayEvent(event, self._event_start, self.seconds - self._event_start, self._unavailable)
        )
        return self.findings[-1]

    @property
    def status(self) -> str:
        """One of `STATUSES`."""
        states = {finding.event.state for finding in self.findings}
        facts = ("alarm" in states, "blind" in states, self.error, not self.judged, self.problems, True)
        return next(status for status, fact in zip(STATUSES, facts, strict=True) if fact)

    @property
    def peak(self) -> float:
        """The highest score in any event; NaN without one."""
        peaks = [finding.event.peak for finding in self.findings]
        return max((peak for peak in peaks if not math.isnan(peak)), default=math.nan)

    @property
    def causes(self) -> list[str]:
        """Of all events, in order of first appearance."""
        return list(dict.fromkeys(cause for finding in self.findings for cause in finding.event.causes))

    @property
    def event_seconds(self) -> float:
        return sum(finding.seconds for finding in self.findings)

    @property
    def severity(self) -> tuple[int, float]:
        """Higher is worse: first the status, then the events' seconds, each weighted by its peak score."""
        weight = sum(f.seconds * (f.event.peak if f.event.peak > 1 else 1) for f in self.findings)
        return -STATUSES.index(self.status), weight

    @property
    def caveats(self) -> list[str]:
        """What keeps this from being a judgement of the whole recording."""
        caveats = [f"the recording is partial: {'; '.join(self.problems)}"] if self.problems else []
        if self.learning and not self.judged:
            caveats.append(
                "nothing was judged: the recording ended during learning. "
                "Give --model, or a shorter --learn-seconds."
            )
        elif not self.judged and not self.error:
            caveats.append("nothing was judged. Check that the recording has the model's camera and joints.")
        return caveats

    def __str__(self) -> str:
        if self.error:
            return self.error
        count = len(self.findings)
        events = f"{count} event{'s' * (count > 1)}"
        if not count:
            events = "no events" if self.status == "ok" else "cannot tell"
        learning = f", {self.learning} learned from" if self.learning else ""
        return f"{events}; {self.judged} of {self.frames} frames judged{learning}, {self.seconds:.1f} s"


# From the most severe to the least
STATUSES = ("alarm", "blind", "error", "unjudged", "partial", "ok")
