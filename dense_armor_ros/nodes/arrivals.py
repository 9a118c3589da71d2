"""When each message of a batch arrived, under any middleware. Importing this needs no ROS."""

from collections import deque
from collections.abc import Mapping, Sequence

_BATCHES = 100  # over which a publisher's clock is compared with ours


class ArrivalEstimator:
    """Turns rmw's message infos into times on the steady clock, for one subscription.

    Fast DDS and Zenoh note when a message arrives. Cyclone DDS gives the time of the take, or on Humble
    zero. Then the time of sending serves, shifted by the shortest recent way from sending to taking, since
    the publisher may be on a machine with another clock.
    """

    def __init__(self, now: float) -> None:
        self._earliest = now  # no message that is still to be taken came before this
        self._offsets: deque[float] = deque(maxlen=_BATCHES)

    def estimate(
        self, infos: Sequence[Mapping[str, int]], began: float, wall_ns: int, now: float, emptied: bool
    ) -> list[float]:
        """For a take that lasted from `began`, which is `wall_ns` on the system clock, until `now`."""
        if not infos or 0 < infos[0]["received_timestamp"] < wall_ns:
            key, offset = "received_timestamp", began - wall_ns * 1e-9
        elif infos[-1]["source_timestamp"]:
            self._offsets.append(now - infos[-1]["source_timestamp"] * 1e-9)
            key, offset = "source_timestamp", min(self._offsets)
        else:
            key, offset = "source_timestamp", now
        arrivals, latest = [], self._earliest
        for info in infos:
            # System clocks may step, so their times are trusted only within what the steady one allows.
            if (arrival := info[key] * 1e-9 + offset) > latest:
                latest = arrival if arrival < now else now
            arrivals.append(latest)
        self._earliest = now if emptied else latest
        return arrivals
