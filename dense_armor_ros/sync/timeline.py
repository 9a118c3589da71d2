"""Puts frames and joints on one timeline, whatever their stamps."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from dense_armor_ros.notes import Notes
from dense_armor_ros.sync.clock import LEAP_S, StreamClock
from dense_armor_ros.sync.joint_set import JointSet
from dense_armor_ros.sync.joint_stream import JointMessage

ODOMETRY_JOINTS = ("odom_forward", "odom_sideways", "odom_turn")
_PAUSE_S = 0.5
_TOGETHER_S = 1.5  # clocks that leap within this much of each other belong to one loop or seek


class FrameTime(NamedTuple):
    """Where a frame falls. All times are in the seconds of the stamps, at any rate of playback."""

    t: float  # strictly increasing; `Timeline.positions` at t are the joints as the frame arrived
    interval: float  # since the previous frame; NaN at a start or restart
    restarted: bool  # a loop, a seek or a long gap: this frame does not follow from the last
    lost: int  # frames missed just before this one


class Timeline:
    """Feed it everything in order of arrival. Here the camera's clock is three hours ahead:

    >>> timeline = Timeline()
    >>> for step in range(1, 101):
    ...     now = step / 100
    ...     timeline.add_joints(("elbow",), [2 * now], [], stamp=now, arrival=now)
    ...     if step % 10 == 0:
    ...         frame = timeline.place_frame(stamp=now + 10800, arrival=now)
    >>> timeline.positions(("elbow",), frame.t - np.array([0.0, 0.25])).round(3).tolist()
    [[2.0], [1.5]]
    >>> round(frame.interval, 3)
    0.1
    """

    def __init__(self) -> None:
        self._camera = StreamClock(batched=False)
        self._joints = JointSet(self.note)
        self._earliest = math.inf
        self._leapt_at = -math.inf  # arrival of the frame whose stamp last leapt
        self._looping = False
        self._notes = Notes()

    @property
    def names(self) -> tuple[str, ...]:
        """The joints heard so far, sorted."""
        return self._joints.names

    @property
    def conflicts(self) -> tuple[str, ...]:
        """The joints on which publishers contradict each other, as of the last frame."""
        return self._joints.conflicts

    def add_joints(
        self,
        names: Sequence[str],
        positions: Sequence[float],
        velocities: Sequence[float],
        stamp: float,
        arrival: float,
        source: str = "",
    ) -> None:
        """Take a JointState from the topic `source`. Velocities count only where positions are missing."""
        pace = 1.0 if self._camera.unstamped else self._camera.pace
        self._joints.add(JointMessage(tuple(names), positions, velocities, stamp, arrival, source), pace)

    def add_odometry(
        self, forward: float, sideways: float, turn: float, stamp: float, arrival: float, source: str = ""
    ) -> None:
        """Take a base's twist. Its integrals become the joints `ODOMETRY_JOINTS`."""
        self.add_joints(ODOMETRY_JOINTS, (), (forward, sideways, turn), stamp, arrival, source)

    def place_frame(self, stamp: float, arrival: float) -> FrameTime:
        """Place the next frame."""
        camera, streams = self._camera, self._joints.streams
        before, period = camera.time, camera.period
        paused = self._excuse_pause(arrival)
        pace = next((s.clock.pace for s in streams if not s.clock.unstamped), 1.0)
        t = camera.place(stamp, arrival, pace)
        if camera.unstamped == 3:
            self.note("image stamps are zero or stand still: using arrival times")
        interval = t - before
        restarted = self._loops(stamp, arrival) or (interval > LEAP_S and interval > 5 * period)
        restarted |= paused and any(s.clock.unstamped for s in streams)  # their time ran on
        lost = round(interval / period) - 1 if interval > 1.7 * period and not camera.leapt else 0
        for stream in streams:
            stream.offset.update(camera, stream.clock, interval if interval > 0 else 0.0)
        self._joints.review(arrival)
        return FrameTime(t, math.nan if restarted else interval, restarted, lost)

    def positions(self, names: Sequence[str], times: np.ndarray) -> np.ndarray:
        """(len(times), len(names)) positions; NaN for a joint never heard.

        The newest are as published, and the past is shifted to meet them where an angle wraps or a
        counter resets. So take speeds from differences within one call, never between calls.
        """
        return self._joints.positions(names, times)

    def positions_at_frame(self) -> dict[str, float]:
        """The joints' positions at the last frame, without those that had fallen silent."""
        names, camera = self.names, self._camera
        positions = self.positions(names, np.array([camera.time]))[0].tolist()
        silent = self.stale(names, camera.arrival, _PAUSE_S)
        return {name: value for name, value in zip(names, positions, strict=True) if name not in silent}

    def sampling(self, names: Sequence[str], t: float) -> tuple[float, float]:
        """Of the publisher of most of these joints: its period, and how far its newest sample is behind t."""
        return self._joints.sampling(names, t)

    def stale(self, names: Iterable[str], arrival: float, timeout: float) -> tuple[str, ...]:
        """Those never heard, or silent for `timeout` and for two and a half of their own periods."""
        return self._joints.stale(names, arrival, timeout)

    def images_stopped(self, arrival: float, timeout: float) -> bool:
        """Whether frames have come, but none for `timeout` and two and a half of their own periods."""
        return arrival - self._camera.arrival > self._camera.patience(timeout)

    def take_notes(self) -> list[str]:
        """What to tell the user since the last call. Each note is given once."""
        return self._notes.take()

    def note(self, text: str) -> None:
        """Add to `take_notes`, unless it has been said."""
        self._notes.add(text)

    def _excuse_pause(self, arrival: float) -> bool:
        """After everything stood still, a frame may well be first: the joints get time to follow."""
        last = self._camera.arrival
        if not self.images_stopped(arrival, _PAUSE_S):
            return False
        for stream in self._joints.streams:
            if abs(last - stream.clock.arrival) <= stream.clock.patience(0.1):
                stream.excused = arrival
        return True

    def _loops(self, stamp: float, arrival: float) -> bool:
        """Whether the recording has looped or been sought, unlike one clock stepping on its own."""
        camera = self._camera
        live = [s for s in self._joints.streams if arrival - s.clock.arrival < s.clock.patience(5.0)]
        rewound = camera.leapt and (stamp < self._earliest + LEAP_S or all(s.clock.unstamped for s in live))
        if camera.leapt:
            self._leapt_at, self._looping = arrival, rewound
        if not camera.unstamped:
            self._earliest = stamp if rewound else min(self._earliest, stamp)
        since = arrival - self._leapt_at
        looped = rewound
        for stream in live:
            time, leapt_at = stream.leap
            together = _TOGETHER_S + stream.clock.patience(0.0)
            if arrival - leapt_at < together and (since < together or camera.unstamped):
                stream.history.forget_before(time)
                stream.offset.reset()
                stream.leap, stream.looped_at = (-math.inf, -math.inf), arrival
                looped = True
            elif self._looping and since < together:
                # Until it is heard again, its positions are those of the recording's end.
                looped |= max(stream.clock.arrival, stream.looped_at) < self._leapt_at
        return looped
