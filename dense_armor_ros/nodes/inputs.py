"""How the nodes subscribe to cameras and joints, and keep up with them."""

import importlib
from collections.abc import Iterable
from operator import itemgetter
from typing import Any

from rclpy.node import Node
from sensor_msgs.msg import JointState

from dense_armor_ros.errors import InputError
from dense_armor_ros.messages.topics import IMAGE, TRANSPORTS, VIDEO_TYPES
from dense_armor_ros.messages.video import VideoDecoder
from dense_armor_ros.nodes.subscription import PolledSubscription, resolved

BEHIND_SECONDS = 0.15  # once a frame has waited this long, or six wait, only the newest is judged
_IMAGE_DEPTH = 6
_PACKET_DEPTH = 60  # a lost one costs every frame up to the next keyframe
_SAMPLE_DEPTH = 500  # half a second of a Franka

Arrived = tuple[float, PolledSubscription, bytes]  # steady time, topic, message


class ImageSubscription(PolledSubscription):
    """Hands on a video's frames in place of its packets, none of which may be left out."""

    def __init__(self, node: Node, type_name: str, topic: str) -> None:
        self._video = VideoDecoder(type_name)
        depth = _PACKET_DEPTH if type_name in VIDEO_TYPES else _IMAGE_DEPTH
        super().__init__(node, message_class(type_name), topic, depth)

    def take(self) -> list[tuple[Any, float]]:
        return [(frame, at) for data, at in super().take() for frame in self._video.frames(data)]


def message_class(type_name: str) -> Any:
    package, _, name = type_name.split("/")
    try:
        return getattr(importlib.import_module(f"{package}.msg"), name)
    except ImportError:
        apt_name = f"ros-$ROS_DISTRO-{package.replace('_', '-')}"
        raise InputError(
            f"a topic of this node needs {package}. Install it: apt install {apt_name}"
        ) from None


def subscribe_to_images(node: Node, transport: str) -> PolledSubscription:
    """The topic `image`, in the form that `image_transport` names."""
    if transport == "raw":
        return ImageSubscription(node, IMAGE, "image")
    topic = node.resolve_topic_name("image").removesuffix(f"/{transport}") + f"/{transport}"
    return ImageSubscription(node, TRANSPORTS[transport], topic)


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
    # Large images have a short queue, which two that DDS delivers together already fill.
    behind = frames and (len(frames) >= _IMAGE_DEPTH or now - frames[0][1] > BEHIND_SECONDS)
    skipped = len(frames) - 1 if behind else 0
    return [(at, images, data) for data, at in frames[skipped:]], skipped


def in_order(others: Iterable[PolledSubscription], frames: list[Arrived]) -> list[Arrived]:
    """The messages that wait on the other topics, and the frames, in order of arrival."""
    arrived = [(at, topic, data) for topic in others for data, at in topic.take()]
    return sorted(arrived + frames, key=itemgetter(0))
