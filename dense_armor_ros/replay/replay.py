"""Scores one recording and writes what was asked of it."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

from dense_armor_ros.events.table import COLUMNS, verdict_row, writing_csv
from dense_armor_ros.files.atomic import file_version
from dense_armor_ros.messages.outputs import Outputs
from dense_armor_ros.messages.topics import BAG_TOPICS, OUTPUT_TYPES, TopicChoice
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.monitor import Monitor
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.recordings.bags.writer import writing_bag
from dense_armor_ros.recordings.recording import FOLDER_FPS, Recording, Step, open_recording
from dense_armor_ros.replay.outcome import Outcome, ReplayEvent
from dense_armor_ros.sync.timeline import ODOMETRY_JOINTS

NODE_NAME = "dense_armor"
_MAX_NOTES = 100


@dataclass(frozen=True)
class Job:
    """One recording to score. It holds only paths and settings, so that it can travel to a worker."""

    recording: Path
    model: Path | None = None
    settings: Settings = field(default_factory=Settings)
    topics: TopicChoice = field(default_factory=TopicChoice)
    fps: float = FOLDER_FPS
    csv: Path | None = None
    bag: Path | None = None
    video: Path | None = None
    report: Path | None = None
    snapshots: Path | None = None  # each event's picture is saved under this name and its number
    bag_topics: tuple[str, ...] = BAG_TOPICS


class Listener:
    """Is told how a replay goes. This one says nothing."""

    def begin(self, recording: Recording) -> None: ...

    def frame(self) -> None: ...

    def note(self, text: str) -> None: ...

    def event(self, finding: ReplayEvent) -> None: ...


def choice_for(model: Model | None, choice: TopicChoice) -> TopicChoice:
    """`choice`, with the model's topics as defaults, and without a search for inputs that it does not use."""
    if model is None:
        return choice
    names, image = set(model.joint_names), model.topics.image
    raw = image.removesuffix("/compressed")
    return replace(
        choice,
        learned=((image,), (raw,), (f"{raw}/compressed",), model.topics.joints, (model.topics.odometry,)),
        find_joints=choice.find_joints and bool(names.difference(ODOMETRY_JOINTS)),
        find_odometry=choice.find_odometry and bool(names.intersection(ODOMETRY_JOINTS)),
    )


def replay(job: Job, listener: Listener | None = None) -> Outcome:
    """Run the job. Its outputs appear only if it succeeds."""
    listener, outcome = listener or Listener(), Outcome(job.recording)
    model = None if job.model is None else _loaded(job.model)
    monitor = Monitor(model, job.settings)

    def note(text: str) -> None:
        if text not in outcome.notes and len(outcome.notes) < _MAX_NOTES:
            outcome.notes.append(text)
            listener.note(text)

    with ExitStack() as stack:
        writers = _open_outputs(job, monitor, outcome, stack)
        with open_recording(job.recording, choice_for(model, job.topics), job.fps) as recording:
            listener.begin(recording)
            for step in recording.judge(monitor):
                for write in writers:
                    write(step)
                for text in step.verdict.notes:
                    note(text)
                if ended := outcome.add(step):
                    listener.event(ended)
                if step.image is not None:
                    listener.frame()
            if unfinished := outcome.finish():
                listener.event(unfinished)
            for text in recording.notes:
                note(text)
            outcome.problems = recording.problems
            outcome.check_coverage(recording.late_start)
    return outcome


def _loaded(path: Path) -> Model:
    """The model in this file. A worker reads it once for all its recordings."""
    return _loaded_version(path, file_version(path))


@lru_cache(maxsize=1)
def _loaded_version(path: Path, _version: object) -> Model:
    return Model.load(path)


def _open_outputs(
    job: Job, monitor: Monitor, outcome: Outcome, stack: ExitStack
) -> list[Callable[[Step], object]]:
    """They close in the reverse order, so one that is likelier to fail does so before the others land."""
    writers: list[Callable[[Step], object]] = []
    if job.csv:
        add_row = stack.enter_context(writing_csv(job.csv, COLUMNS))
        writers.append(lambda step: step.image and add_row(verdict_row(step.verdict)))
    if job.report:
        from dense_armor_ros.replay.pages import writing_report

        writers.append(stack.enter_context(writing_report(job.report, job, monitor, outcome)))
    if job.snapshots:
        from dense_armor_ros.replay.snapshots import saving_snapshots

        writers.append(stack.enter_context(saving_snapshots(job.snapshots, outcome)))
    if job.bag or job.video:
        writers.append(_open_pictures(job, stack))
    return writers


def _open_pictures(job: Job, stack: ExitStack) -> Callable[[Step], None]:
    from dense_armor_ros.render.video_writer import VideoWriter

    outputs = Outputs(NODE_NAME)
    write = stack.enter_context(writing_bag(job.bag, compressed=True)) if job.bag else None
    video = stack.enter_context(VideoWriter(job.video)) if job.video else None
    stored = set(job.bag_topics if job.bag else ())

    def add(step: Step) -> None:
        for topic, data in outputs.messages(step.verdict, step.image, stored, draw=video is not None):
            assert write is not None
            write(f"/{NODE_NAME}/{topic}", OUTPUT_TYPES[topic], max(round(step.arrival * 1e9), 0), data)
        if video is not None and step.image is not None:
            video.write(outputs.overlay, step.arrival)

    return add
