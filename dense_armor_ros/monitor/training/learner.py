"""Learns from recordings of normal work."""

from dataclasses import replace

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.monitor.inputs.camera import Camera
from dense_armor_ros.monitor.inputs.preprocessor import realigned
from dense_armor_ros.monitor.inputs.regions import watched_area
from dense_armor_ros.monitor.inputs.sample import Sample, from_columns, to_columns
from dense_armor_ros.monitor.inputs.synchronizer import InputFrame, InputSynchronizer, JointInput
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.model.pose_memory import SIZE
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.monitor.training.fit import train
from dense_armor_ros.monitor.training.keyframes import KeyframeBuffer
from dense_armor_ros.monitor.training.normal_work import NormalWork, Topics

LEAST_SAMPLES = 12
_SEGMENTS_PER_RECORDING = 2**16


class Learner(JointInput):
    """Takes frames and joints as a `Monitor` does, in fixed memory. With `base` it adds to that model."""

    def __init__(self, settings: Settings | None = None, base: Model | None = None) -> None:
        self.settings, self._base = settings or Settings(), base
        self.seconds = base.seconds if base else 0.0
        self._camera = base.camera if base else None
        self._keyframes, self._inputs = KeyframeBuffer(), InputSynchronizer()
        self._first_segment = self._frames = 0
        self._last: Sample | None = None
        self._heard: set[str] = set()
        self.topics = base.topics if base else Topics()  # the model keeps them
        if base:
            self._first_segment = int(base.keyframes["segment"].max()) + 1
            for row in range(len(base.keyframes["t"])):
                self._keyframes.add(from_columns(base.keyframes, row), base.joint_names)

    @property
    def has_enough(self) -> bool:
        """Whether `finish` has the least that it needs."""
        return len(self._keyframes.samples()[1]) >= LEAST_SAMPLES

    def start_recording(self) -> None:
        """What comes next does not follow from what came before."""
        self._inputs = InputSynchronizer()
        self._first_segment += _SEGMENTS_PER_RECORDING

    def process(self, image: np.ndarray | None, stamp: float, arrival: float, depth: bool = False) -> None:
        if frame := self._inputs.receive(image, stamp, arrival, depth)[0]:
            self.learn_from(self._inputs, frame)

    def learn_from(self, inputs: InputSynchronizer, frame: InputFrame) -> Sample | None:
        """`process`, for a frame that `inputs` has already received."""
        image, depth, when, arrival = frame
        self._camera = self._camera or Camera.of(image, depth)
        if self._camera is None:
            inputs.timeline.note("the images are blank: learning starts with the first that shows something")
            return None
        picture = self._camera.picture(image, depth)
        picture = realigned(picture, self._base.realign) if self._base else picture
        self._frames += 1
        self.seconds += when.interval if when.interval > 0 else 0.0
        if self._last is None or not inputs.adds_nothing(picture, when):
            self._heard.update(inputs.timeline.names)
            wanted = self._base.joint_names if self._base else self.settings.joints or inputs.timeline.names
            missing = inputs.missing(wanted, when, arrival)
            names = tuple(name for name in wanted if name not in missing)
            self._last = inputs.sample(picture, when, names)
            self._keyframes.add(self._last._replace(segment=self._last.segment + self._first_segment), names)
        return self._last

    def finish(self) -> Model:
        """Fit and calibrate, which takes seconds. Raises InputError if there is far too little to go on."""
        return train(self.normal_work())

    def normal_work(self) -> NormalWork:
        """What `finish` fits."""
        needed = self._base.joint_names if self._base else self.settings.joints
        if unheard := [name for name in needed if name not in self._heard]:
            raise InputError(
                f"the joints {', '.join(unheard)} were never heard, only "
                f"{', '.join(sorted(self._heard)) or 'none'}: check the joint topics and names"
            )
        names, samples = self._keyframes.samples()
        if self._camera is None or len(samples) < LEAST_SAMPLES or not self._frames:
            raise InputError(
                f"{self._frames} usable frames are too little to learn from: record minutes of normal work"
            )
        settings, base = self.settings, self._base
        work = NormalWork(
            camera=self._camera,
            joint_names=names,
            keyframes=to_columns(samples),
            seconds=self.seconds,
            watched=base.watched_by(settings)
            if base
            else watched_area(settings.watch, settings.ignore, SIZE),
            declared_mount=base.declared_mount if base and settings.mount == "auto" else settings.mount,
            topics=self.topics,
        )
        return (
            replace(work, accepted=base.accepted, realign=base.realign, labeller=base.labeller)
            if base
            else work
        )
