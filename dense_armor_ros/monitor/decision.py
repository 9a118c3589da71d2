"""The decision stage: all of the alarm policy. It sees scores, and no pixels."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from dense_armor_ros.errors import InputError
from dense_armor_ros.monitor.debouncer import Debouncer
from dense_armor_ros.monitor.scoring import Score
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.monitor.verdict import CAUSES, State

CALM = 0.8  # an alarm holds down to this score, and only frames below it are adapted to
BLIND_S = 2.0  # a check that cannot run for this long makes the state blind
MUTABLE = "intrusion"  # the only cause that a label can silence
_RESUME_S = 0.5  # a check that has run this long without a break is back
_RENAME_S = 0.4  # another cause must hold this long to rename a running alarm
_RECOVERY_S = 0.5  # for which the flow still shows a camera's fault
_GAP_INTERVALS = 2.5  # a slow camera has stopped after this many of its own intervals
_FADE_S, _FADE_UNREFUTED_S = 0.3, 2.0  # a joint mismatch fades slowly while nothing shows that it is over
_FADE_FROM = 2.0  # a higher score fades no later than this one
_WAIVER_ROOM = 1.5  # an accepted score may grow by this factor
_WAIVER_ENDS_S = 10.0  # of calm, after which an accepted fault counts as mended
_JOINTS = "joint_mismatch"
_NEED_CAMERA = (_JOINTS, "unusual_scene")
_PLAIN = ("camera_covered", "camera_frozen")  # cannot be mistaken: they rename an alarm at once
_WAIVED = (
    "camera_blurred",
    "unusual_scene",
)  # of the whole picture, so no one accepted picture explains them


class FrameContext(NamedTuple):
    """What is known of a frame beside its scores."""

    missing: str = ""  # the cause of blindness, if an input has stopped
    label: str = ""  # the taught class that explains all of the intrusion
    changed_at: float = math.inf  # when a frame that was held back first showed what this one does
    joints_pending: bool = False  # the recorder has yet to find the joints' topic


_USUAL = FrameContext()


class Ruling(NamedTuple):
    """The decision on one frame."""

    state: State
    causes: tuple[str, ...]  # the one that names the state first
    score: float
    channels: dict[str, float]
    unavailable: dict[str, str]  # the reason, by channel
    joint: str
    muted: bool  # whether an intrusion is being silenced
    camera_sound: bool

    @property
    def calm(self) -> bool:
        """Whether the frame gives no reason to look closer."""
        return self.state == "watching" and self.score < CALM


class Decision:
    """Each cause rises and clears on its own, so that none can hide another."""

    def __init__(self) -> None:
        self._causes: defaultdict[str, _Cause] = defaultdict(_Cause)
        self._outages: defaultdict[str, _Outage] = defaultdict(_Outage)
        self._t, self._interval = -math.inf, math.inf
        self._camera_failed_at = -math.inf
        self._named, self._rival, self._rival_since = "", "", math.inf
        self._scores: Sequence[Score] = ()

    def update(
        self, t: float, scores: Sequence[Score], settings: Settings, context: FrameContext = _USUAL
    ) -> Ruling:
        """Decide on a frame, whose `scores` are in order of precedence."""
        missing = context.missing
        elapsed = t - self._t
        stopped = elapsed > max(settings.input_timeout, _GAP_INTERVALS * self._interval) or math.isinf(
            elapsed
        )
        self._scores = scores = self._trusted(t, scores)
        by_cause = defaultdict(list)
        for score in scores:
            by_cause[score.cause].append(score)
        for name, own in by_cause.items():
            if name in _NEED_CAMERA and not self._camera_sound(t):
                self._causes[name].forget()
            # While images had stopped nothing bore an alarm out, so that time counts towards its release.
            self._causes[name].update(t, own, settings, self._t if stopped else t, context.changed_at)
        self._t, self._interval = t, elapsed

        muted = context.label in settings.mute and self._causes[MUTABLE].on
        raised = [
            name for name, cause in self._causes.items() if cause.on and not (muted and name == MUTABLE)
        ]
        causes = self._ordered(t, raised)
        out = self._checks_out(
            0.0 if stopped else elapsed,
            excused=bool(missing) or context.joints_pending or not self._camera_sound(t),
        )
        state: State = "alarm" if causes else "watching"
        if missing or (out and not causes):
            state, causes = "blind", (missing or "check_unavailable", *causes)
        elif out:
            causes = (*causes, "check_unavailable")
        values = [score.value for score in scores if not score.reason]
        return Ruling(
            state,
            causes,
            math.nan if state == "blind" else max(values, default=math.nan),
            {score.channel: score.value for score in scores},
            out | {score.channel: score.reason for score in scores if score.reason},
            self._causes[_JOINTS].detail if _JOINTS in causes else "",
            muted,
            self._camera_sound(t),
        )

    def accept(self, state: State, causes: Sequence[str]) -> list[str]:
        """Clear the alarm, and give the causes that were near or over their thresholds.

        `state` and `causes` are the last that the user was told. Raises InputError if they forbid it.
        """
        present = [score.cause for score in self._scores if score.value > CALM]
        failing = [score.cause for score in self._scores if score.value > 1]
        for cause in (*causes, *failing):
            if state == "blind" or cause in _PLAIN:
                raise InputError(f"nothing was accepted, because {CAUSES[cause]}: mend that first")
        for name, alarm in self._causes.items():
            alarm.clear(waive=name in _WAIVED and name in present)
        self._named, self._camera_failed_at = "", self._t if present else self._camera_failed_at
        self._scores = ()
        return list(dict.fromkeys([*present, *(cause for cause in causes if cause in self._causes)]))

    def restart(self) -> None:
        """The next frame does not follow from the last."""
        self._camera_failed_at = -math.inf
        for cause in self._causes.values():
            cause.forget()

    def _camera_sound(self, t: float) -> bool:
        return t - self._camera_failed_at >= _RECOVERY_S

    def _trusted(self, t: float, scores: Sequence[Score]) -> Sequence[Score]:
        """A failed camera says nothing of the joints, nor of the scene as a whole."""
        if any(s.cause.startswith("camera_") and self._causes[s.cause].exceeds(s) for s in scores):
            self._camera_failed_at = t
        if self._camera_sound(t):
            return scores
        reason = "the camera has a fault"
        return [
            Score(s.channel, s.cause, math.nan, reason=reason) if s.cause in _NEED_CAMERA else s
            for s in scores
        ]

    def _ordered(self, t: float, raised: list[str]) -> tuple[str, ...]:
        """The raised causes, with the one that names the alarm first."""
        leaders = {self._causes[name].channel for name in raised if self._causes[name].high}
        rival = next((score.cause for score in self._scores if score.channel in leaders), "")
        if rival != self._rival:
            self._rival, self._rival_since = rival, t
        if self._named not in raised:
            self._named = rival or next(iter(raised), "")
        elif rival in _PLAIN or (rival and t - self._rival_since >= _RENAME_S):
            self._named = rival
        return tuple(sorted(raised, key=lambda name: name != self._named))

    def _checks_out(self, elapsed: float, excused: bool) -> dict[str, str]:
        """The checks that have been unavailable for too long. `excused` is whether another cause says why."""
        if excused:
            self._outages.clear()
        for score in self._scores:
            self._outages[score.channel].update(elapsed, score.reason)
        return {name: outage.reason for name, outage in self._outages.items() if outage.lasting}


class _Cause:
    """The alarm of one cause."""

    def __init__(self) -> None:
        self.channel = self.detail = ""  # of the first score that was last over the threshold
        self.high = False
        self._switch = Debouncer()
        self._t, self._level, self._peak = -math.inf, 0.0, 0.0
        self._waived, self._waiver = 0.0, Debouncer()

    @property
    def on(self) -> bool:
        return self._switch.on

    def exceeds(self, score: Score) -> bool:
        return score.value > max(CALM if self.on else 1.0, self._waived)

    def update(
        self, t: float, scores: Sequence[Score], settings: Settings, calm_since: float, high_since: float
    ) -> None:
        elapsed, self._t = t - self._t, t
        before = self._peak
        self._peak = max([score.value for score in scores if not score.reason], default=0.0)
        if self._waived and self._waiver.update(t, self._peak < CALM, _WAIVER_ENDS_S, 0.0):
            self._waived = 0.0
        if self._peak <= CALM and not self.high and self._switch.at_rest:
            return  # as on most frames
        over = next((score for score in scores if self.exceeds(score)), None)
        last = next((score for score in scores if score.channel == self.channel), None)
        if self.high and not over and last and last.reason and calm_since == t:
            return  # a frame that cannot be judged neither raises nor ends an alarm
        if last and last.cause == _JOINTS and self.on:
            self._level *= math.exp(-elapsed / (_FADE_UNREFUTED_S if last.inconclusive else _FADE_S))
        else:
            self._level = 0.0
        if over:
            self.channel = over.channel
            if not (self.on and self.detail):  # an alarm keeps its joint, so that all outputs name the same
                self.detail = over.detail or (self.detail if self.high else "")
            self._level = max(self._level, min(self._peak, _FADE_FROM))
        self.high = bool(over) or self._level > CALM
        if over and over.cumulative and before < 1 < over.value and calm_since == t:
            high_since = min(high_since, t - elapsed * (over.value - 1) / (over.value - before))
        since = high_since if self.high else calm_since
        self._switch.update(t, self.high, settings.trigger_seconds, settings.release_seconds, since)

    def forget(self) -> None:
        """Let no earlier score hold the alarm."""
        self._level, self.high = 0.0, False

    def clear(self, waive: bool) -> None:
        """End the alarm. With `waive`, the present score raises none until it has been mended."""
        self.forget()
        self._switch = Debouncer()
        if waive:
            self._waived, self._waiver = _WAIVER_ROOM * self._peak, Debouncer()


class _Outage:
    """For how long a check has not run. Moments of running between gaps do not make up for them."""

    def __init__(self) -> None:
        self.lasting, self.reason = False, ""
        self._out_s = self._running_s = 0.0

    def update(self, elapsed: float, reason: str) -> None:
        self.reason = reason or self.reason
        self._running_s = 0.0 if reason else self._running_s + elapsed
        self._out_s = min(max(self._out_s + (elapsed if reason else -elapsed / 2), 0.0), BLIND_S)
        if self._running_s >= _RESUME_S:
            self._out_s = 0.0
        self.lasting = self._out_s >= BLIND_S or (self.lasting and self._out_s > 0)
