"""Saves a picture of each event of a replay."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from dense_armor_ros.events.snapshot import snapshot_jpeg
from dense_armor_ros.messages.decoder import ImageSample
from dense_armor_ros.monitor.events import EventFinder
from dense_armor_ros.monitor.verdict import Verdict
from dense_armor_ros.recordings.recording import Step
from dense_armor_ros.replay.outcome import Outcome


@contextmanager
def saving_snapshots(stem: Path, outcome: Outcome) -> Iterator[Callable[[Step], None]]:
    """Give a function that takes every step. It saves STEM-1.jpg, ..., each at its event's highest score."""
    finder, names = EventFinder(), list[str]()
    image: ImageSample | None = None  # the last one that could be decoded
    worst: tuple[Verdict, ImageSample | None] | None = None

    def save(verdict: Verdict, shown: ImageSample | None) -> None:
        names.append(f"{stem.name}-{len(names) + 1}.jpg")
        stem.with_name(names[-1]).write_bytes(snapshot_jpeg(shown.full_pixels() if shown else None, verdict))

    def add(step: Step) -> None:
        nonlocal image, worst
        if step.image and step.image.picture:
            image = step.image
        if finder.add(step.verdict) and worst:
            save(*worst)
            worst = None
        if finder.current and (worst is None or step.verdict.score > worst[0].score):
            worst = step.verdict, image

    yield add
    if worst:
        save(*worst)
    outcome.findings = [f._replace(snapshot=name) for f, name in zip(outcome.findings, names, strict=True)]
