"""The player node: publishes a recording or a camera on the topics that the monitor reads."""

import time

import rclpy
from nav_msgs.msg import Odometry
from rclpy.duration import Duration
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage, Image, JointState

from dense_armor_ros.errors import InputError
from dense_armor_ros.messages.topics import COMPRESSED_IMAGE, IMAGE, JOINT_STATE, ODOMETRY, TopicChoice
from dense_armor_ros.nodes.declared import Declared
from dense_armor_ros.nodes.settings import PlayerSettings
from dense_armor_ros.nodes.spinner import LONGEST_WAIT
from dense_armor_ros.recordings.playback import Playback, Played, as_type

_SETTLE_SECONDS = 0.5  # from the first subscriber until its other subscriptions have matched too
_LATE_SECONDS = 0.05  # further behind than this, the clock slips rather than bursting to catch up
_LOOP_GAP = 0.03  # seconds between one pass's last message and the next one's first


class PlayerNode(Node):
    """Plays once someone listens, and ends the process at the end of the recording."""

    wakers = ()

    def __init__(self, source: str) -> None:
        super().__init__("player")
        self._declared = Declared(self, PlayerSettings)
        settings = self._declared[PlayerSettings]
        choice = TopicChoice(
            settings.image_topic,
            settings.joint_topics,
            settings.odom_topic,
            joint_csv=settings.joint_csv,
            episodes=settings.episodes,
        )
        self._playback = Playback(source, choice, settings.fps, lambda note: self.get_logger().warning(note))
        self._messages = self._playback.messages()
        self._next: Played | None = next(self._messages, None)
        if self._next is None:
            raise InputError(f"{source} holds no readable messages. Check that it was copied whole.")
        image = self.resolve_topic_name("image")
        self._motion = {
            JOINT_STATE: self.create_publisher(JointState, "joint_states", 500),
            ODOMETRY: self.create_publisher(Odometry, "odom", 500),
        }
        self._images = [
            (IMAGE, self.create_publisher(Image, "image", 10)),
            (COMPRESSED_IMAGE, self.create_publisher(CompressedImage, f"{image}/compressed", 10)),
        ]
        self._waiting = not self._playback.live and settings.wait_seconds > 0
        self._due = time.monotonic() + settings.wait_seconds * self._waiting
        if self._waiting:
            self.get_logger().info(f"waiting up to {settings.wait_seconds:g} s for a subscriber to {image}")

    def poll(self) -> float:
        now = time.monotonic()
        if self._waiting and any(publisher.get_subscription_count() for _, publisher in self._images):
            self._waiting, self._due = False, min(self._due, now + _SETTLE_SECONDS)
        self._due = max(self._due, now - _LATE_SECONDS)
        while self._next and self._due <= now and time.monotonic() < now + LONGEST_WAIT:
            self._waiting = False
            self._publish(self._next)
            self._advance(self._next)
        if self._next is None:
            self._finish()
        return self._due - time.monotonic()

    def destroy_node(self) -> None:
        if hasattr(self, "_messages"):  # Kilted destroys even a node that failed to start
            self._messages.close()
        super().destroy_node()

    def _advance(self, played: Played) -> None:
        settings = self._declared[PlayerSettings]
        self._next = next(self._messages, None)
        gap = max(self._next.t - played.t, 0.0) if self._next else _LOOP_GAP
        if self._next is None and settings.loop:
            self._messages = self._playback.messages()
            self._next = next(self._messages, None)
        if not self._playback.live:
            self._due += gap / settings.rate

    def _publish(self, message: Played) -> None:
        if message.type in self._motion:
            self._motion[message.type].publish(message.data)
            return
        for kind, publisher in self._images:
            if publisher.get_subscription_count():
                try:
                    publisher.publish(as_type(message, kind))
                except InputError as error:
                    self.get_logger().warning(f"skipping an image: {error}", throttle_duration_sec=10.0)

    def _finish(self) -> None:
        for _, publisher in self._images:
            publisher.wait_for_all_acked(Duration(seconds=5))
        self.get_logger().info("the stream has stopped" if self._playback.live else "the recording has ended")
        rclpy.try_shutdown()
