"""Passes velocity commands on, scaled."""

import math
import time
from typing import Any

from geometry_msgs.msg import Twist, TwistStamped, Vector3
from rclpy.node import Node

from dense_armor_ros.errors import InputError
from dense_armor_ros.messages.standard import Header
from dense_armor_ros.nodes.guard.actuator import Actuator
from dense_armor_ros.nodes.subscription import PolledSubscription, resolved

_TYPES = {"geometry_msgs/msg/Twist": Twist, "geometry_msgs/msg/TwistStamped": TwistStamped}
_ZERO_SECONDS = 2.0  # zeros are repeated this long into a stop; then a joystick can have the topic
_FRESH_SECONDS = 0.5  # a younger command still drives the robot, so it is sent again when the scale falls


class VelocityGate(Actuator):
    """Takes the type of the input's publishers, which differs between robots and distributions."""

    def __init__(self, node: Node, source: str, target: str) -> None:
        self._node, self._source_name, self._target_name = node, source, target
        self._input, self._output = resolved(node, source), resolved(node, target)
        if self._input == self._output:
            raise InputError(f"'cmd_vel_in' and 'cmd_vel_out' are both {self._input}: give each its own")
        self._publisher: Any = None
        self._scale, self._stopped_at = 0.0, -math.inf
        self._last: Any = None
        self._last_at, self._last_passed = 0.0, False

    def apply(self, scale: float) -> None:
        now, fell = time.monotonic(), scale < self._scale
        self._scale = scale
        if fell and not scale:
            self._stopped_at = now
        if self._last is None:
            return
        if not scale and now - self._stopped_at < _ZERO_SECONDS:
            self._last_passed = False
            self._publisher.publish(self._zero(now))
        elif fell and self._last_passed and now - self._last_at < _FRESH_SECONDS:
            self._publisher.publish(_scaled(self._last, scale))

    def poll(self) -> None:
        for command, arrival in self.source.take() if self.source else ():
            self._last, self._last_at, self._last_passed = command, arrival, self._scale > 0
            self._publisher.publish(_scaled(command, self._scale))

    def review(self) -> str:
        offered = {i.topic_type for i in self._node.get_publishers_info_by_topic(self._input)} & set(_TYPES)
        if not offered:
            return f"nobody publishes a Twist or TwistStamped on {self._input}"
        if len(offered) > 1:
            return f"{self._input} has both Twist and TwistStamped publishers"
        name = offered.pop()
        if not self.source or self.source.type_name != name:
            self._open(_TYPES[name])
        if not any(i.topic_type == name for i in self._node.get_subscriptions_info_by_topic(self._output)):
            return f"nobody reads a {_TYPES[name].__name__} on {self._output}"
        return ""

    def _open(self, kind: Any) -> None:
        if self.source:
            self.source.close()
            self._node.destroy_publisher(self._publisher)
        self._publisher = self._node.create_publisher(kind, self._target_name, 10)
        self.source = PolledSubscription(self._node, kind, self._source_name, 1, raw=False)
        self._last = None

    def _zero(self, now: float) -> Any:
        """Controllers drop a command that is old, so the last one's stamp is carried on to now."""
        zero = type(self._last)()
        if isinstance(zero, TwistStamped):
            last = self._last.header
            zero.header.frame_id = last.frame_id
            if seconds := last.stamp.sec + last.stamp.nanosec * 1e-9:
                zero.header.stamp.sec, zero.header.stamp.nanosec, _ = Header.at(seconds + now - self._last_at)
        return zero


def _scaled(command: Any, scale: float) -> Any:
    if isinstance(command, TwistStamped):
        return TwistStamped(header=command.header, twist=_scaled(command.twist, scale))
    vectors = [(vector.x, vector.y, vector.z) for vector in (command.linear, command.angular)]
    if not scale or not math.isfinite(sum(map(sum, vectors))):
        return Twist()
    linear, angular = (Vector3(x=x * scale, y=y * scale, z=z * scale) for x, y, z in vectors)
    return Twist(linear=linear, angular=angular)
