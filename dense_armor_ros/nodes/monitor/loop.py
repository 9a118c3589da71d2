"""The active monitor node's round: take what has arrived, have it judged, publish."""

import contextlib
import time
import traceback
from typing import TYPE_CHECKING

from nav_msgs.msg import Odometry
from rclpy.node import Node

from dense_armor_ros.errors import InputError
from dense_armor_ros.messages.decoder import ImageSample, MessageDecoder
from dense_armor_ros.messages.topics import ODOMETRY
from dense_armor_ros.monitor.inputs.synchronizer import OtherJoints
from dense_armor_ros.monitor.monitor import Monitor
from dense_armor_ros.monitor.verdict import Verdict
from dense_armor_ros.nodes.health import Health
from dense_armor_ros.nodes.inputs import (
    in_order,
    subscribe_to_images,
    subscribe_to_joints,
    subscribe_to_samples,
    take_frames,
)
from dense_armor_ros.nodes.monitor.publishers import OutputPublishers
from dense_armor_ros.nodes.monitor.state_logger import StateLogger
from dense_armor_ros.nodes.settings import NodeSettings
from dense_armor_ros.nodes.subscription import PolledSubscription

if TYPE_CHECKING:
    from dense_armor_ros.events.recorder import EventRecorder


class MonitorLoop:
    """The node's topics, and the path between them. No message raises an error here."""

    def __init__(self, node: Node, monitor: Monitor, settings: NodeSettings) -> None:
        self._monitor, self._intake, self._narrator = (
            monitor,
            MessageDecoder(monitor),
            StateLogger(node.get_logger()),
        )
        self._compressed = settings.image_transport != "raw"
        # Arrivals run on the steady clock, but read like dates: they stand in for stamps that are zero.
        self._epoch = time.time() - time.monotonic()
        self._verdict: Verdict | None = None
        self._started = time.monotonic()
        self._skipped = 0
        self._problem = ""
        with contextlib.ExitStack() as parts:

            def opened(topic: PolledSubscription) -> PolledSubscription:
                return parts.enter_context(contextlib.closing(topic))

            self._recorder = _recorder(settings)
            if self._recorder:
                parts.callback(self._recorder.close)
            # Outputs first: a player starts as soon as it sees the image subscription.
            self._outlets = parts.enter_context(contextlib.closing(OutputPublishers(node)))
            self._motion = [opened(topic) for topic in subscribe_to_joints(node, settings.joint_topics)]
            if settings.use_odom:
                self._motion.append(opened(subscribe_to_samples(node, Odometry, "odom")))
            self.image = opened(subscribe_to_images(node, settings.image_transport))
            self._health = parts.enter_context(contextlib.closing(Health(node, self.image, self._motion)))
            self.close = parts.pop_all().close
        self._narrator.begin(monitor, [inlet.topic for inlet in (self.image, *self._motion)])

    def poll(self) -> None:
        now = time.monotonic()
        frames, skipped = take_frames(self.image, now)
        self._skipped += skipped
        for at, inlet, data in in_order(self._motion, frames):
            try:
                self._feed(inlet, data, at + self._epoch)
            except Exception as error:
                self._fail(error, None, at + self._epoch)
        silence = None if frames else self._monitor.silence(now + self._epoch)
        # After a pause in the lifecycle, the camera gets the usual time to be found again.
        if silence and now - self._started > self._monitor.settings.input_timeout:
            self._problem = ""
            self._announce(silence, None, now + self._epoch)
        self._narrator.warn(self._intake.take_notes())
        if self._recorder:
            self._narrator.warn(self._recorder.take_notes())
        self._health.poll(self._verdict, self._monitor.settings.input_timeout, self._counts(), self._problem)

    def _feed(self, inlet: PolledSubscription, data: bytes, arrival: float) -> None:
        if inlet is not self.image:
            feed = self._intake.odometry if inlet.type_name == ODOMETRY else self._intake.joints
            feed(data, arrival, inlet.topic)
            if self._recorder:
                self._recorder.add_motion(inlet.type_name, data, arrival)
            return
        shot = self._intake.decode(data, self._compressed)
        if self._recorder:
            self._recorder.add_image(shot, data if self._compressed else None, arrival)
        try:
            verdict = shot.show_to(self._monitor, arrival)
        except Exception as error:
            self._fail(error, shot, arrival)
        else:
            self._problem = "" if shot.picture else "the images cannot be decoded; the log says why"
            self._announce(verdict, shot, arrival)

    def _fail(self, error: Exception, shot: ImageSample | None, arrival: float) -> None:
        """Say that nothing could be judged, and why. A fault of ours must not end the watch either."""
        self._problem = str(error) if isinstance(error, InputError) else f"internal error: {error!r}"
        self._narrator.fail(self._problem, "" if isinstance(error, InputError) else traceback.format_exc())
        stamp = (shot and shot.header.stamp) or arrival
        cause = "no_joints" if isinstance(error, OtherJoints) else "no_images"
        self._announce(Verdict(stamp, "blind", cause=cause), shot, arrival)

    def _announce(self, verdict: Verdict, shot: ImageSample | None, arrival: float) -> None:
        self._verdict = verdict
        extra = {**self._counts(), "problem": self._problem} if self._problem else self._counts()
        try:
            self._outlets.publish(verdict, shot, extra)
        except Exception as error:  # the pictures go last, and one that fails does not change the verdict
            self._narrator.fail(f"internal error: {error!r}", traceback.format_exc())
        self._narrator.follow(verdict)
        if self._recorder:
            self._recorder.add_verdict(verdict, arrival)

    def _counts(self) -> dict[str, int]:
        dropped = self._verdict.dropped if self._verdict else 0
        return {"dropped": dropped, "skipped": self._skipped, "unusable": self._intake.unusable}


def _recorder(settings: NodeSettings) -> "EventRecorder | None":
    if not settings.event_folder:
        return None
    from dense_armor_ros.events.recorder import EventRecorder  # needs rosbags

    return EventRecorder(settings.event_folder, int(settings.event_quota_mb * 1e6))
