"""Plays a recording into a pipeline, and writes what was asked of it."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from dense_armor_ros.errors import InputError
from dense_armor_ros.messages.pipeline import PipelineInputs, PipelineOutputs
from dense_armor_ros.messages.points import POINT_TYPES
from dense_armor_ros.messages.standard import Header
from dense_armor_ros.messages.topics import TopicChoice, pick_topics
from dense_armor_ros.pipelines.description import Description
from dense_armor_ros.pipelines.runner import PipelineRunner, Result
from dense_armor_ros.recordings.bags.playout import play_out
from dense_armor_ros.recordings.bags.reader import is_bag, open_bag
from dense_armor_ros.recordings.bags.writer import writing_bag
from dense_armor_ros.recordings.recording import OTHER_CLOCK_S, open_recording
from dense_armor_ros.recordings.sources import check_exists, naming
from dense_armor_ros.render.video_writer import VideoWriter
from dense_armor_ros.replay.pipeline_table import writing_results

NODE_NAME = "pipeline"
_DRAWINGS = ("Overlay", "FalseColor")  # a bag holds these as JPEG, and other pictures as they are

Writer = Callable[[Result, Header], object]


class PipelinePlayback:
    """One recording's results. `frames` is known once they have begun, and the rest once they have ended."""

    def __init__(self, path: Path, choice: TopicChoice, point_topics: Mapping[str, str], fps: float) -> None:
        self._path, self._choice, self._point_topics, self._fps = path, choice, point_topics, fps
        self.frames: int | None = None
        self.notes: list[str] = []
        self.problems: list[str] = []

    def results(self, runner: PipelineRunner) -> Iterator[tuple[Result, Header]]:
        """Raises InputError if the recording does not suit the pipeline."""
        check_exists(self._path)
        description = runner.description
        choice = replace(
            self._choice,
            find_joints=self._choice.find_joints and "joints" in description.streams,
            find_odometry=self._choice.find_odometry and "velocities" in description.inputs,
        )
        only_on_frames = {step.stream for step in description.steps.values()} <= {"image"}
        by_frames = (only_on_frames and description.streams <= {"image", "joints"}) or not is_bag(self._path)
        results = self._by_frames(runner, choice) if by_frames else self._by_messages(runner, choice)
        for result, header in results:
            if result.problem:
                raise InputError(f"{self._path}: {result.problem}")
            yield result, header
        self.notes += runner.take_notes()
        if unheard := runner.unheard():
            remedy = (
                "Give a bag with joints, or a video with --joint-csv" if "joints" in unheard else "Give a bag"
            )
            raise InputError(
                f"{self._path}: the pipeline reads {unheard[0]}, and nothing came for it. {remedy}."
            )

    def _by_frames(self, runner: PipelineRunner, choice: TopicChoice) -> Iterator[tuple[Result, Header]]:
        with open_recording(self._path, choice, self._fps) as recording:
            self.frames = recording.frames
            for image, arrival in recording.moments(runner):
                for result in runner.silence(arrival) if image is None else image.show_to(runner, arrival):
                    yield (
                        result,
                        image.header if image and result.stream == "image" else Header.at(result.stamp),
                    )
            yield from ((result, Header.at(result.stamp)) for result in runner.take_results())
            self.notes, self.problems = recording.notes, recording.problems

    def _by_messages(self, runner: PipelineRunner, choice: TopicChoice) -> Iterator[tuple[Result, Header]]:
        """A bag that need not hold a camera."""
        inputs, streams = PipelineInputs(runner), runner.description.streams
        with naming(self._path), open_bag(self._path) as bag:
            choice = choice.resolved(bag.topics, with_image="image" in streams)
            for stream in sorted(streams.intersection(POINT_TYPES)):
                asked = [self._point_topics[stream]] if self._point_topics[stream] else []
                found = pick_topics(bag.topics, asked, [POINT_TYPES[stream]], f"--{stream}-topic")
                if not found:
                    raise InputError(f"the pipeline reads {stream}, and it holds no {POINT_TYPES[stream]}.")
                choice = replace(choice, joints=(*choice.joints, *found))  # all are read alike
            arrival = math.nan
            for nanoseconds, topic, data in play_out(bag, choice, self.notes.append) if choice.names else ():
                before, arrival = arrival, nanoseconds * 1e-9
                if arrival - before > runner.timeout:
                    yield from ((result, Header.at(arrival)) for result in runner.silence(arrival))
                yield from inputs.feed(bag.topics[topic].type, data, arrival, topic)
            # Topics that are not read tell for how long the inputs should have gone on.
            if (end := bag.span()[1]) - arrival < OTHER_CLOCK_S:
                yield from ((result, Header.at(end)) for result in runner.silence(end))
            self.notes += inputs.take_notes()
            self.problems = bag.problems


def open_outputs(
    description: Description, csv: Path | None, video: Path | None, bag: Path | None, stack: ExitStack
) -> list[Writer]:
    """Each appears if `stack` closes without an error."""
    writers: list[Writer] = []
    if csv:
        add_row = stack.enter_context(writing_results(csv, description))
        writers.append(lambda result, _: result.stream and add_row(result))  # type: ignore[func-returns-value]
    if bag:
        writers.append(_bag_writer(description, bag, stack))
    if video:
        film, picture = stack.enter_context(VideoWriter(video)), description.with_picture().picture
        assert picture
        writers.append(lambda result, _: film.write(result.readings.get(picture.text), result.arrival))
    return writers


def _bag_writer(description: Description, path: Path, stack: ExitStack) -> Writer:
    outputs, write = (
        PipelineOutputs(description, NODE_NAME),
        stack.enter_context(writing_bag(path, compressed=True)),
    )
    drawings = description.steps_using(*_DRAWINGS)
    topics = {
        topic
        for topic in outputs.types
        if topic.endswith("/compressed") == (topic.removesuffix("/compressed") in drawings)
    }

    def add(result: Result, header: Header) -> None:
        for topic, data in outputs.messages(result, header, topics):
            write(f"/{NODE_NAME}/{topic}", outputs.types[topic], max(round(result.arrival * 1e9), 0), data)

    return add
