"""How the nodes subscribe to cameras and joints, and keep up with them."""

from collections.abc import Iterable
from operator import itemgetter
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image, JointState

from dense_armor_ros.nodes.subscription import PolledSubscription, resolved

BEHIND_SECONDS = 0.15  # once a frame has waited this long, or the queue is full, only the newest is judged
_IMAGE_DEPTH = 6
_SAMPLE_DEPTH = 500  # half a second of a Franka

Arrived = tuple[float, PolledSubscription, bytes]  # steady time, topic, message


def subscribe_to_images(node: Node, transport: str) -> PolledSubscription:
    """The topic `image`, in the form that `image_transport` names."""
    if transport == "raw":
        return PolledSubscription(node, Image, "image", _IMAGE_DEPTH)
    topic = node.resolve_topic_name("image").removesuffix(f"/{transport}") + f"/{transport}"
    return PolledSubscription(node, CompressedImage, topic, _IMAGE_DEPTH)


def subscribe_to_samples(node: Node, message_type: Any, topic: str) -> PolledSubscription:
    """A fast stream of small messages."""
    return PolledSubscription(node, message_type, topic, _SAMPLE_DEPTH, lossy=True)


def subscribe_to_joints(node: Node, topics: Iterable[str]) -> list[PolledSubscription]:
    """Each topic once, however it is spelt."""
    distinct = {resolved(node, topic): topic for topic in topics}
    return [subscribe_to_samples(node, JointState, topic) for topic in distinct.values()]


def take_frames(images: PolledSubscription, now: float) -> tuple[list[Arrived], int]:
    """The waiting images that there is time for, and the number left out."""
    frames = images.take()
    behind = frames and (len(frames) >= images.depth or now - frames[0][1] > BEHIND_SECONDS)
    skipped = len(frames) - 1 if behind else 0
    return [(at, images, data) for data, at in frames[skipped:]], skipped


def in_order(others: Iterable[PolledSubscription], frames: list[Arrived]) -> list[Arrived]:
    """The messages that wait on the other topics, and the frames, in order of arrival."""
    arrived = [(at, topic, data) for topic in others for data, at in topic.take()]
    return sorted(arrived + frames, key=itemgetter(0))
