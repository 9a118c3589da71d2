"""What a way of acting on the robot is."""

from abc import ABC, abstractmethod

from dense_armor_ros.nodes.subscription import PolledSubscription


class Actuator(ABC):
    """Makes one of the robot's nodes obey the guard. None of its methods blocks."""

    source: PolledSubscription | None = None  # whose messages call for `poll`

    @abstractmethod
    def apply(self, scale: float) -> None:
        """Act on the share of full speed, 0 during a stop. It comes steadily, and when it changes."""

    def poll(self) -> None:  # noqa: B027
        """Deal with what has arrived on `source`."""

    @abstractmethod
    def review(self) -> str:
        """Look for the peer. Returns what would keep it from obeying, if anything."""
