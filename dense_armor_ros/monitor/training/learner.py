"""Learns from recordings of normal work."""

from dataclasses import replace

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.monitor.inputs.camera import Camera
from dense_armor_ros.monitor.inputs.preprocessor import realigned
from dense_armor_ros.monitor.inputs.regions import watched_area
from dense_armor_ros.monitor.inputs.sample import Sample, from_columns, to_columns
from dense_armor_ros.monitor.inputs.synchronizer import InputSynchronizer, JointInput
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.model.pose_memory import SIZE
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.monitor.training.fit import train
from dense_armor_ros.monitor.training.keyframes import KeyframeBuffer
from dense_armor_ros.sync.timeline import FrameTime

LEAST_SAMPLES = 12
_TAKES_PER_RECORDING = 2**16


class Learner(JointInput):
    """Takes frames and joints as a `Monitor` does, in fixed memory. With `base` it adds to that model."""

    def __init__(self, settings: Settings | None = None, base: Model | None = None) -> None:
        self.settings, self._base = settings or Settings(), base
        self.seconds = base.seconds if base else 0.0
        self._camera = base.camera if base else None
        self._experience, self._senses = KeyframeBuffer(), InputSynchronizer()
        self._first_take = self._frames = 0
        self._last: Sample | None = None
        self._heard: set[str] = set()
        if base:
            self._first_take = int(base.samples["take"].max()) + 1
            for row in range(len(base.samples["t"])):
                self._experience.add(from_columns(base.samples, row), base.joint_names)

    @property
    def has_enough(self) -> bool:
        """Whether `finish` has the least that it needs."""
        return len(self._experience.samples()[1]) >= LEAST_SAMPLES

    def start_recording(self) -> None:
        """What comes next does not follow from what came before."""
        self._senses = InputSynchronizer()
        self._first_take += _TAKES_PER_RECORDING

    def process(self, image: np.ndarray | None, stamp: float, arrival: float, depth: bool = False) -> None:
        image, when = self._senses.receive(image, stamp, arrival, depth)
        if image is not None:
            self.learn_from(self._senses, image, when, arrival, depth)

    def learn_from(
        self, senses: InputSynchronizer, image: np.ndarray, when: FrameTime, arrival: float, depth: bool
    ) -> Sample | None:
        """`process`, for a frame that `senses` has already received."""
        self._camera = self._camera or Camera.of(image, depth)
        if self._camera is None:
            senses.timeline.note("the images are blank: learning starts with the first that shows something")
            return None
        picture = self._camera.picture(image, depth)
        picture = realigned(picture, self._base.realign) if self._base else picture
        self._frames += 1
        self.seconds += when.interval if when.interval > 0 else 0.0
        if self._last is None or not senses.adds_nothing(picture, when):
            self._heard.update(senses.timeline.names)
            wanted = self._base.joint_names if self._base else self.settings.joints or senses.timeline.names
            missing = senses.missing(wanted, when, arrival)
            names = tuple(name for name in wanted if name not in missing)
            self._last = senses.sample(picture, when, names)
            self._experience.add(self._last._replace(take=self._last.take + self._first_take), names)
        return self._last

    def finish(self) -> Model:
        """Fit and calibrate, which takes seconds. Raises InputError if there is far too little to go on."""
        needed = self._base.joint_names if self._base else self.settings.joints
        if unheard := [name for name in needed if name not in self._heard]:
            raise InputError(
                f"the joints {', '.join(unheard)} were never heard, only "
                f"{', '.join(sorted(self._heard)) or 'none'}: check the joint topics and names"
            )
        names, samples = self._experience.samples()
        if self._camera is None or len(samples) < LEAST_SAMPLES or not self._frames:
            raise InputError(
                f"{self._frames} usable frames are too little to learn from: record minutes of normal work"
            )
        watched = watched_area(self.settings.watch, self.settings.ignore, SIZE)
        model = train(self._camera, names, to_columns(samples), self.seconds, watched)
        return (
            replace(model, labeller=self._base.labeller, realign=self._base.realign) if self._base else model
        )
