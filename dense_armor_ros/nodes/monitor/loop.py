"""The active monitor node's round: take what has arrived, have it judged, publish."""

import contextlib
import time
import traceback
from dataclasses import replace
from typing import TYPE_CHECKING

from nav_msgs.msg import Odometry
from rclpy.node import Node

from dense_armor_ros.errors import InputError
from dense_armor_ros.messages.decoder import ImageSample, MessageDecoder
from dense_armor_ros.messages.topics import ODOMETRY
from dense_armor_ros.monitor.inputs.synchronizer import OtherJoints
from dense_armor_ros.monitor.monitor import Monitor
from dense_armor_ros.monitor.training.normal_work import Topics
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
        self._monitor, self._decoder = monitor, MessageDecoder(monitor)
        self._log = StateLogger(node.get_logger())
        self._model_path = self._load_error = ""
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
            self._publishers = parts.enter_context(
                contextlib.closing(OutputPublishers(node, settings.overlay_size))
            )
            self._motion = [opened(topic) for topic in subscribe_to_joints(node, settings.joint_topics)]
            if settings.use_odom:
                self._motion.append(opened(subscribe_to_samples(node, Odometry, "odom")))
            self.image = opened(subscribe_to_images(node, settings.image_transport))
            self._health = parts.enter_context(contextlib.closing(Health(node, self.image, self._motion)))
            self.close = parts.pop_all().close
        self._log.begin(monitor, [source.topic for source in (self.image, *self._motion)])

    def heard_topics(self) -> Topics:
        heard = [topic for topic in self._motion if topic.received]
        joints = tuple(topic.topic for topic in heard if topic.type_name != ODOMETRY)
        odometry = "".join(topic.topic for topic in heard if topic.type_name == ODOMETRY)
        return Topics(self.image.topic, joints, odometry)

    def announce_no_model(self) -> None:
        """Say at once, and not only with the next image, that the last verdict no longer holds."""
        self._model_path = self._load_error = self._problem = ""
        if self._verdict and self._verdict.cause != "no_images":
            verdict = Verdict(self._verdict.stamp, "learning", dropped=self._verdict.dropped)
            self._announce(verdict, None, time.monotonic() + self._epoch)

    def poll(self, model_path: str, load_error: str) -> None:
        """`load_error` is why the monitor waits in vain for the model in `model_path`, if it does."""
        self._model_path, self._load_error = model_path, load_error
        now = time.monotonic()
        frames, skipped = take_frames(self.image, now)
        self._skipped += skipped
        for at, source, data in in_order(self._motion, frames):
            try:
                self._feed(source, data, at + self._epoch)
            except Exception as error:
                self._fail(error, None, at + self._epoch)
        silence = None if frames else self._monitor.silence(now + self._epoch)
        # After a pause in the lifecycle, the camera gets the usual time to be found again.
        if silence and now - self._started > self._monitor.settings.input_timeout:
            self._problem = ""
            self._announce(silence, None, now + self._epoch)
        self._log.warn(self._decoder.take_notes())
        if self._recorder:
            self._log.warn(self._recorder.take_notes())
        self._health.poll(self._verdict, self._monitor.settings.input_timeout, self._counts(), self._problem)

    def _feed(self, source: PolledSubscription, data: bytes, arrival: float) -> None:
        if source is not self.image:
            feed = self._decoder.odometry if source.type_name == ODOMETRY else self._decoder.joints
            feed(data, arrival, source.topic)
            if self._recorder:
                self._recorder.add_motion(source.type_name, data, arrival)
            return
        image = self._decoder.decode(data, self._compressed)
        if self._recorder:
            whole = self._compressed and isinstance(data, bytes)  # a video's frame is compressed anew
            self._recorder.add_image(image, data if whole else None, arrival)
        try:
            verdict = image.show_to(self._monitor, arrival)
        except Exception as error:
            self._fail(error, image, arrival)
        else:
            self._problem = "" if image.picture else "the images cannot be decoded; the log says why"
            if self._load_error:
                self._problem = self._load_error
                verdict = replace(verdict, state="blind", cause="check_unavailable")
            self._announce(verdict, image, arrival)

    def _fail(self, error: Exception, image: ImageSample | None, arrival: float) -> None:
        """Say that nothing could be judged, and why. A fault of ours must not end the watch either."""
        self._problem = str(error) if isinstance(error, InputError) else f"internal error: {error!r}"
        self._log.fail(self._problem, "" if isinstance(error, InputError) else traceback.format_exc())
        stamp = (image and image.header.stamp) or arrival
        cause = "no_joints" if isinstance(error, OtherJoints) else "no_images"
        self._announce(Verdict(stamp, "blind", cause=cause), image, arrival)

    def _announce(self, verdict: Verdict, image: ImageSample | None, arrival: float) -> None:
        self._verdict = verdict
        extra = {**self._counts(), "model": self._model_path}
        if self._problem:
            extra["problem"] = self._problem
        try:
            self._publishers.publish(verdict, image, extra)
        except Exception as error:  # the pictures go last, and one that fails does not change the verdict
            self._log.fail(f"internal error: {error!r}", traceback.format_exc())
        self._log.follow(verdict, self._monitor.fitting)
        if self._recorder:
            self._recorder.add_verdict(verdict, arrival)

    def _counts(self) -> dict[str, int]:
        dropped = self._verdict.dropped if self._verdict else 0
        return {"dropped": dropped, "skipped": self._skipped, "unusable": self._decoder.unusable}


def _recorder(settings: NodeSettings) -> "EventRecorder | None":
    if not settings.event_folder:
        return None
    from dense_armor_ros.events.recorder import EventRecorder  # needs rosbags

    return EventRecorder(settings.event_folder, int(settings.event_quota_mb * 1e6))
