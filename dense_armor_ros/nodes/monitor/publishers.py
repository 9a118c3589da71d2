"""The monitor's output topics."""

from collections.abc import Mapping

from rclpy.node import Node

from dense_armor_ros.messages.decoder import ImageSample
from dense_armor_ros.messages.outputs import Outputs
from dense_armor_ros.messages.topics import OUTPUT_TYPES
from dense_armor_ros.monitor.verdict import Verdict
from dense_armor_ros.nodes.publishers import TopicPublishers


class OutputPublishers:
    """Publishes verdicts, and builds only the messages that someone subscribes to."""

    def __init__(self, node: Node, overlay_side: int) -> None:
        self._outputs = Outputs(node.get_name(), overlay_side)
        self._latched = ""
        self._topics = TopicPublishers(node, OUTPUT_TYPES)
        self.close = self._topics.close

    def publish(self, verdict: Verdict, image: ImageSample | None, extra: Mapping[str, object]) -> None:
        wanted = self._topics.subscribed()
        if verdict.state != self._latched:
            self._latched = verdict.state
            wanted.add("alarm")
        for name, data in self._outputs.messages(verdict, image, wanted, extra):
            self._topics.publish(name, data)
