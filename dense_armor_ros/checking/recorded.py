"""Tries a model on recordings of normal work."""

from collections.abc import Callable
from typing import NamedTuple

from dense_armor_ros.checking.alarms import FalseAlarm
from dense_armor_ros.checking.seen import SeenWork
from dense_armor_ros.errors import InputError
from dense_armor_ros.monitor.decision import Ruling
from dense_armor_ros.monitor.inputs.sample import Sample
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.model.observation import Evidence, ObservationModel
from dense_armor_ros.monitor.monitor import Monitor
from dense_armor_ros.monitor.scoring import Score
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.monitor.trials.clips import JudgedFrame, PreparedModel
from dense_armor_ros.monitor.trials.record import TrialRecord
from dense_armor_ros.monitor.trials.runner import TrialRunner
from dense_armor_ros.recordings.recording import Recording
from dense_armor_ros.replay.outcome import LEAST_JUDGED, Outcome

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
        self._detector, self._seen = PreparedModel(model, observation), SeenWork(model)

    def add(self, outcome: Outcome, recording: Recording, on_frame: Callable[[], None]) -> str:
        """Fills `outcome` in. Gives the reason why the recording does not count, if there is one."""
        self._runner.start(str(outcome.recording))
        self._seen.start()
        for step in recording.judge(Monitor(self._model, self._settings, tap=self._judged)):
            if self._seen.surely_learned:
                break
            self._seen.add_step(step)
            outcome.add(step)
            outcome.notes += step.verdict.notes
            if step.image is not None:
                on_frame()
        if reason := self._seen.finish():
            self._runner.discard()
            return reason
        outcome.finish()
        blind = [each for each in outcome.findings if each.event.state == "blind"]
        if sum(each.seconds for each in blind) > (1 - LEAST_JUDGED) * outcome.seconds:
            raise InputError(
                f"most of {outcome.recording} is blind ({blind[0].event.cause}), so it says nothing of the "
                "model. Give it the model's camera and joints, or leave it out."
            )
        outcome.problems = recording.problems
        outcome.check_coverage(recording.late_start)
        self.outcomes.append(outcome)
        return ""

    def finish(self) -> tuple[TrialRecord, Replayed]:
        alarms = [
            FalseAlarm(str(outcome.recording), each.event.cause, each.start)
            for outcome in self.outcomes
            for each in outcome.findings
        ]
        minutes = sum(outcome.judged_seconds for outcome in self.outcomes) / 60
        return self._runner.finish(TRIALS_PER_CAUSE), Replayed(alarms, minutes)

    def _judged(self, sample: Sample, evidence: Evidence, scores: list[Score], ruling: Ruling) -> None:
        self._seen.add_sample(sample)
        motion = evidence.appearance.motion
        frame = JudgedFrame(sample, evidence.timing, motion.matrix if motion else None, self._detector)
        plain = [each._replace(value=each.value / self._settings.sensitivity) for each in scores]
        self._runner.add(frame, plain, ruling.state == "blind")
