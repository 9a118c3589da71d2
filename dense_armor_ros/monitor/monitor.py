"""The monitor: frames and joints in, a verdict for each frame out."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from dense_armor_ros.monitor.inputs.regions import watched_area
from dense_armor_ros.monitor.inputs.synchronizer import InputSynchronizer, JointInput
from dense_armor_ros.monitor.labels import describe
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.model.pose_memory import SIZE
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.monitor.training.fit import in_grey
from dense_armor_ros.monitor.training.learner import Learner
from dense_armor_ros.monitor.verdict import Verdict
from dense_armor_ros.monitor.watch import Watch
from dense_armor_ros.sync.timeline import FrameTime


class Monitor(JointInput):
    """Without a model it learns for `settings.learn_seconds`, and then watches.

    `stamp` is a message's own time in seconds, 0 if unset. `arrival` is from a steady clock.
    """

    _last: Verdict

    def __init__(self, model: Model | None = None, settings: Settings | None = None) -> None:
        self._settings = settings or Settings()
        self._watched = watched_area(self._settings.watch, self._settings.ignore, SIZE)
        self._senses = InputSynchronizer()
        self._notes: list[str] = []
        self._dropped = 0
        self._any_frame, self._usable_at = False, math.inf
        self._stamp_offset = 0.0
        self._start(model)

    @property
    def model(self) -> Model | None:
        """None while it learns."""
        return self._watch.judge.model if self._watch else None

    @property
    def settings(self) -> Settings:
        return self._settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        if (settings.watch, settings.ignore) != (self._settings.watch, self._settings.ignore):
            self._watched = watched_area(settings.watch, settings.ignore, SIZE)
            for watch in filter(None, (self._watch, self._in_grey)):
                watch.judge.watch(self._watched)
        self._settings = self._learner.settings = settings

    def process(self, image: np.ndarray | None, stamp: float, arrival: float, depth: bool = False) -> Verdict:
        """Judge a grey or RGB image, or with `depth` one in metres. None is a frame that could not be read.

        Raises InputError if the image or the joints cannot be those that the model learned.
        """
        image, when = self._senses.receive(image, stamp, arrival, depth)
        self._dropped += when.lost
        self._stamp_offset = stamp - arrival if stamp else 0.0
        self._usable_at = min(self._usable_at, arrival)
        self._any_frame = True
        if image is None:
            self._dropped += 1
            verdict = Verdict(0.0, self._last.state, cause=self._last.cause, label=self._last.label)
            if arrival - self._usable_at > self._settings.input_timeout:
                verdict = Verdict(0.0, "blind", cause="no_images")
        else:
            self._usable_at = arrival
            verdict = self._last = (
                self._judge(self._watch, image, depth, when, arrival)
                if self._watch
                else self._learn(image, depth, when, arrival)
            )
        notes, self._notes = (*self._senses.timeline.take_notes(), *self._notes), []
        return replace(verdict, stamp=stamp or arrival, dropped=self._dropped, notes=notes)

    def silence(self, now: float) -> Verdict | None:
        """A `blind` verdict while no images arrive, else None. Call it from a steady timer."""
        self._usable_at, timeout = min(self._usable_at, now), self._settings.input_timeout
        never_came = not self._any_frame and now - self._usable_at > timeout
        if never_came or self._senses.timeline.images_stopped(now, timeout):
            return Verdict(now + self._stamp_offset, "blind", cause="no_images", dropped=self._dropped)
        return None

    def accept(self) -> None:
        """Take the present scene as normal."""
        for watch in filter(None, (self._watch, self._in_grey)):
            watch.accept()
        if self._last.state == "alarm":
            self._last = Verdict(0.0, "watching")

    def relearn(self) -> None:
        """Forget the model, and learn anew."""
        self._start(None)

    def _start(self, model: Model | None) -> None:
        self._watch = Watch(model, self._watched, self._senses) if model else None
        self._in_grey: Watch | None = None  # stands in while a colour camera sends grey
        self._learner = Learner(self._settings)
        self._last = Verdict(0.0, "watching" if model else "learning")  # an unreadable frame keeps its state
        self._event: deque[np.ndarray] = deque(maxlen=60)
        if model is None:
            seconds = self._settings.learn_seconds
            self._notes.append(f"no model: learning from the first {seconds:g} s, which must be normal work")

    def _learn(self, image: np.ndarray, depth: bool, when: FrameTime, arrival: float) -> Verdict:
        sample = self._learner.learn_from(self._senses, image, when, arrival, depth)
        if self._learner.seconds >= self._settings.learn_seconds and self._learner.has_enough:
            model = self._learner.finish()
            self._start(model)
            self._notes += model.summary()
        seen = sample.view.picture if sample else None
        return Verdict(0.0, "learning", seen=seen, flow=self._senses.viewer.last_flow)

    def _judge(
        self, watch: Watch, image: np.ndarray, depth: bool, when: FrameTime, arrival: float
    ) -> Verdict:
        model = watch.judge.model
        if model.camera.colour and image.ndim == 2:
            if self._in_grey is None:
                model.camera.picture(image, depth)  # refuses another view before the costly fit
                self._notes.append("the model learned in colour and the images are grey: fitting it in grey")
                self._in_grey = Watch(in_grey(model, self._watched), self._watched, self._senses)
            watch = self._in_grey
        return self._labelled(watch.process(image, depth, when, arrival, self._settings), watch.judge.model)

    def _labelled(self, verdict: Verdict, model: Model) -> Verdict:
        """Name the event with a taught class, and drop the alarm if that class is muted."""
        classes = model.labeller.classes if model.labeller else ()
        for name in set(self._settings.mute) - set(classes):
            self._senses.timeline.note(
                f"mute: the model has no class {name!r}; it has {', '.join(classes) or 'none'}"
            )
        if (
            model.labeller is None
            or verdict.state == "blind"
            or verdict.cause.startswith("camera_")
            or not (verdict.alarm or verdict.score > 1)
        ):
            self._event.clear()
            return verdict
        self._event.append(describe(verdict))
        if not verdict.alarm:
            return verdict
        label = model.labeller.label(self._event)
        if label and label in self._settings.mute:
            return replace(verdict, state="watching", cause="", label=label)
        return replace(verdict, label=label)
