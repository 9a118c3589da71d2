"""Passes velocity commands on, scaled."""

import math
import time
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped, Vector3
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from dense_armor_ros.errors import InputError
from dense_armor_ros.nodes.subscription import resolved

_TYPES = {"geometry_msgs/msg/Twist": Twist, "geometry_msgs/msg/TwistStamped": TwistStamped}
_ZERO_SECONDS = 2.0  # zeros are repeated this long into a stop; then a joystick can have the topic
_FRESH_SECONDS = 0.5  # a younger command still drives the robot, so it is sent again when the scale falls


class VelocityGate:
    """Takes the type and the reliability of the input's publishers, which differ between distributions."""

    def __init__(self, node: Node, source: str, target: str) -> None:
        self._node, self._names = node, (source, target)
        self._source, self._target = resolved(node, source), resolved(node, target)
        if self._source == self._target:
            raise InputError(f"'cmd_vel_in' and 'cmd_vel_out' are both {self._source}: give each its own")
        self._form: tuple[Any, ReliabilityPolicy] | None = None
        self._subscription: Any = None
        self._publisher: Any = None
        self._scale, self._stopped_at = 0.0, -math.inf
        self._last: Any = None
        self._last_at = -math.inf

    def apply(self, scale: float) -> None:
        now, fell = time.monotonic(), scale < self._scale
        self._scale = scale
        if fell and not scale:
            self._stopped_at = now
        if self._last is None:
            return
        if (fell and now - self._last_at < _FRESH_SECONDS) or (
            not scale and now - self._stopped_at < _ZERO_SECONDS
        ):
            command = _scaled(self._last, scale)
            if isinstance(command, TwistStamped) and not scale:  # controllers drop a command that is old
                command.header.stamp = self._node.get_clock().now().to_msg()
            self._publisher.publish(command)

    def review(self) -> str:
        """Follow the input's publishers. Returns what keeps commands from passing, if anything."""
        offers = [i for i in self._node.get_publishers_info_by_topic(self._source) if i.topic_type in _TYPES]
        if not offers:
            return f"nobody publishes a Twist or TwistStamped on {self._source}"
        names = {info.topic_type for info in offers}
        if len(names) > 1:
            return f"{self._source} has both Twist and TwistStamped publishers"
        lossy = any(info.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for info in offers)
        name = names.pop()
        form = _TYPES[name], ReliabilityPolicy.BEST_EFFORT if lossy else ReliabilityPolicy.RELIABLE
        if form != self._form:
            self._open(*form)
        if not any(i.topic_type == name for i in self._node.get_subscriptions_info_by_topic(self._target)):
            return f"nobody reads a {form[0].__name__} on {self._target}"
        return ""

    def _open(self, kind: Any, reliability: ReliabilityPolicy) -> None:
        if self._form:
            self._node.destroy_subscription(self._subscription)
        if not self._form or self._form[0] is not kind:
            if self._form:
                self._node.destroy_publisher(self._publisher)
            self._publisher = self._node.create_publisher(kind, self._names[1], 10)
            self._last, self._last_at = kind(), -math.inf
        self._form = kind, reliability
        qos = QoSProfile(depth=1, reliability=reliability)
        self._subscription = self._node.create_subscription(kind, self._names[0], self._pass, qos)

    def _pass(self, command: Any) -> None:
        # What was asked for during a stop must not be sent after it.
        self._last, self._last_at = command, time.monotonic() if self._scale else -math.inf
        self._publisher.publish(_scaled(command, self._scale))


def _scaled(command: Any, scale: float) -> Any:
    if isinstance(command, TwistStamped):
        return TwistStamped(header=command.header, twist=_scaled(command.twist, scale))
    vectors = [(vector.x, vector.y, vector.z) for vector in (command.linear, command.angular)]
    if not scale or not math.isfinite(sum(map(sum, vectors))):
        return Twist()
    linear, angular = (Vector3(x=x * scale, y=y * scale, z=z * scale) for x, y, z in vectors)
    return Twist(linear=linear, angular=angular)
