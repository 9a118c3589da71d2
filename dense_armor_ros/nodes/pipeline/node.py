"""The pipeline node: it runs the steps of a pipeline file on live topics."""

import dataclasses
import time

from nav_msgs.msg import Odometry
from rclpy.node import Node

from dense_armor_ros.errors import InputError
from dense_armor_ros.messages.pipeline import PipelineInputs, PipelineOutputs
from dense_armor_ros.messages.points import POINT_TYPES
from dense_armor_ros.messages.standard import Header
from dense_armor_ros.nodes import inputs
from dense_armor_ros.nodes.declared import Declared
from dense_armor_ros.nodes.model_files import ModelFiles
from dense_armor_ros.nodes.pipeline.settings import PipelineNodeSettings
from dense_armor_ros.nodes.publishers import TopicPublishers
from dense_armor_ros.nodes.spinner import LONGEST_WAIT
from dense_armor_ros.nodes.subscription import PolledSubscription
from dense_armor_ros.nodes.triggers import offer_trigger
from dense_armor_ros.pipelines.description import read_description
from dense_armor_ros.pipelines.examples import find_pipeline
from dense_armor_ros.pipelines.runner import PipelineRunner, Result

_JOINT_WAIT = 0.02  # seconds; joints are taken in batches, as waking for each of a thousand costs far more
_POINT_DEPTH = 30
_LOG_PERIOD = 1.0  # seconds between lines on the state


class PipelineNode(Node):
    def __init__(self) -> None:
        self._topics: TopicPublishers | None = None  # first: Kilted destroys even a node that failed to start
        super().__init__("pipeline")
        self._settings = settings = Declared(self, PipelineNodeSettings)[PipelineNodeSettings]
        description = read_description(find_pipeline(settings.pipeline))
        if settings.learn_seconds:
            description = dataclasses.replace(description, learn_seconds=settings.learn_seconds)
        self._files = ModelFiles(settings.model, settings.save_path)
        self._files.reading(model := self._files.first())
        self._runner = PipelineRunner(description, model or None, settings.input_timeout)
        if model:
            self.get_logger().info(f"starting frozen, from {model}")
        self._inputs = PipelineInputs(self._runner)
        self._outputs = PipelineOutputs(description, self.get_name())
        # Outputs first: a player starts as soon as it sees the image subscription.
        self._topics = TopicPublishers(self, self._outputs.types)
        self._streams = {
            stream: self._subscribe(stream) for stream in sorted(description.streams, reverse=True)
        }
        self._others = [
            topic for stream, topics in self._streams.items() if stream != "image" for topic in topics
        ]
        self.wakers = [topics[0] for stream, topics in self._streams.items() if stream != "joints"]
        self._wait = (
            _JOINT_WAIT if any(wire.stream == "joints" for wire in description.publish) else LONGEST_WAIT
        )
        # Arrivals run on the steady clock, but read like dates: they stand in for stamps that are zero.
        self._epoch = time.time() - time.monotonic()
        self._latched: bool | None = None
        self._logged, self._logged_at, self._checked_at = ("", ""), 0.0, 0.0
        for name, action in (("freeze", self._freeze), ("save", self._save), ("relearn", self._relearn)):
            offer_trigger(self, name, action)
        read = ", ".join(topic.topic for topics in self._streams.values() for topic in topics)
        published = ", ".join(self.resolve_topic_name(f"~/{name}") for name in self._outputs.types)
        self.get_logger().info(f"reading {read}; publishing {published}")

    def _subscribe(self, stream: str) -> list[PolledSubscription]:
        if stream == "image":
            return [inputs.subscribe_to_images(self, self._settings.image_transport)]
        if stream != "joints":
            return [PolledSubscription(self, inputs.message_class(POINT_TYPES[stream]), stream, _POINT_DEPTH)]
        topics = inputs.subscribe_to_joints(self, self._settings.joint_topics)
        if self._settings.use_odom and "velocities" in self._runner.description.inputs:
            topics.append(inputs.subscribe_to_samples(self, Odometry, "odom"))
        if not topics:
            raise InputError("the pipeline reads joints, and joint_topics is empty. Name their topics.")
        return topics

    def poll(self) -> float:
        assert self._topics
        now = time.monotonic()
        frames = inputs.take_frames(self._streams["image"][0], now)[0] if "image" in self._streams else []
        arrived = inputs.in_order(self._others, frames)
        wanted = self._topics.subscribed()
        self._runner.wanted = self._outputs.readings_for(wanted)
        for at, topic, data in arrived:
            for result, header in self._inputs.feed(topic.type_name, data, at + self._epoch, topic.topic):
                self._publish(result, header, wanted)
        if now - self._checked_at >= LONGEST_WAIT:
            self._checked_at = now
            for result in self._runner.silence(now + self._epoch):
                self._publish(result, Header.at(self.get_clock().now().nanoseconds * 1e-9), wanted)
            for note in (*self._inputs.take_notes(), *self._runner.take_notes()):
                self.get_logger().warning(note)
        return self._wait

    def _publish(self, result: Result, header: Header, wanted: set[str]) -> None:
        assert self._topics
        if "alarm" in self._outputs.types and (result.state != "running") != self._latched:
            self._latched, wanted = result.state != "running", {*wanted, "alarm"}
        for name, data in self._outputs.messages(result, header, wanted):
            self._topics.publish(name, data)
        if (result.state, result.reason) != self._logged and result.arrival - self._logged_at >= _LOG_PERIOD:
            self._logged, self._logged_at = (result.state, result.reason), result.arrival
            if not result.reason:
                self.get_logger().info(result.state)
                return
            silent = (self._streams[stream][0].why_silent() for stream in self._runner.silent(result.arrival))
            self.get_logger().warning(f"{result.state}: {'; '.join([result.reason, *silent])}")

    def destroy_node(self) -> None:
        if self._topics:
            self._topics.close()
            self._topics = None
        super().destroy_node()

    def _freeze(self) -> str:
        self._runner.freeze()
        return "the pipeline is frozen"

    def _save(self) -> str:
        return self._files.save(self._runner.save)

    def _relearn(self) -> str:
        self._runner.relearn()
        self._files.reading("")
        return "learning anew"
