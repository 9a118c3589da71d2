"""The monitor's output topics."""

from collections.abc import Mapping

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.context import Context
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Bool, Float32
from visualization_msgs.msg import MarkerArray

from dense_armor_ros.messages.decoder import ImageSample
from dense_armor_ros.messages.outputs import Outputs
from dense_armor_ros.monitor.verdict import Verdict

# All are reliable, which is what rviz asks for and which serves best-effort subscribers too.
_TOPICS = {
    "score": (Float32, QoSProfile(depth=100)),
    "alarm": (Bool, QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)),
    "report": (DiagnosticArray, QoSProfile(depth=100)),
    "mask": (Image, QoSProfile(depth=5)),
    "motion_mask": (Image, QoSProfile(depth=5)),
    "tracks": (MarkerArray, QoSProfile(depth=5)),
    "overlay": (Image, QoSProfile(depth=2)),
    "overlay/compressed": (CompressedImage, QoSProfile(depth=5)),
}


class OutputPublishers:
    """Publishes verdicts, and builds only the messages that someone subscribes to.

    Pictures leave through a hidden node with a DDS participant of its own. A picture overflows its
    sender's Fast DDS segment, and an alarm lost in there is sent again only up to 3 s later.
    """

    def __init__(self, node: Node) -> None:
        self._node = node
        self._outputs = Outputs(node.get_name())
        self._latched = ""
        self._context = Context()
        self._context.init(initialize_logging=False)
        self._pictures = Node(
            f"_{node.get_name()}_pictures",
            namespace=node.get_namespace(),
            context=self._context,
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._publishers = {}
        for name, (kind, qos) in _TOPICS.items():
            if kind in (Image, CompressedImage):
                publisher = self._pictures.create_publisher(kind, node.resolve_topic_name(f"~/{name}"), qos)
            else:
                publisher = node.create_publisher(kind, f"~/{name}", qos)
            self._publishers[name] = publisher

    def publish(self, verdict: Verdict, shot: ImageSample | None, extra: Mapping[str, object]) -> None:
        wanted = {name for name, publisher in self._publishers.items() if publisher.get_subscription_count()}
        if verdict.state != self._latched:
            self._latched = verdict.state
            wanted.add("alarm")
        for name, data in self._outputs.messages(verdict, shot, wanted, extra):
            self._publishers[name].publish(data)

    def close(self) -> None:
        """Withdraw the topics, and with them the latched alarm, which would go stale."""
        for publisher in self._publishers.values():
            self._node.destroy_publisher(publisher)  # passes over those of the other node
        self._pictures.destroy_node()
        self._context.try_shutdown()
