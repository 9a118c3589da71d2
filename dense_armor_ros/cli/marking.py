"""What `learn` does with marked events: it learns the normal ones, and tests the model on the real ones."""

import argparse
import math
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from dense_armor_ros.cli.console import Console
from dense_armor_ros.cli.outputs import check_outputs
from dense_armor_ros.errors import InputError
from dense_armor_ros.events.labelled import LabelledEvent
from dense_armor_ros.events.marks import GUARD_SECONDS, RecordingMarks, is_marks_file, read_marks
from dense_armor_ros.messages.decoder import ImageSample
from dense_armor_ros.messages.topics import TopicChoice
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.monitor import Monitor
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.recordings.recording import Step, open_recording
from dense_armor_ros.recordings.sources import is_present

_Images = Iterable[tuple[ImageSample, float]]


class MarkedInputs:
    """The inputs of `learn`, among which may be CSVs of marks. Of a recording with marks, only they count."""

    def __init__(self, options: argparse.Namespace, console: Console) -> None:
        self._fps, self._console = options.fps, console
        files = [path for path in options.recordings if is_marks_file(path)]
        self._marks = read_marks(files) if files else {}
        whole = [path for path in options.recordings if path not in files and not self._marks_of(path)]
        self.to_learn = [*whole, *(path for path, marks in self._marks.items() if marks.normal)]
        check_outputs([options.output], self._marks, model="monitor model")
        for path, marks in self._marks.items():
            if not is_present(path):
                where = [*marks.real, *marks.normal][0].where
                raise InputError(f"{where}: {path} does not exist. Correct the path, or clear the label.")
        if not self.to_learn:
            raise InputError(
                f"{files[0]} marks nothing as normal. Mark the false alarms, or add a recording."
            )

    def has_marks(self, recording: Path) -> bool:
        return self._marks_of(recording) is not None

    def normal_images(self, recording: Path, images: _Images) -> Iterator[tuple[ImageSample, float]]:
        """All of a recording without marks, else those that are marked normal."""
        if (marks := self._marks_of(recording)) is None:
            yield from images
            return
        loops, used = marks.loop_check(), set[LabelledEvent]()
        for image, arrival in images:
            stamp = image.header.stamp or arrival
            loops.add(stamp, arrival)
            if events := marks.normal_at(stamp):
                used.update(events)
                yield image, arrival
            else:
                self._console.advance()
        for event in marks.normal:
            if event not in used:
                self._console.say(
                    f"warning: left out {event.where}: the recording has no frame at these stamps "
                    f"that is {GUARD_SECONDS:g} s clear of a real event"
                )

    def test(self, model: Model, settings: Settings, choice: TopicChoice) -> None:
        """Replay the marked recordings. Raises InputError if the model misses a real event."""
        alarming: set[LabelledEvent] = set()
        for path, marks in self._marks.items():
            with open_recording(path, choice, self._fps) as recording:
                self._console.start_bar(f"testing on {path.name}", recording.frames)
                steps = recording.judge(Monitor(model, replace(settings, mute=())))
                alarming |= marks.alarming(map(self._counted, steps))
        self._console.end_bar()
        real = [event for marks in self._marks.values() for event in marks.real]
        normal = [e for marks in self._marks.values() for e in marks.normal if math.isfinite(e.start)]
        missed = [event for event in real if event not in alarming]
        if normal:
            self._console.say(f"marked normal: {len({*normal} - alarming)} of {len(normal)} now quiet")
        if real:
            self._console.say(f"marked real: {len(real) - len(missed)} of {len(real)} still caught")
        elif self._marks:
            self._console.say("marked real: none, so nothing shows that the model still catches faults")
        for event in missed:
            self._console.say(f"missed: {event.where} ({event.label})")
        if missed:
            raise InputError(
                f"no model was written, since it misses the real event of {missed[0].where}. Check that "
                "no event like it is marked normal and no region hides it, or clear its label."
            )

    def _counted(self, step: Step) -> Step:
        if step.image is not None:
            self._console.advance()
        return step

    def _marks_of(self, recording: Path) -> RecordingMarks | None:
        """A bag may be named by its folder or by a file in it."""
        real = Path(os.path.realpath(recording))
        alike = (path for path in self._marks if real in (path, path.parent) or real.parent == path)
        return self._marks.get(real) or self._marks.get(next(alike, real))
