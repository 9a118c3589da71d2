"""Tells of the inputs' health, on /diagnostics and in the log."""

import time
from collections.abc import Mapping, Sequence

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from dense_armor_ros.messages.topics import ODOMETRY
from dense_armor_ros.monitor.verdict import Verdict
from dense_armor_ros.nodes.subscription import PolledSubscription

_PERIOD = 1.0
_DISCOVERY_SECONDS = 2.5  # until then, a publisher may exist that DDS has not found
_GRIPPERS = ("franka_gripper", "fr3_gripper", "panda_gripper")  # one device, by franka_ros2's version


class Health:
    """One status for the camera and one for each joint or odometry topic, once a second."""

    def __init__(self, node: Node, image: PolledSubscription, motion: Sequence[PolledSubscription]) -> None:
        self._node, self._image, self._motion = node, image, motion
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._started = self._reported = time.monotonic()
        self._counts = dict.fromkeys([image, *motion], 0)
        self._said: dict[PolledSubscription, str] = {}

    def poll(
        self, verdict: Verdict | None, timeout: float, counts: Mapping[str, object], problem: str
    ) -> None:
        """`problem` is why the images that arrive cannot be judged, if they cannot."""
        now = time.monotonic()
        if now - self._reported < _PERIOD:
            return
        array = DiagnosticArray()
        array.header.stamp = self._node.get_clock().now().to_msg()
        for source in self._counts:
            values = {
                "rate": f"{(source.received - self._counts[source]) / (now - self._reported):.1f}",
                "received": source.received,
                "reliability": source.reliability.name.lower(),
            }
            level, words = DiagnosticStatus.OK, "receiving"
            if source.heard is None or self._reported - source.heard > max(timeout - _PERIOD, 0.0):
                level = self._level_of_silence(source, verdict)
                words = "silent, and not needed" if level == DiagnosticStatus.OK else source.why_silent()
            elif source is self._image and problem:
                level, words = DiagnosticStatus.ERROR, problem
            if source is self._image:
                values.update(counts)
            if now - self._started > _DISCOVERY_SECONDS and words != problem:
                self._log(source, "" if level == DiagnosticStatus.OK else words)
            self._counts[source] = source.received
            name = f"{self._node.get_name()}: {source.topic}"
            pairs = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
            array.status.append(
                DiagnosticStatus(
                    level=level, name=name, message=words, hardware_id=source.topic, values=pairs
                )
            )
        self._reported = now
        self._publisher.publish(array)

    def close(self) -> None:
        self._node.destroy_publisher(self._publisher)

    def _level_of_silence(self, source: PolledSubscription, verdict: Verdict | None) -> bytes:
        if not source.heard and _other_names(source.topic) & {s.topic for s in self._motion if s.heard}:
            return DiagnosticStatus.OK
        if source is self._image or (verdict and verdict.cause == "no_joints"):
            return DiagnosticStatus.ERROR
        # Joints are optional, but learning without them is more often a wrong topic name than a choice.
        odometry = any(other.heard for other in self._motion if other.type_name == ODOMETRY)
        missed = verdict and verdict.state == "learning" and source.type_name != ODOMETRY and not odometry
        return DiagnosticStatus.WARN if source.heard or missed else DiagnosticStatus.OK

    def _log(self, source: PolledSubscription, trouble: str) -> None:
        if trouble == self._said.get(source, ""):
            return
        self._said[source] = trouble
        if trouble:
            self._node.get_logger().warning(trouble)
        elif source.received > self._counts[source]:
            self._node.get_logger().info(f"{source.topic} arrives")


def _other_names(topic: str) -> set[str]:
    """The topics on which the same joints may come instead."""
    return {topic.replace(f"/{own}/", f"/{other}/") for own in _GRIPPERS for other in _GRIPPERS} - {topic}
