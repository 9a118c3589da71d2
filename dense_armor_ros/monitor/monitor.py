"""The monitor: frames and joints in, a verdict for each frame out."""

import math
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.monitor.inputs.synchronizer import InputFrame, InputSynchronizer, JointInput
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.monitor.stages import FrameTap, Stages
from dense_armor_ros.monitor.training.online import OnlineLearning
from dense_armor_ros.monitor.verdict import Verdict


class _Waiting:
    """Between two models: nothing is judged, and nothing is learned."""

    def configure(self, settings: Settings) -> None: ...

    def process(self, frame: InputFrame) -> Verdict:
        return Verdict(0.0, "learning")


class Monitor(JointInput):
    """Without a model it learns for `settings.learn_seconds`, fits one, and then watches.

    The fit goes to `executor`, if there is one, and the state stays `learning` until it is done.
    `stamp` is a message's own time in seconds, 0 if unset. `arrival` is from a steady clock.
    """

    _mode: Stages | OnlineLearning | _Waiting
    _last: Verdict

    def __init__(
        self,
        model: Model | None = None,
        settings: Settings | None = None,
        executor: Executor | None = None,
        tap: FrameTap | None = None,
    ) -> None:
        self._settings, self._executor, self._tap = settings or Settings(), executor, tap
        self._inputs = InputSynchronizer()
        self._notes: list[str] = []
        self._dropped = 0
        self._any_frame, self._usable_at = False, math.inf
        self._stamp_offset = 0.0
        self._start(model)

    @property
    def model(self) -> Model | None:
        """None while it learns. Set it to watch with another model from the next frame on."""
        return self._mode.model if isinstance(self._mode, Stages) else None

    @model.setter
    def model(self, model: Model | None) -> None:
        if isinstance(self._mode, OnlineLearning):
            self._mode.cancel()
        self._start(model)

    @property
    def fitting(self) -> bool:
        """Whether it has seen enough, and waits for the executor."""
        return isinstance(self._mode, OnlineLearning) and self._mode.fitting

    @property
    def joint_positions(self) -> dict[str, float]:
        """By name, at the last frame."""
        return self._inputs.timeline.positions_at_frame()

    @property
    def settings(self) -> Settings:
        return self._settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self._mode.configure(settings)
        self._settings = settings

    def process(self, image: np.ndarray | None, stamp: float, arrival: float, depth: bool = False) -> Verdict:
        """Judge a grey or RGB image, or with `depth` one in metres. None is a frame that could not be read.

        Raises InputError if the image or the joints cannot be those that the model learned.
        """
        frame, lost = self._inputs.receive(image, stamp, arrival, depth)
        self._dropped += lost
        self._stamp_offset = stamp - arrival if stamp else 0.0
        self._usable_at = min(self._usable_at, arrival)
        self._any_frame = True
        if frame is None:
            verdict = self._last.unjudged()
            if arrival - self._usable_at > self._settings.input_timeout:
                verdict = self._last = Verdict(0.0, "blind", cause="no_images")
        else:
            self._usable_at = arrival
            verdict = self._step(frame)
        notes, self._notes = (*self._inputs.timeline.take_notes(), *self._notes), []
        return replace(verdict, stamp=stamp or arrival, dropped=self._dropped, notes=notes)

    def silence(self, now: float) -> Verdict | None:
        """A `blind` verdict while no images arrive, else None. Call it from a steady timer."""
        self._usable_at, timeout = min(self._usable_at, now), self._settings.input_timeout
        never_came = not self._any_frame and now - self._usable_at > timeout
        if never_came or self._inputs.timeline.images_stopped(now, timeout):
            self._last = Verdict(now + self._stamp_offset, "blind", cause="no_images", dropped=self._dropped)
            return self._last
        return None

    def await_joints(self, pending: bool) -> None:
        """For replay: while a recorder has yet to find a joint topic, missing joints are not `blind`."""
        self._inputs.joints_pending = pending

    def accept(self) -> str:
        """Take the present scene as normal, and say what that changed.

        Raises InputError while it learns, is blind, or the camera is frozen or covered.
        """
        if not isinstance(self._mode, Stages):
            raise InputError("nothing was accepted, because the monitor is still learning")
        accepted = self._mode.accept(self._last)
        self._last = Verdict(0.0, "watching")
        return accepted

    def await_model(self) -> None:
        """Follow the inputs in the state `learning`, but learn nothing, until `model` is set."""
        self.model = None
        self._mode, self._notes = _Waiting(), []

    def relearn(self) -> None:
        """Forget the model, and learn anew."""
        self.model = None

    def _start(self, model: Model | None) -> None:
        if model is None:
            self._mode = OnlineLearning(self._inputs, self._settings, self._executor)
            seconds = self._settings.learn_seconds
            self._notes.append(f"no model: learning from the first {seconds:g} s, which must be normal work")
        else:
            self._mode = Stages(model, self._inputs, self._settings, self._tap)
        self._last = Verdict(0.0, "watching" if model else "learning")  # an unreadable frame keeps its state

    def _step(self, frame: InputFrame) -> Verdict:
        before, self._last = self._last, Verdict(0.0, "blind", cause="no_images")  # if the frame is refused
        verdict = self._last = self._mode.process(frame) or before.unjudged()
        if isinstance(self._mode, OnlineLearning) and (model := self._mode.result()):
            self._notes += [*self._mode.warnings, *model.summary()]
            self._start(model)
        return verdict
