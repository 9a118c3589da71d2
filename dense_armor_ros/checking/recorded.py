"""Tries a model on recordings of normal work."""

from collections.abc import Callable
from typing import NamedTuple

from dense_armor_ros.checking.alarms import FalseAlarm
from dense_armor_ros.monitor.decision import Ruling
from dense_armor_ros.monitor.inputs.sample import Sample, from_columns
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.model.observation import Evidence, ObservationModel
from dense_armor_ros.monitor.monitor import Monitor
from dense_armor_ros.monitor.scoring import Score
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.monitor.training.duplicates import DuplicateFinder
from dense_armor_ros.monitor.trials.clips import JudgedFrame, PreparedModel
from dense_armor_ros.monitor.trials.record import TrialRecord
from dense_armor_ros.monitor.trials.runner import TrialRunner
from dense_armor_ros.recordings.recording import Recording
from dense_armor_ros.replay.outcome import Outcome

TRIALS_PER_CAUSE = 40


class Replayed(NamedTuple):
    """What the monitor itself said of the recordings."""

    false_alarms: list[FalseAlarm]
    minutes: float  # in which frames were judged


class RecordedTrials:
    """Call `add` for each recording, and then `finish`."""

    def __init__(self, model: Model, settings: Settings) -> None:
        self.outcomes: list[Outcome] = []
        self._model, self._settings, self._runner = model, settings, TrialRunner(model)
        observation = ObservationModel(
            model.keyframes, model.mount, model.watched_by(settings), model.accepted
        )
        self._detector, self._keyframes = PreparedModel(model, observation), DuplicateFinder()
        self._keyframes.reset(from_columns(model.keyframes, row) for row in range(len(model.keyframes["t"])))
        self._segment, self._learned = 0, False

    def add(self, outcome: Outcome, recording: Recording, on_frame: Callable[[], None]) -> bool:
        """Fills `outcome` in. False for a recording that the model learned from, which does not count."""
        self._runner.start(str(outcome.recording))
        self._segment, self._learned = self._segment - 1, False  # a number that no keyframe has
        for step in recording.judge(Monitor(self._model, self._settings, tap=self._judged)):
            if self._learned:
                self._runner.discard()
                return False
            outcome.add(step)
            outcome.notes += step.verdict.notes
            if step.image is not None:
                on_frame()
        outcome.finish()
        outcome.problems = recording.problems
        outcome.check_coverage(recording.late_start)
        self.outcomes.append(outcome)
        return True

    def finish(self) -> tuple[TrialRecord, Replayed]:
        alarms = [
            FalseAlarm(str(outcome.recording), each.event.cause, each.start)
            for outcome in self.outcomes
            for each in outcome.findings
        ]
        minutes = sum(outcome.judged_seconds for outcome in self.outcomes) / 60
        return self._runner.finish(TRIALS_PER_CAUSE), Replayed(alarms, minutes)

    def _judged(self, sample: Sample, evidence: Evidence, scores: list[Score], ruling: Ruling) -> None:
        self._learned |= self._keyframes.is_copy(sample.measurements.picture, self._segment, sample.t, False)
        motion = evidence.appearance.motion
        frame = JudgedFrame(sample, evidence.timing, motion.matrix if motion else None, self._detector)
        plain = [each._replace(value=each.value / self._settings.sensitivity) for each in scores]
        self._runner.add(frame, plain, ruling.state == "blind")
