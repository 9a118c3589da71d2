"""A frame's way through a model: inputs, evidence, channels, decision, verdict."""

import math
from collections.abc import Callable
from dataclasses import replace
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.monitor.channels.moved import Moved
from dense_armor_ros.monitor.decision import MUTABLE, Decision, FrameContext, Ruling
from dense_armor_ros.monitor.inputs.preprocessor import realigned
from dense_armor_ros.monitor.inputs.sample import Sample
from dense_armor_ros.monitor.inputs.synchronizer import InputFrame, InputSynchronizer
from dense_armor_ros.monitor.inputs.transients import ExposureRamp, JumpFilter
from dense_armor_ros.monitor.model.appearance.log_colour import PICTURE_SIZE
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.model.observation import Evidence, ObservationModel
from dense_armor_ros.monitor.model.observer import Observer
from dense_armor_ros.monitor.naming import EventNamer, MutedArea
from dense_armor_ros.monitor.scoring import Score, Scorer, joined
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.monitor.verdict import Verdict
from dense_armor_ros.sync.turns import TurnAligner

_MOST_ACCEPTED = 8  # pictures; a later one shows the earlier things too, if they are still there
# Preparing a model takes longer than judging a short recording, so its monitors share the result.
_PREPARED: WeakKeyDictionary[Model, ObservationModel] = WeakKeyDictionary()
FrameTap = Callable[[Sample, Evidence, list[Score], Ruling], None]  # is shown each frame that is judged


def _observation(model: Model, settings: Settings) -> ObservationModel:
    watched, known = model.watched_by(settings), _PREPARED.get(model)
    if known is None or not np.array_equal(known.watched, watched):
        known = _PREPARED[model] = ObservationModel(model.keyframes, model.mount, watched, model.accepted)
    return known


