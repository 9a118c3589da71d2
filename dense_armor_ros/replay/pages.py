"""The HTML outputs of `replay`: each recording's report, and a sweep's index."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from dense_armor_ros.files.atomic import replacing
from dense_armor_ros.monitor.inputs.preprocessor import realigned
from dense_armor_ros.monitor.monitor import Monitor
from dense_armor_ros.recordings.recording import FOLDER_FPS, Step
from dense_armor_ros.render.report import ReplaySetup, Report
from dense_armor_ros.render.sweep_index import IndexRow, write_index
from dense_armor_ros.replay.outcome import Outcome

if TYPE_CHECKING:
    from dense_armor_ros.replay.replay import Job


@contextmanager
def writing_report(
    path: Path, job: "Job", monitor: Monitor, outcome: Outcome
) -> Iterator[Callable[[Step], None]]:
    """Give a function that takes each step. The page appears when the block succeeds."""
    report = Report(_setup(job, monitor))

    def add(step: Step) -> None:
        picture = step.image and step.image.picture
        joints = monitor.joint_positions if step.image else None
        report.add(step.verdict, picture.pixels if picture else None, step.arrival, joints)

    with replacing(path) as fresh:
        yield add
        for text in (*outcome.caveats, *outcome.notes):
            report.note(text)
        report.write(fresh)


def _setup(job: "Job", monitor: Monitor) -> ReplaySetup:
    setup = ReplaySetup(job.recording, job.model, (), monitor.settings, _input_options(job))
    if (model := monitor.model) is None:
        return setup
    ignores = realigned((~model.watched).view(np.uint8), cv2.invertAffineTransform(model.realign)) > 0
    return replace(setup, model_summary=tuple(model.summary()), model_ignores=ignores)


def _input_options(job: "Job") -> tuple[str, ...]:
    topics = job.topics
    named = [("image-topic", topics.image), ("odom-topic", topics.odometry)]
    named += [("joint-topic", topic) for topic in topics.joints]
    named += [("fps", str(job.fps))] if job.fps != FOLDER_FPS else []
    flags = ["--joint-csv"] if topics.joint_csv else []
    return (*(f"--{option}={value}" for option, value in named if value), *flags)


def index_path(folder: Path, jobs: Sequence["Job"]) -> Path:
    """index.html, unless a recording's own report has that name."""
    path, reports = folder / "index.html", {job.report for job in jobs}
    while path in reports:
        path = path.with_name(f"_{path.name}")
    return path


def write_sweep_index(path: Path, folder: Path, jobs: Sequence["Job"], outcomes: Sequence[Outcome]) -> None:
    """`folder` holds the reports. `outcomes` are in order, the most severe first."""
    reports = {job.recording: job.report.relative_to(folder) for job in jobs if job.report}
    write_index(path, [_index_row(each, reports[each.recording]) for each in outcomes], jobs[0].model)


def _index_row(outcome: Outcome, report: Path) -> IndexRow:
    events = [finding.event for finding in outcome.findings]
    return IndexRow(
        str(outcome.recording),
        None if outcome.error else report,
        outcome.status,
        alarms=sum(event.state == "alarm" for event in events),
        outages=sum(event.state == "blind" for event in events),
        judged_seconds=outcome.judged_seconds,
        peak=outcome.peak,
        causes=", ".join(outcome.causes),
        remarks=outcome.error or "; ".join(outcome.caveats),
    )
