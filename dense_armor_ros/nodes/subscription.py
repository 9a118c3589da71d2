"""A subscription that matches its publishers' reliability, is read in batches, and explains silence."""

import difflib
import math
import time
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.validate_topic_name import validate_topic_name

from dense_armor_ros.nodes.arrivals import ArrivalEstimator

_FOLLOW_PERIOD = 0.2  # seconds between looks at the publishers
_QUEUE_BYTES = 12_000_000


def resolved(node: Node, topic: str) -> str:
    """The topic's full name after remapping. A bad name's error names it, which rcl's does not."""
    validate_topic_name(topic)
    return node.resolve_topic_name(topic)


class _NeverExecuted(ReentrantCallbackGroup):
    """Hides a subscription from the executor, which would take its messages one by one."""

    def can_execute(self, entity: Any) -> bool:
        return False


class PolledSubscription:
    """Holds the newest `depth` messages of a topic, or fewer large ones, until `take` is called.

    A reliable subscription gets nothing from a best-effort publisher, and a best-effort one loses most
    large images, so neither serves as a fixed choice. Only a stream of small samples should be `lossy`,
    always best effort: read reliably, one lost sample holds back all later ones until it is sent again.
    """

    def __init__(
        self, node: Node, message_type: Any, topic: str, depth: int, *, raw: bool = True, lossy: bool = False
    ) -> None:
        self._node, self._type, self._name, self.depth, self._raw = node, message_type, topic, depth, raw
        self._group = _NeverExecuted()
        self._follow_due = time.monotonic()
        self._arrivals = ArrivalEstimator(self._follow_due)
        self.topic = resolved(node, topic)
        self.type_name = f"{message_type.__module__.split('.')[0]}/msg/{message_type.__name__}"
        self.received = 0
        self.heard: float | None = None  # steady time of the last message
        if lossy:
            self._follow_due = math.inf
        fitting = ReliabilityPolicy.BEST_EFFORT if lossy else self._fitting_reliability()
        self._subscribe(fitting or ReliabilityPolicy.RELIABLE)

    def take(self) -> list[tuple[Any, float]]:
        """The waiting messages, oldest first, each with its arrival on `time.monotonic`'s clock.

        Messages are serialised `bytes` if `raw`. Call this at least a few times a second.
        """
        handle, depth = self.subscription.handle, self.depth
        messages, infos = list[Any](), []
        began, wall_ns = time.monotonic(), time.time_ns()
        with handle:
            while len(messages) < depth and (item := handle.take_message(self._type, self._raw)):
                messages.append(item[0])
                infos.append(item[1])
                if self._raw and len(item[0]) * depth > _QUEUE_BYTES:
                    depth = max(_QUEUE_BYTES // len(item[0]), min(depth, 2))
        now = time.monotonic()
        arrivals = self._arrivals.estimate(infos, began, wall_ns, now, emptied=len(messages) < depth)
        if messages:
            self.received += len(messages)
            self.heard = arrivals[-1]
        if depth < self.depth:
            # A queue of large images takes memory, and emptying it takes the time needed to catch up.
            self.depth = depth
            self.close()
            self._subscribe(self.reliability)
        if now >= self._follow_due:
            self._follow_due = now + _FOLLOW_PERIOD
            self._follow()
        return list(zip(messages, arrivals, strict=True))

    def publishers(self) -> list[Any]:
        """The topic's publishers of the right type."""
        everyone = self._node.get_publishers_info_by_topic(self.topic)
        return [info for info in everyone if info.topic_type == self.type_name]

    def why_silent(self) -> str:
        """One line on why nothing arrives: no such topic, another type, or a publisher that is not heard."""
        everyone = self._node.get_publishers_info_by_topic(self.topic)
        if not everyone:
            return f"no such topic: nobody publishes {self.topic}. {self._near_topics()}"
        fitting = self.publishers()
        if not fitting:
            return f"another type: {self.topic} carries {everyone[0].topic_type}, not {self.type_name}."
        if self._fitting_reliability() == ReliabilityPolicy.BEST_EFFORT:
            return (
                f"{self.topic} has a publisher with best-effort QoS, but nothing arrives. It has stopped, "
                "or its messages are too large for best effort: make it reliable."
            )
        return f"{self.topic} has a publisher ({fitting[0].node_name}) whose QoS fits, but nothing arrives."

    def close(self) -> None:
        self._node.destroy_subscription(self.subscription)

    def _near_topics(self) -> str:
        published = {
            name: types
            for name, types in self._node.get_topic_names_and_types()
            if self._node.count_publishers(name) and not self._is_own(name)
        }
        alike = [name for name, types in published.items() if self.type_name in types]
        near = difflib.get_close_matches(self.topic, alike, n=5, cutoff=0.0)
        near += [name for name in difflib.get_close_matches(self.topic, published) if name not in near]
        if not near:
            return "Nothing like it is published; is the driver running, with this ROS_DOMAIN_ID?"
        return "Near ones: " + ", ".join(f"{name} ({published[name][0]})" for name in near)

    def _is_own(self, topic: str) -> bool:
        return topic.startswith(f"{self._node.get_fully_qualified_name()}/")

    def _fitting_reliability(self) -> ReliabilityPolicy | None:
        offered = {info.qos_profile.reliability for info in self.publishers()}
        if not offered:
            return None
        best_effort = ReliabilityPolicy.BEST_EFFORT
        return best_effort if best_effort in offered else ReliabilityPolicy.RELIABLE

    def _follow(self) -> None:
        fitting = self._fitting_reliability()
        if fitting not in (None, self.reliability):
            self.close()
            self._subscribe(fitting)

    def _subscribe(self, reliability: ReliabilityPolicy) -> None:
        self.reliability = reliability
        self.subscription = self._node.create_subscription(
            self._type,
            self._name,
            lambda message: None,
            QoSProfile(depth=self.depth, reliability=reliability),
            callback_group=self._group,
            raw=self._raw,
        )
