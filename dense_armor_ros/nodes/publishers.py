"""A node's output topics, which take serialized messages."""

from collections.abc import Mapping

from rclpy.context import Context
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from dense_armor_ros.messages.topics import COMPRESSED_IMAGE, IMAGE
from dense_armor_ros.nodes.inputs import message_class

# All are reliable, which is what rviz asks for and which serves best-effort subscribers too.
_QOS = {
    IMAGE: QoSProfile(depth=2),
    COMPRESSED_IMAGE: QoSProfile(depth=5),
    "visualization_msgs/msg/MarkerArray": QoSProfile(depth=5),
    "std_msgs/msg/Bool": QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL),
}
_SMALL_MESSAGES = QoSProfile(depth=100)


class TopicPublishers:
    """One publisher under the node's name for each of `types`. A `Bool` is latched.

    Pictures leave through a hidden node with a DDS participant of its own. A picture overflows its
    sender's Fast DDS segment, and an alarm lost in there is sent again only up to 3 s later.
    """

    def __init__(self, node: Node, types: Mapping[str, str]) -> None:
        self._node = node
        self._context = Context()
        self._context.init(args=[], initialize_logging=False)  # without `args` it parses sys.argv again
        self._pictures = Node(
            f"_{node.get_name()}_pictures",
            namespace=node.get_namespace(),
            context=self._context,
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
        )
        self._publishers = {}
        for name, type_name in types.items():
            kind, qos = message_class(type_name), _QOS.get(type_name, _SMALL_MESSAGES)
            if type_name in (IMAGE, COMPRESSED_IMAGE):
                publisher = self._pictures.create_publisher(kind, node.resolve_topic_name(f"~/{name}"), qos)
            else:
                publisher = node.create_publisher(kind, f"~/{name}", qos)
            self._publishers[name] = publisher

    def subscribed(self) -> set[str]:
        """The names of the topics that someone reads."""
        return {name for name, publisher in self._publishers.items() if publisher.get_subscription_count()}

    def publish(self, name: str, data: bytes) -> None:
        self._publishers[name].publish(data)

    def close(self) -> None:
        """Withdraw the topics, and with them a latched alarm, which would go stale."""
        for publisher in self._publishers.values():
            self._node.destroy_publisher(publisher)  # passes over those of the other node
        self._pictures.destroy_node()
        self._context.try_shutdown()
