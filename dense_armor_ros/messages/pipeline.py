"""Serialized messages into a pipeline, and its results out: the path that live and replay share."""

import math
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.frame import to_dtype
from dense_armor_ros.messages import points
from dense_armor_ros.messages.cdr import Writer
from dense_armor_ros.messages.decoder import MessageDecoder
from dense_armor_ros.messages.markers import track_markers
from dense_armor_ros.messages.outputs import ERROR, OK, STALE, WARN, diagnostic_message
from dense_armor_ros.messages.standard import Header, image_message, jpeg_message, read_header
from dense_armor_ros.messages.topics import COMPRESSED_IMAGE, IMAGE, JOINT_STATE, ODOMETRY, OUTPUT_TYPES
from dense_armor_ros.pipelines.description import Description
from dense_armor_ros.pipelines.kinds import PICTURES, Kind
from dense_armor_ros.pipelines.runner import PipelineRunner, Result
from dense_armor_ros.pipelines.steps.points import as_tracks

_TYPES = dict.fromkeys((Kind.IMAGE, Kind.MASK, Kind.FLOW, Kind.PATCHES), IMAGE)
_TYPES |= dict.fromkeys((Kind.TRACKS, Kind.SHAPES), OUTPUT_TYPES["tracks"])
_TYPES |= {Kind.VALUES: JOINT_STATE, Kind.SCORE: OUTPUT_TYPES["score"], Kind.LANDMARKS: points.POSE_ARRAY}
_LEVELS = {"running": OK, "waiting": WARN, "learning": WARN, "alarm": ERROR, "blind": STALE}
_POINT_READERS = {
    points.POSE_ARRAY: ("landmarks", points.read_landmarks),
    points.POINT_CLOUD: ("events", points.read_events),
}


class PipelineInputs(MessageDecoder):
    """The decoder, for every type that a pipeline reads."""

    def __init__(self, runner: PipelineRunner) -> None:
        super().__init__(runner)
        self._runner = runner

    def feed(self, type_name: str, data: Any, arrival: float, topic: str) -> list[tuple[Result, Header]]:
        """What the message gives, with its header."""
        if type_name == JOINT_STATE:
            self.joints(data, arrival, topic)
        elif type_name == ODOMETRY:
            self.odometry(data, arrival, topic)
        elif type_name in _POINT_READERS:
            stream, read = _POINT_READERS[type_name]
            try:
                stamp, rows = read_header(data).stamp, read(data)
            except InputError as error:
                self._refuse(error)
                self._runner.add_points(stream, None, 0.0, arrival)
                return [(result, Header()) for result in self._runner.take_results()]
            self._runner.add_points(stream, rows, stamp, arrival)
        else:
            sample = self.decode(data, type_name == COMPRESSED_IMAGE)
            return [(result, sample.header) for result in sample.show_to(self._runner, arrival)]
        return [(result, read_header(data)) for result in self._runner.take_results()]


class PipelineOutputs:
    """The topics of a pipeline, under its node's name, and their messages."""

    def __init__(self, description: Description, name: str) -> None:
        self._name = name
        self._wires = {wire.topic: wire for wire in description.publish}
        self._wires |= {
            f"{topic}/compressed": wire for topic, wire in self._wires.items() if wire.kind in PICTURES
        }
        self.types = {"report": OUTPUT_TYPES["report"]}
        if any(wire.kind is Kind.SCORE for wire in description.publish):
            self.types["alarm"] = OUTPUT_TYPES["alarm"]
        for topic, wire in self._wires.items():
            is_copy = topic != wire.topic
            self.types[topic] = COMPRESSED_IMAGE if is_copy else _TYPES[wire.kind]

    def readings_for(self, topics: Collection[str]) -> frozenset[str]:
        """The published names that these topics need."""
        return frozenset(self._wires[topic].text for topic in topics if topic in self._wires)

    def messages(
        self, result: Result, header: Header, wanted: Collection[str]
    ) -> Iterator[tuple[str, bytes]]:
        """Each `wanted` topic that has news, with its message. A lost score is NaN; the rest is not sent."""
        if "alarm" in wanted:
            yield "alarm", Writer().numbers("?", result.state != "running").done()
        if "report" in wanted:
            values: dict[str, object] = {"state": result.state}
            for name, (score, threshold) in result.scores.items():
                values |= {name: score, f"{name}.threshold": threshold}
            words = result.reason or result.state
            yield "report", diagnostic_message(header, _LEVELS[result.state], self._name, words, values)
        for topic, wire in self._wires.items():
            if topic in wanted and wire.text in result.readings:
                reading = result.readings[wire.text]
                if wire.kind is Kind.SCORE:
                    yield (
                        topic,
                        Writer().numbers("f", math.nan if reading is None else min(reading, 1e38)).done(),
                    )
                elif reading is not None and self.types[topic] == COMPRESSED_IMAGE:
                    yield topic, jpeg_message(header, to_dtype(reading, np.uint8))
                elif reading is not None:
                    yield topic, _message(wire.kind, reading, header, result.size)


def _message(kind: Kind, reading: Any, header: Header, size: tuple[int, ...]) -> bytes:
    if kind is Kind.VALUES:
        return points.values_message(header, reading)
    if kind is Kind.LANDMARKS:
        return points.landmarks_message(header, reading.points)
    if kind in (Kind.TRACKS, Kind.SHAPES):
        width, height = size or (1, 1)
        return track_markers(header, reading if kind is Kind.TRACKS else as_tracks(reading), (width, height))
    if kind is Kind.FLOW:
        return image_message(header, np.dstack([reading["u"], reading["v"]]))
    is_colour = kind is Kind.IMAGE and reading.ndim == 3 and reading.dtype.kind == "f"
    return image_message(header, to_dtype(reading, np.uint8) if is_colour else reading)
