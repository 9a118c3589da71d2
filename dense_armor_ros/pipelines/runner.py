"""Runs a pipeline on arriving messages, live and offline alike."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.frame import as_image, resize
from dense_armor_ros.notes import Notes
from dense_armor_ros.pipelines.description import Description
from dense_armor_ros.pipelines.graph import StepGraph
from dense_armor_ros.pipelines.joints import SETTLE_S, LatestJoints
from dense_armor_ros.pipelines.kinds import INPUTS, Kind
from dense_armor_ros.pipelines.model_file import Size, load_model, save_model
from dense_armor_ros.sync.clock import StreamClock
from dense_armor_ros.sync.timeline import ODOMETRY_JOINTS
from dense_armor_ros.vision.shrink import half

INPUT_TIMEOUT_S = 1.0
_FARTHEST_CLOCKS_S = 2.5  # joints and pictures whose stamps lie further apart are on different clocks


class Result(NamedTuple):
    """What one message gave. One with no `stream` tells of a silence."""

    stream: str
    stamp: float
    arrival: float
    state: str  # waiting, learning, running, alarm or blind
    reason: str  # for alarm and blind
    readings: Mapping[str, Any]  # by published name; None where there should have been one
    scores: Mapping[str, tuple[float, float]]  # the latest of each published score, and its threshold
    size: Size  # of the pictures that the steps read
    problem: str = ""  # why the pipeline does not suit its input


class PipelineRunner:
    """Feed it everything in order of arrival, and `take_results`. No input raises an error here.

    `wanted` names the published outputs that are in use. Scores are computed in any case.
    """

    def __init__(
        self, description: Description, model: str | Path | None = None, timeout: float = INPUT_TIMEOUT_S
    ) -> None:
        self.description, self.timeout = description, timeout
        self.wanted = frozenset(wire.text for wire in description.publish)
        width = description.max_width
        self.least_size = (width, 1) if width else None  # for the decoder
        self._score_names = frozenset(wire.text for wire in description.publish if wire.kind is Kind.SCORE)
        self._joint_inputs = [
            name for name in INPUTS if name in description.inputs and INPUTS[name][1] == "joints"
        ]
        self._paced = {wire.stream for wire in description.publish}
        self._efforts: Sequence[float] = ()
        self._results: list[Result] = []
        self._notes = Notes()
        self._size: Size = ()
        self._learned_size: Size = ()
        self.relearn()
        self.start_recording()
        if model is not None:
            self._learned_size = load_model(model, self.graph)

    def start_recording(self) -> None:
        """What comes next has a time of its own. What is learned stays."""
        self._clocks = {
            name: StreamClock(batched=name != "image") for name in sorted(self.description.streams)
        }
        self._joints = LatestJoints(self._notes.add)
        self._joint_shift, self._first_arrival = 0.0, math.nan
        for stream in self._clocks:
            self.graph.restart(stream)
            self.graph.drop_readings(stream)

    def relearn(self) -> None:
        """Drop all that is learned, and begin again."""
        self.graph = StepGraph(self.description)
        self._fusions = [step for step in self.graph.steps.values() if step.needs_joints]
        self._learned_size = ()
        self._ready = False  # whether every step could give a reading before the present message
        self._scores = dict.fromkeys(sorted(self._score_names), (math.nan, math.nan))
        self._above_since: dict[str, float] = {}
        self._alarms: set[str] = set()
        self._faults: dict[str, str] = {}  # by stream: why its last message could not be judged

    @property
    def frozen(self) -> bool:
        return all(step.frozen for step in self.graph.models.values())

    def check_learns(self) -> None:
        if not self.graph.models:
            raise InputError("no step of this pipeline learns, so there is nothing to freeze or save.")

    def freeze(self) -> None:
        """End the learning now. Raises InputError if that is too early."""
        self.check_learns()
        if not self.frozen:
            self.graph.freeze()
            on_pictures = any(self.description.steps[name].stream == "image" for name in self.graph.models)
            self._learned_size = self._size if on_pictures else ()

    def save(self, path: str | Path) -> None:
        """Freeze, and write what was learned."""
        self.freeze()
        save_model(path, self.graph, self._learned_size)

    def add_efforts(self, efforts: Sequence[float]) -> None:
        """Those of the message that `add_joints` is given next."""
        self._efforts = efforts

    def add_joints(
        self,
        names: Sequence[str],
        positions: Sequence[float],
        velocities: Sequence[float],
        stamp: float,
        arrival: float,
        source: str = "",
    ) -> None:
        efforts, self._efforts = self._efforts, ()
        if self._joint_inputs and self._joints.add(names, positions, velocities, efforts, stamp, arrival):
            self._run("joints", None, stamp, arrival)

    def add_odometry(
        self, forward: float, sideways: float, turn: float, stamp: float, arrival: float, source: str = ""
    ) -> None:
        """A base's twist counts among the `velocities`."""
        self.add_joints(ODOMETRY_JOINTS, (), (forward, sideways, turn), stamp, arrival)

    def process(
        self, image: np.ndarray | None, stamp: float, arrival: float, depth: bool = False
    ) -> list[Result]:
        """Take a picture, or None for one that could not be decoded. Returns `take_results()`."""
        if "image" in self._clocks:
            self._run("image", (image, depth), stamp, arrival)
        return self.take_results()

    def add_points(self, stream: str, points: np.ndarray | None, stamp: float, arrival: float) -> None:
        """Take a message of `landmarks` or `events`."""
        self._run(stream, points, stamp, arrival)

    def silence(self, arrival: float) -> list[Result]:
        """`take_results()`, and a blind one if an input has stopped or never came."""
        if silent := self.silent(arrival):
            self._results.append(Result("", arrival, arrival, "blind", _no_input(silent), {}, {}, self._size))
        return self.take_results()

    def unheard(self) -> list[str]:
        """The streams that have given nothing yet."""
        return [stream for stream, clock in self._clocks.items() if math.isnan(clock.time)]

    def take_results(self) -> list[Result]:
        results, self._results = self._results, []
        return results

    def take_notes(self) -> list[str]:
        """What to tell the user; each note once."""
        return self._notes.take()

    def silent(self, arrival: float) -> list[str]:
        """The streams that have stopped, or never came."""
        if math.isnan(self._first_arrival):
            self._first_arrival = arrival
        awaited = arrival - self._first_arrival < self.timeout + SETTLE_S
        return [
            stream
            for stream, clock in self._clocks.items()
            if (
                not awaited
                if math.isnan(clock.arrival)
                else arrival - clock.arrival > clock.patience(self.timeout)
            )
        ]

    def _run(self, stream: str, message: Any, stamp: float, arrival: float) -> None:
        clock = self._clocks[stream]
        before, patience = clock.time, clock.patience(self.timeout)
        t = clock.place(stamp, arrival)
        interval = t - before if t - before <= patience and not clock.leapt else 0.0
        if clock.leapt or t - before > patience:
            self.graph.restart(stream)
        if clock.unstamped == 3:
            self._notes.add(f"stamps of the input {stream} are zero or stand still: using arrival times")
        silent, problem = self.silent(arrival), ""
        self._ready = all(step.ready for step in self.graph.models.values())
        for other in silent:
            self.graph.drop_readings(other)
        try:
            self._freeze_if_due()
            inputs = self._inputs(stream, message, t, arrival)
            readings = self.graph.run(stream, inputs, t, interval, self.wanted | self._score_names)
            self._judge(stream, inputs, readings, t)
        except Exception as error:  # a fault of ours must not end the watch, nor pass for normal
            problem = str(error) if isinstance(error, InputError) else f"internal error: {error!r}"
            self._faults[stream] = problem
            self.graph.drop_readings(stream)
            lost = [wire.text for wire in self.description.publish if wire.stream == stream]
            readings = dict.fromkeys(lost)
            self._scores |= dict.fromkeys(self._score_names.intersection(lost), (math.nan, math.nan))
        if stream in self._paced or problem:
            state, reason = ("blind", problem) if problem else self._state(silent)
            self._results.append(
                Result(
                    stream, stamp, arrival, state, reason, readings, dict(self._scores), self._size, problem
                )
            )

    def _inputs(self, stream: str, message: Any, t: float, arrival: float) -> dict[str, Any]:
        if stream == "image":
            return {"image": self._picture(*message)}
        if stream != "joints":
            return {stream: message}
        since = arrival - self._clocks["joints"].patience(self.timeout)
        inputs = {name: self._joints.read(name, since) for name in self._joint_inputs}
        if self._fusions:
            gap = self._clocks["image"].read(arrival) - t - self._joint_shift
            if abs(gap) > _FARTHEST_CLOCKS_S:
                self._joint_shift += gap
                self._notes.add(
                    "the joints and the camera stamp by different clocks: the lag is that of arrival"
                )
            for step in self._fusions:
                step.component.add_joints(inputs["joints"], t + self._joint_shift)
        return inputs

    def _picture(self, pixels: np.ndarray | None, depth: bool) -> np.ndarray | None:
        image = as_image(pixels, finite=False)
        if image is None:
            return None
        for name, step in self.graph.steps.items() if depth else ():
            if next(iter(step.reads)) == "image" and getattr(step.component, "needs_finite", True):
                raise InputError(
                    f"the images are depth, which the step {name} cannot read. Put FrameNormalizer above it."
                )
        image = _narrowed(image, self.description.max_width, depth)
        self._size = image.shape[1::-1]
        if self._learned_size not in ((), self._size):
            now, learned = ("{}x{}".format(*size) for size in (self._size, self._learned_size))
            raise InputError(
                f"the pictures are {now}, and the model was learned at {learned}. Learn it anew."
            )
        return image

    def _judge(self, stream: str, inputs: Mapping[str, Any], readings: Mapping[str, Any], t: float) -> None:
        lacking = [name for name, reading in readings.items() if reading is None and self._ready]
        if any(value is None for value in inputs.values()):
            self._faults[stream] = f"the input {stream} cannot be read"
        elif lacking:
            self._faults[stream] = f"no reading of {', '.join(lacking)}"
        else:
            self._faults.pop(stream, None)
        for name in self._score_names.intersection(readings):
            step: Any = self.graph.steps[name]
            score = math.nan if readings[name] is None else readings[name]
            self._scores[name] = score, step.threshold
            if not score > step.threshold:
                self._above_since.pop(name, None)
                self._alarms.discard(name)
            elif t - self._above_since.setdefault(name, t) >= step.alarm_after_s:
                self._alarms.add(name)

    def _state(self, silent: Sequence[str]) -> tuple[str, str]:
        if silent:
            return "blind", _no_input(silent)
        if self.unheard():
            return "waiting", ""
        if self._faults:
            return "blind", "; ".join(self._faults.values())
        if not self._ready or (self.description.learn_seconds and not self.frozen):
            return "learning", ""
        if self._alarms:
            return "alarm", f"{', '.join(sorted(self._alarms))} above the threshold"
        return "waiting" if any(math.isnan(score) for score, _ in self._scores.values()) else "running", ""

    def _freeze_if_due(self) -> None:
        seconds, models = self.description.learn_seconds, self.graph.models.values()
        if seconds and not self.frozen and all(step.seconds >= seconds and step.ready for step in models):
            self.freeze()
            self._above_since, self._alarms = {}, set()


def _no_input(streams: Sequence[str]) -> str:
    return f"nothing arrives for the input {' and '.join(streams)}"


def _narrowed(image: np.ndarray, max_width: int | None, depth: bool) -> np.ndarray:
    height, width = image.shape[:2]
    if max_width is None or width <= max_width:
        return image
    size = max_width, max(round(height * max_width / width), 2)
    if depth:  # averaging would spread its invalid pixels
        return cv2.resize(image, size, interpolation=cv2.INTER_NEAREST)
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2 * size[1]:
        image = half(image)
    return resize(image, size)
