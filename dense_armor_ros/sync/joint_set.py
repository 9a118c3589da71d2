"""Merges the joints of several publishers by name."""

import math
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.sync.joint_jumps import LEAST_JUMP, unit_of
from dense_armor_ros.sync.joint_stream import JointMessage, JointStream

MAX_JOINTS = 256
MAX_STREAMS = 64  # beyond this the longest silent one is dropped
_MAX_CACHED = 512
_GONE_S = 5.0  # a publisher that is silent for this long contradicts nobody, whatever its stamps were
_DISAGREE_FOR_S = 0.3

_Plan = list[tuple[JointStream, np.ndarray, np.ndarray]]


class JointSet:
    """Each joint is read from one publisher at a time: the fastest of those that are live."""

    def __init__(self, note: Callable[[str], None]) -> None:
        self.streams: list[JointStream] = []
        self.names: tuple[str, ...] = ()
        self.conflicts: tuple[str, ...] = ()
        self._note = note
        self._routes: dict[tuple[str, tuple[str, ...]], tuple[JointStream, np.ndarray]] = {}
        self._offers: dict[str, list[JointStream]] = {}  # the first is the one that is read
        self._shared: list[str] = []
        self._plans: dict[tuple[str, ...], _Plan] = {}
        self._disagree_since: dict[str, float] = {}

    def add(self, message: JointMessage, pace: float = 1.0) -> None:
        """Take one message. `pace` is the rate of playback, for messages without stamps."""
        names, source = message.names, message.source
        if not names:
            return
        stream, order = self._routes.get((source, names)) or self._route(source, names)
        if len(message.positions) not in (0, len(names)):
            self._note("a joint message has more or fewer positions than names: those are not used")
            message = message._replace(positions=())
        if len(message.velocities) not in (0, len(names)):
            message = message._replace(velocities=())
        if stream.add(message, order, pace):
            self._index()
        if stream.clock.unstamped == 3:
            self._note(f"stamps on {source or 'the joints'} are zero or stand still: using arrival times")

    def positions(self, names: Sequence[str], times: np.ndarray) -> np.ndarray:
        """(len(times), len(names)) positions at these camera times; NaN for a joint never heard."""
        plan = self._plans.get(tuple(names)) or self._plan(tuple(names))
        result = np.full((len(times), len(names)), math.nan)
        for stream, columns, places in plan:
            offset = stream.offset.seconds
            values = stream.history.at(times if math.isnan(offset) else times - offset)
            if stream.names == names and len(places) == len(names):
                return values
            result[:, places] = values.take(columns, axis=1)
        return result

    def sampling(self, names: Sequence[str], t: float) -> tuple[float, float]:
        """Of the publisher of most of these joints: its period, and how far its newest sample is behind t."""
        plan = self._plans.get(tuple(names)) or self._plan(tuple(names))
        if not plan:
            return math.nan, math.inf
        stream = max(plan, key=lambda part: len(part[1]))[0]
        offset = stream.offset.seconds
        return stream.clock.period, t - (0.0 if math.isnan(offset) else offset) - stream.history.newest

    def stale(self, names: Iterable[str], arrival: float, timeout: float) -> tuple[str, ...]:
        """Those of these joints that were never heard, or are silent."""
        heard = {name for stream in self.streams for name in stream.heard(arrival, timeout)}
        return tuple([name for name in names if name not in heard])

    def review(self, arrival: float) -> None:
        """Choose among publishers of the same joint, and look for conflicts. Call it once a frame."""
        conflicts = {name for name in self._shared if self._review_shared(name, arrival)}
        for stream in self.streams:
            if stream.clock.read(arrival) < stream.flips.until and arrival - stream.clock.arrival < _GONE_S:
                conflicts.update(stream.names[column] for column in np.flatnonzero(stream.flips.joints))
        if conflicts and not self.conflicts:
            listed = ", ".join(sorted(conflicts)[:8])
            self._note(f"publishers contradict each other on {listed}: stop one, or give it another topic")
        self.conflicts = tuple(sorted(conflicts))

    def _review_shared(self, name: str, arrival: float) -> bool:
        offers = self._offers[name]
        live = [s for s in offers if s.silence(name, arrival) <= min(s.clock.patience(0.1), _GONE_S)]
        for stream in live:
            if offers[0] not in live or stream.clock.period < 0.6 * offers[0].clock.period:
                offers.remove(stream)
                offers.insert(0, stream)
                self._plans.clear()
        if len(live) < 2 or not _disagree(name, live):
            self._disagree_since.pop(name, None)
            return False
        return arrival - self._disagree_since.setdefault(name, arrival) >= _DISAGREE_FOR_S

    def _route(self, source: str, names: tuple[str, ...]) -> tuple[JointStream, np.ndarray]:
        if len(names) > MAX_JOINTS or len({*names, *self.names}) > MAX_JOINTS:
            raise InputError(f"more than {MAX_JOINTS} joints: publish those that matter on their own topic")
        own = tuple(sorted(set(names)))
        stream = next((s for s in self.streams if (s.source, s.names) == (source, own)), None)
        if stream is None:
            if len(self.streams) == MAX_STREAMS:
                self.streams.remove(min(self.streams, key=lambda s: s.clock.arrival))
                self._routes.clear()
                self._index()
            stream = JointStream(source, own)
            self.streams.append(stream)
        if len(self._routes) == _MAX_CACHED:
            self._routes.clear()
        route = self._routes[source, names] = stream, np.array([names.index(name) for name in own])
        return route

    def _index(self) -> None:
        self._offers = {}
        for stream in self.streams:
            for column in np.flatnonzero(stream.known):
                self._offers.setdefault(stream.names[column], []).append(stream)
        self.names = tuple(sorted(self._offers))
        self._shared = [name for name in self.names if len(self._offers[name]) > 1]
        self._disagree_since.clear()
        self._plans.clear()

    def _plan(self, names: tuple[str, ...]) -> _Plan:
        pairs: dict[JointStream, list[tuple[int, int]]] = {}
        for place, name in enumerate(names):
            for stream in self._offers.get(name, [])[:1]:
                pairs.setdefault(stream, []).append((stream.columns[name], place))
        if len(self._plans) == _MAX_CACHED:
            self._plans.clear()
        plan = self._plans[names] = [(s, np.array(p)[:, 0], np.array(p)[:, 1]) for s, p in pairs.items()]
        return plan


def _disagree(name: str, streams: list[JointStream]) -> bool:
    """Whether the ranges that the publishers gave lately lie apart. A mere delay leaves them touching."""
    recent = [stream.history.recent(0.5)[:, stream.columns[name]] for stream in streams]
    ranges = np.array([(values.min(), values.max()) for values in recent])
    return bool(ranges[:, 0].max() - ranges[:, 1].min() > LEAST_JUMP * unit_of(ranges))
