"""Mends one publisher's stamps into a time that only runs forward."""

import itertools
import math
import statistics
from collections import deque

LEAP_S = 1.0  # stamps that break off by more than this have leapt: a loop, a seek or a new clock
LEAST_STEP_S = 1e-4
_SLACK_S = 0.12  # how far arrival times wander without meaning anything
_BATCH_S = 0.003  # messages that arrive within this time were taken from the queue together
_PACE_SPAN_S = 0.2


class StreamClock:
    """Keeps the stamps' precise intervals, and bridges by arrival time where stamps fail.

    Stamps that break off get a trial shift. If the old run of stamps resumes, nothing has changed;
    if it stays away for a second, the trial shift becomes the rule.
    """

    def __init__(self, batched: bool) -> None:
        self.time = math.nan  # of the last message, mended
        self.arrival = math.nan
        self.period = math.nan  # the usual interval, in the stream's own seconds
        self.pace = 1.0  # the stream's seconds per second of arrival: 2 for a bag played at 2x
        self.unstamped = 0  # messages in a row without a stamp
        self.guessed_at = -math.inf  # arrival of the last message that was placed by its arrival
        self.leapt = False  # whether the last message began a leap
        self._batch_slack = _SLACK_S if batched else 0.0
        self._stamp = self._shift = self._trial = self._fitted_at = self._batch_at = math.nan
        self._intervals: deque[float] = deque(maxlen=15)
        self._run = (math.nan, math.nan, 1)  # the last stamp, when it first arrived, and how often
        self._count = 0
        self._behind = 0.0  # of unstamped frames: arrival-based time minus mended time
        self._reading = self._earlier = (math.nan, math.nan)  # (time, arrival): newest, and a batch before
        self._knots: deque[tuple[float, float]] = deque(maxlen=12)

    @property
    def ahead(self) -> float:
        """The last message's mended time minus its stamp."""
        return self.time - self._stamp

    def place(self, stamp: float, arrival: float, pace: float = 1.0) -> float:
        """The mended time of the next message. `pace` serves where there is no stamp to tell it."""
        previous, since, repeats = self._run
        self._run = (stamp, since, repeats + 1) if stamp == previous else (stamp, arrival, 1)
        stuck = stamp == previous and repeats >= 3 and arrival - since > LEAP_S
        stamped = (0 < stamp < 1e11 or stamp == arrival) and not stuck
        self.unstamped = 0 if stamped else self.unstamped + 1
        self.leapt = False
        if math.isnan(self.time):
            time = self._fitted_at = stamp if stamped else arrival
            self._shift = 0.0 if stamped else math.nan
        elif stamped:
            time = self._place_stamp(stamp, arrival)
            self._note_interval((stamp - self._stamp) / repeats)  # a coarse clock stamps several alike
        else:
            time = self._place_unstamped(arrival, pace)
        self._stamp = stamp if stamped else math.nan
        self._advance(time, arrival)
        return time

    def read(self, arrival: float) -> float:
        """What the mended clock shows at this arrival time."""
        return self._reading[0] + self.pace * (arrival - self._reading[1])

    def patience(self, timeout: float) -> float:
        """Seconds of silence that mean a stop: `timeout`, or longer for a slow publisher."""
        return max(timeout, 2.5 * (self.period / self.pace if self.period > 0 else 1.0))

    def _place_unstamped(self, arrival: float, pace: float) -> float:
        self.guessed_at = arrival
        if self.unstamped < 3 and not math.isnan(self._shift):
            return min(self._guess(arrival), self.time + self.period)
        self.pace = pace
        step = pace * (arrival - self.arrival)
        if step > 1e-3:
            self._note_interval(step)
        if self._batch_slack:
            return self.time + max(step, 0.0)
        # Frames are taken on a steady beat however they arrive: follow the beat, and arrivals only slowly.
        due = step + self._behind
        beat = due
        if due < 5 * self.period:
            beat = self.period * max(1, math.floor(due / self.period + 0.2))
        taken = max(beat + 0.2 * (due - beat), 0.5 * beat, LEAST_STEP_S)
        self._behind = due - taken
        return self.time + taken

    def _place_stamp(self, stamp: float, arrival: float) -> float:
        if self._fits(stamp + self._shift, arrival) or self._was_displaced(stamp + self._shift, arrival):
            self._fitted_at = stamp + self._shift
            # A far trial shift may be a second publisher's clock, which will be back.
            if abs(self._trial - self._shift) < LEAP_S:
                self._trial = math.nan
            return max(self._fitted_at, self.time + LEAST_STEP_S)
        if not self._fits(stamp + self._trial, arrival):
            trial = self._guess(arrival) - stamp
            self.leapt = abs(trial + self._stamp - self.time) > LEAP_S and stamp != self._stamp
            self.leapt &= abs(trial - self._shift) > LEAP_S
            self._trial, self.guessed_at = trial, arrival
        time = stamp + self._trial
        if math.isnan(self._shift) or time - self._fitted_at > max(1.0, 3 * self.period):
            self._shift, self._trial, self._fitted_at = self._trial, math.nan, time
        return time

    def _fits(self, time: float, arrival: float) -> bool:
        step = time - self.time
        if not step > 0:
            return False
        if math.isnan(self.period):
            return step < 10 * (arrival - self.arrival) + 2.5
        if step > 1.5 * self.period + 0.05:
            # Lost messages leave the same gap in arrival; older readings count, as the last may be late.
            latest = max(t + self.pace * (arrival - at) for t, at in (self._reading, *self._knots))
            return time - latest < _SLACK_S + 0.2 * step
        short = self.period - step  # a slow stream's clock can step back by less than one period
        return short < _SLACK_S or abs(self.read(arrival) - time - short) > 0.3 * short

    def _was_displaced(self, time: float, arrival: float) -> bool:
        """Whether an extra message, placed by a guess, has taken the beat that belongs to this one."""
        if not (self._fitted_at < time <= self.time and self.guessed_at == self.arrival):
            return False
        if math.isnan(self._stamp):
            return self.time - time < 1.5 * self.period
        early = self.pace * (arrival - self.arrival) < 0.6 * self.period
        return early and not self._batch_slack and self.time - time < 0.5 * self.period

    def _guess(self, arrival: float) -> float:
        step = self.pace * (arrival - self.arrival)
        due = self.read(arrival) - self.time
        if abs(due - self.period) < 0.5 * self.period + self._batch_slack:
            step = self.period
        return self.time + max(step, LEAST_STEP_S)

    def _note_interval(self, interval: float) -> None:
        if interval > 1e-6:
            self._intervals.append(interval)
            self._count += 1
            if self._count < 16 or self._count % 4 == 0:
                # Of stamps, below the median, so that the period is right with half of the messages lost.
                self.period = sorted(self._intervals)[len(self._intervals) // (2 if self.unstamped else 3)]

    def _advance(self, time: float, arrival: float) -> None:
        if not abs(arrival - self._batch_at) < _BATCH_S:
            self._earlier, self._batch_at = self._reading, arrival
            if not self._knots or self.arrival - self._knots[-1][1] >= _PACE_SPAN_S:
                self._add_knot(self.time, self.arrival)
        if arrival < self.arrival - LEAP_S:
            self._knots.clear()
        # A message that waited for its batch is up to a period old; earlier ones tell by how much.
        waited = self._earlier[0] + self.pace * (arrival - self._earlier[1]) - time
        waited = 0.8 * waited if 0 < waited < self.period else 0.0
        self._reading = (time + waited, arrival)
        self.time, self.arrival = time, arrival
        if len(self._knots) < 2 and (not self._knots or arrival - self._knots[0][1] >= 5 * _PACE_SPAN_S):
            self._add_knot(time, arrival)  # a slow stream's pace is wanted before its third message

    def _add_knot(self, time: float, arrival: float) -> None:
        if math.isnan(time):
            return
        self._knots.append((time, arrival))
        spans = [(b[0] - a[0], b[1] - a[1]) for a, b in itertools.pairwise(self._knots) if b[0] > a[0]]
        if spans and not self.unstamped:
            usual = statistics.median_high(own / wall for own, wall in spans)
            owns, walls = zip(*(span for span in spans if 0.6 < span[0] / span[1] / usual < 1.7), strict=True)
            pace = min(max(sum(owns) / sum(walls), 0.05), 100.0)
            self.pace = 1.0 if abs(pace - 1) < 0.03 else pace
