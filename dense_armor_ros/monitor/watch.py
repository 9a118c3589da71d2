"""Watching with one model: from a placed frame to its verdict."""

import math
from dataclasses import replace

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.monitor.alarm import Alarm
from dense_armor_ros.monitor.inputs.preprocessor import realigned
from dense_armor_ros.monitor.inputs.synchronizer import InputSynchronizer
from dense_armor_ros.monitor.judge import CALM, Judge, Judgement
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.monitor.verdict import Verdict
from dense_armor_ros.sync.timeline import FrameTime


class OtherJoints(InputError):
    """The joints that arrive are not those that the model learned."""


class Watch:
    def __init__(self, model: Model, watched: np.ndarray, senses: InputSynchronizer) -> None:
        self.judge = Judge(model, watched)
        self._senses, self._alarm = senses, Alarm()
        self._calm: Verdict | None = None  # the last verdict, if it gave no reason to look closer
        self._started_at = math.nan

    def accept(self) -> None:
        self.judge.accept()
        self._alarm = Alarm()

    def process(
        self, image: np.ndarray, depth: bool, when: FrameTime, arrival: float, settings: Settings
    ) -> Verdict:
        model, senses = self.judge.model, self._senses
        picture = realigned(model.camera.picture(image, depth), model.realign)
        if self._calm and senses.adds_nothing(picture, when):
            return self._calm
        if when.restarted:
            self.judge.restart()
        self._started_at = arrival if math.isnan(self._started_at) else self._started_at
        names = model.joint_names
        contested = not set(names).isdisjoint(senses.timeline.conflicts)
        heard = not (when.restarted or contested or senses.missing(names, when, arrival))
        sample = senses.sample(picture, when, names if heard else ())
        if not model.camera.resolves(image):
            sample = sample._replace(view=sample.view._replace(sharpness=math.nan))
        period = senses.timeline.sampling(names, when.t)[0]
        found = self.judge.judge(sample, period, settings.sensitivity, bool(self._alarm.cause))
        self._alarm.update(when.t, found.cause, settings)
        verdict = self._verdict(found, heard)
        if not heard and (contested or self._joints_lost(arrival, settings.input_timeout)):
            verdict = replace(verdict, state="blind", cause="no_joints", score=math.nan)
        self._calm = verdict if verdict.score < CALM and not verdict.alarm else None
        return verdict

    def _verdict(self, found: Judgement, heard: bool) -> Verdict:
        evidence, motion, mask = found.evidence, found.evidence.motion, found.mask
        if mask is not None:
            mask = realigned(mask, cv2.invertAffineTransform(self.judge.model.realign))
        return Verdict(
            0.0,
            "alarm" if self._alarm.cause else "watching",
            found.score,
            self._alarm.cause,
            confidence=evidence.confidence if heard else math.nan,
            channels=found.channels,
            lag=self.judge.lag,
            joint_motion=motion.expected if motion else math.nan,
            picture_motion=motion.seen if motion else math.nan,
            seen=evidence.view.picture,
            expected=evidence.recall.expected,
            mask=mask,
            flow=self._senses.viewer.last_flow,
        )

    def _joints_lost(self, arrival: float, timeout: float) -> bool:
        timeline, names = self._senses.timeline, self.judge.model.joint_names
        if not names or arrival - self._started_at < timeout:
            return False
        if timeline.names and set(names).isdisjoint(timeline.names):
            raise OtherJoints(
                f"the joints are {', '.join(timeline.names)}, and the model learned {', '.join(names)}: "
                "choose the other joint topic, or learn anew"
            )
        if lost := timeline.stale(names, arrival, timeout):
            timeline.note(f"the model needs the joints {', '.join(lost)}, which do not arrive")
        return bool(lost)
