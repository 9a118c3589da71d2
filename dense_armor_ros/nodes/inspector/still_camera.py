"""Takes a new picture, with its pose, once the robot stands still."""

import math
import time
from typing import NamedTuple

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image, JointState

from dense_armor_ros.errors import InputError
from dense_armor_ros.messages import standard
from dense_armor_ros.nodes.inspector.settings import InspectorNodeSettings
from dense_armor_ros.nodes.subscription import PolledSubscription

_POLL_SECONDS = 0.01


class StillPicture(NamedTuple):
    header: standard.Header
    pixels: np.ndarray
    joints: dict[str, float]


class StillCamera:
    """Uses only what arrives after it is asked: an older picture may show the part before this one."""

    def __init__(self, node: Node, settings: InspectorNodeSettings) -> None:
        self._compressed = settings.image_transport == "compressed"
        topic = node.resolve_topic_name("image") + "/compressed" * self._compressed
        self._images = PolledSubscription(
            node, CompressedImage if self._compressed else Image, topic, depth=1
        )
        self._joints = [
            PolledSubscription(node, JointState, name, depth=50, lossy=True) for name in settings.joint_topics
        ]

    def drain(self) -> None:
        """Drop what has arrived. Called now and then, it also lets subscriptions follow publishers."""
        for subscription in (self._images, *self._joints):
            subscription.take()

    def capture(self, names: tuple[str, ...], play: float, settings: InspectorNodeSettings) -> StillPicture:
        """Wait until the named joints, or else all, have stayed within `play` for `settle_seconds`."""
        self.drain()
        asked = still_since = time.monotonic()
        joints: dict[str, float] = {}
        rest: dict[str, float] = {}
        obstacle = ""
        while time.monotonic() < asked + settings.settle_seconds + settings.input_timeout:
            time.sleep(_POLL_SECONDS)
            for name, position, arrival in self._positions():
                if not names or name in names:
                    joints[name] = position
                    if abs(position - rest.setdefault(name, position)) > play:
                        rest[name], still_since = position, max(arrival, still_since)
                        obstacle = f"{name} keeps moving. Call when the robot has stopped."
            for data, arrival in self._images.take():
                if arrival >= still_since + settings.settle_seconds and not self._lacking(
                    names, joints, asked
                ):
                    picture = standard.read_picture(data, self._compressed)
                    if picture.depth:
                        raise InputError(f"{self._images.topic} carries depth. Use a colour or grey topic.")
                    return StillPicture(standard.read_header(data), picture.pixels, joints)
        if (self._images.heard or -math.inf) < asked + settings.settle_seconds:
            raise InputError(f"no picture: {self._images.why_silent()}")
        raise InputError(self._lacking(names, joints, asked) or obstacle or "no picture arrived in time.")

    def _positions(self) -> list[tuple[str, float, float]]:
        samples = []
        for subscription in self._joints:
            for data, arrival in subscription.take():
                names, at = standard.read_joint_names(data)
                positions = standard.read_joint_values(data, at, len(names))[0]
                samples += [(*joint, arrival) for joint in zip(names, positions, strict=False)]
        return [sample for sample in samples if math.isfinite(sample[1])]

    def _lacking(self, names: tuple[str, ...], joints: dict[str, float], asked: float) -> str:
        """Why the pose is not known yet, if it is not."""
        absent = [name for name in names if name not in joints]
        if names and not absent:
            return ""
        for subscription in self._joints:
            if (subscription.heard or -math.inf) < asked:
                return f"no joints: {subscription.why_silent()}"
        if absent or (self._joints and not joints):
            return f"no position arrives for {', '.join(absent) or 'any joint'}. Check joint_topics."
        return ""