class Stages:
    """Hands each stage's value to the next. It holds no policy of its own."""

    def __init__(
        self, model: Model, inputs: InputSynchronizer, settings: Settings, tap: FrameTap | None = None
    ) -> None:
        self.model, self._inputs, self._settings, self._tap = model, inputs, settings, tap
        self._observer, self._scorer, self._decision = (
            Observer(_observation(model, settings)),
            Scorer(model),
            Decision(),
        )
        self._intruder, self._event = EventNamer(model.labeller), EventNamer(model.labeller)
        self._evidence: Evidence | None = None
        self._ramp, self._jumps = ExposureRamp(model.keyframes["picture"]), JumpFilter()
        self._restarted = False  # since the last frame that was judged
        self._muted, self._intruding = MutedArea(), False
        self._calm: Verdict | None = None  # the last verdict, if it gave no reason to look closer
        self._started_at = math.inf
        inputs.turns = TurnAligner(model.joint_names, model.keyframes["pose"])
        self._check_mute()

    def configure(self, settings: Settings) -> None:
        if (settings.watch, settings.ignore) != (self._settings.watch, self._settings.ignore):
            self._observer.observation = _observation(self.model, settings)
        self._settings = settings
        self._check_mute()

    def process(self, frame: InputFrame) -> Verdict | None:
        """None for a frame that is held back."""
        picture = realigned(self.model.camera.picture(frame.image, frame.depth), self.model.realign)
        lit = self._inputs.alternation.skips(picture, frame.when.lost, frame.when.interval)
        if self._calm and (lit or self._inputs.adds_nothing(picture, frame.when)):
            return self._calm
        if lit:
            return None
        self._started_at = min(self._started_at, frame.arrival)
        self._restarted |= frame.when.restarted
        frame = frame._replace(when=frame.when._replace(restarted=self._restarted))
        debounced = self._settings.trigger_seconds > 0
        if self._ramp.holds(picture, frame.when) or (debounced and self._jumps.holds(picture, frame.when)):
            self._calm = None
            return None
        if self._restarted:
            self._restarted = False
            for stage in (self._observer, self._scorer, self._decision):
                stage.restart()
        return self._judge(frame, picture, self._jumps.changed_at if debounced else math.inf)

    def _judge(self, frame: InputFrame, picture: np.ndarray, changed_at: float) -> Verdict:
        model, inputs, settings = self.model, self._inputs, self._settings
        timeout = math.inf if inputs.joints_pending else settings.input_timeout
        joints = inputs.joint_status(model.joint_names, frame, self._started_at, timeout)
        sample = inputs.sample(picture, frame.when, model.joint_names if joints.heard else ())
        if not model.camera.resolves(frame.image):
            sample = sample._replace(measurements=sample.measurements._replace(sharpness=math.nan))

        evidence = self._evidence = self._observer.observe(sample, joints, self._muted.at(sample.t))
        scores, masks = self._scorer.score(evidence, settings.sensitivity)
        shown = self._shown(evidence, joints.heard)
        label = self._intruder.update(self._intrusion(shown, scores, masks), self._intruding)
        context = FrameContext("no_joints" if joints.lost else "", label, changed_at, inputs.joints_pending)
        ruling = self._decision.update(sample.t, scores, settings, context)
        if self._tap:
            self._tap(sample, evidence, scores, ruling)

        self._intruding = ruling.muted or MUTABLE in ruling.causes
        if label in settings.mute and MUTABLE in masks:
            self._muted.add(sample.t, masks[MUTABLE])
        if ruling.camera_sound:
            self._observer.follow_lag(sample, evidence)
        obscured = any(cause.startswith("camera_") for cause in masks)
        self._observer.remember(evidence, joined(list(masks.values())), obscured)
        verdict = self._verdict(shown, ruling, masks, label)
        self._calm = verdict if ruling.calm else None
        return verdict

    def accept(self, last: Verdict) -> str:
        """Take the scene of the `last` verdict as normal, and say what that changed."""
        causes, evidence, model = self._decision.accept(last.state, last.causes), self._evidence, self.model
        if evidence is None:
            raise InputError("nothing was accepted, because no image has been judged yet")
        said = []
        if "camera_moved" in causes and isinstance(moved := model.channels[Moved.name], Moved):
            # Later pictures are turned back to the learned view, so all that was learned still holds.
            step = moved.displacement(evidence.measurements.picture).matrix(PICTURE_SIZE)
            self.model = replace(model, realign=model.realign @ np.vstack([step, (0, 0, 1)]))
            said.append("accepted the camera's new position")
        elif seen := [cause for cause in causes if cause != "joint_mismatch"]:
            pictures = np.concatenate([model.accepted, evidence.measurements.picture[None]])
            self.model = replace(model, accepted=pictures[-_MOST_ACCEPTED:])
            said.append(f"accepted the present picture as normal ({', '.join(seen)})")
        if "joint_mismatch" in causes:
            said.append("cleared joint_mismatch, which returns if joints and picture still disagree")
        if said:
            self._observer.observation, self._calm = _observation(self.model, self._settings), None
            self._observer.forget_pictures()
            self._scorer.restart()
        return "; ".join(said) or "nothing to accept: the scene is normal"

    def _check_mute(self) -> None:
        classes = self.model.labeller.classes if self.model.labeller else ()
        for name in set(self._settings.mute) - set(classes):
            self._inputs.timeline.note(
                f"mute: the model has no class {name!r}; it has {', '.join(classes) or 'none'}"
            )

    def _shown(self, evidence: Evidence, joints_heard: bool) -> Verdict:
        """The part of the verdict that shows the evidence."""
        motion = evidence.motion
        return Verdict(
            0.0,
            "watching",
            confidence=evidence.confidence if joints_heard else math.nan,
            lag=self._observer.lag,
            joint_motion=motion.expected if motion else math.nan,
            picture_motion=motion.seen if motion else math.nan,
            seen=evidence.measurements.picture,
            expected=evidence.appearance.expected,
            flow=self._inputs.preprocessor.last_flow,
        )

    def _intrusion(self, shown: Verdict, scores: list[Score], masks: dict[str, np.ndarray]) -> Verdict | None:
        """The verdict that an intrusion alone would give, for the labeller."""
        if MUTABLE not in masks or self.model.labeller is None:
            return None
        score = max(each.value for each in scores if each.cause == MUTABLE and not each.reason)
        return replace(shown, state="alarm", cause=MUTABLE, score=score, mask=self._in_image(masks[MUTABLE]))

    def _verdict(self, shown: Verdict, ruling: Ruling, masks: dict[str, np.ndarray], label: str) -> Verdict:
        cause = ruling.causes[0] if ruling.causes else ""
        verdict = replace(
            shown,
            state=ruling.state,
            score=ruling.score,
            cause=cause,
            causes=ruling.causes,
            joint=ruling.joint,
            channels=ruling.channels,
            unavailable=ruling.unavailable,
            mask=self._in_image(joined(list(masks.values()))),
        )
        other = ruling.state == "alarm" and cause != MUTABLE and not cause.startswith("camera_")
        other_label = self._event.update(verdict if other else None)
        label = label if cause == MUTABLE or (ruling.muted and not cause) else other_label
        return replace(verdict, label=label) if label else verdict

    def _in_image(self, mask: np.ndarray | None) -> np.ndarray | None:
        """A mask of the learned view, where the camera sees it now."""
        return None if mask is None else realigned(mask, cv2.invertAffineTransform(self.model.realign))
