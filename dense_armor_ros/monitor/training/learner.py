"""Learns from recordings of normal work."""

import difflib
import math
from dataclasses import replace

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.monitor.inputs.camera import Camera
from dense_armor_ros.monitor.inputs.preprocessor import realigned
from dense_armor_ros.monitor.inputs.regions import watched_area
from dense_armor_ros.monitor.inputs.sample import Sample, from_columns, to_columns
from dense_armor_ros.monitor.inputs.synchronizer import InputFrame, InputSynchronizer, JointInput
from dense_armor_ros.monitor.inputs.transients import SETTLING_S, JumpFilter, thumbnail
from dense_armor_ros.monitor.model.appearance.log_colour import PICTURE_SIZE
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.monitor.training.copies import Copy, CopyFinder
from dense_armor_ros.monitor.training.duplicates import DuplicateFinder
from dense_armor_ros.monitor.training.fit import train
from dense_armor_ros.monitor.training.keyframes import KeyframeBuffer
from dense_armor_ros.monitor.training.normal_work import NormalWork, Topics
from dense_armor_ros.monitor.training.screening import NOISY_GRAIN
from dense_armor_ros.monitor.training.selection import Selection
from dense_armor_ros.monitor.training.usage import DUPLICATE, RecordingUse
from dense_armor_ros.sync.turns import TurnAligner

LEAST_SAMPLES = 12
_BLANK, _OFF_SCALE = "blank pictures", "levels outside those of the other pictures"
_SEGMENTS_PER_RECORDING = 2**24
_DISCOVERY_S = 5.0  # a joint that has not been heard by then is probably misspelt
_BLANK_LEVELS = 3  # the range of a blank picture's thumbnail
_CLIPPED_SHARE, _LOST_SHARE = 0.05, 0.5  # of the pixels, outside a camera's range of levels


class Learner(JointInput):
    """Takes frames and joints as a `Monitor` does, in fixed memory. With `base` it adds to that model.

    It leaves out what is plainly not normal work. After `finish`, `report` says what and why.
    """

    def __init__(self, settings: Settings | None = None, base: Model | None = None) -> None:
        self.settings, self._base = settings or Settings(), base
        self.uses: list[RecordingUse] = []
        self.report: list[str] = []
        self.joint_trouble = ""  # names the joints that are needed and, after some seconds, still unheard
        self._camera = base.camera if base else None
        self._keyframes, self._duplicates = KeyframeBuffer(), DuplicateFinder()
        self._copy_finder = CopyFinder(())
        self._copies: list[Copy] = []  # in the recordings before the present one
        self._first_segment = int(base.keyframes["segment"].max()) + 1 if base else 0
        self._heard: set[str] = set()
        names, poses = (base.joint_names, base.keyframes["pose"]) if base else ((), None)
        self._turns = TurnAligner(names, poses, grows=True)
        self._frames, self._off_scale_s = 0, 0.0
        if base:
            if self.settings.joints and set(self.settings.joints) != set(base.joint_names):
                raise InputError(
                    f"an extended model keeps its joints ({', '.join(base.joint_names) or 'none'}): "
                    "leave out `joints`, or learn anew"
                )
            for row in range(len(base.keyframes["t"])):
                self._keyframes.add(from_columns(base.keyframes, row), base.joint_names)
            self._duplicates.reset(self._keyframes.samples(()))
        self.start_recording()

    @property
    def seconds(self) -> float:
        """Of normal work so far, the base model's included."""
        return (self._base.seconds if self._base else 0.0) + sum(use.used for use in self.uses)

    @property
    def has_enough(self) -> bool:
        """Whether it holds the least that `finish` needs."""
        return len(self._keyframes) >= LEAST_SAMPLES

    def start_recording(self, name: str = "", topics: Topics | None = None, marked: bool = False) -> None:
        """What comes next does not follow from what came before.

        With `marked`, the user has said that the frames to come are normal: they are all kept, however odd
        they look. Give `process` only those frames, with any gaps between them, and the joints throughout.
        """
        self._inputs, self._jumps = InputSynchronizer(), JumpFilter()
        self._copies += self._copy_finder.copies()
        known = [] if marked else self._keyframes.samples(())
        self._copy_finder = CopyFinder(
            each for each in known if not any(copy.holds(each) for copy in self._copies)
        )
        self._last: Sample | None = None
        self._segment, self._started_at, self._restarted = 0, math.inf, False
        if self.uses and not self.uses[-1].seconds and not self.uses[-1].name:
            self.uses.pop()
        self.uses.append(RecordingUse(name, marked, topics or Topics()))

    def take_notes(self) -> list[str]:
        """What to tell the user of the present recording. Each note is given once."""
        return self._inputs.timeline.take_notes()

    def process(self, image: np.ndarray | None, stamp: float, arrival: float, depth: bool = False) -> None:
        if frame := self._inputs.receive(image, stamp, arrival, depth)[0]:
            self.learn_from(self._inputs, frame)

    def learn_from(self, inputs: InputSynchronizer, frame: InputFrame) -> Sample | None:
        """`process`, for a frame that `inputs` has already received. Gives the newest sample."""
        use, when = self.uses[-1], frame.when
        interval = when.interval if when.interval > 0 else 0.0
        self._segment += when.restarted
        self._restarted |= when.restarted
        self._check_joints(inputs, frame.arrival)
        picture, reason = self._picture(frame, interval)
        use.seconds += interval
        if picture is None:
            use.left_out[reason] += interval
            inputs.timeline.note(f"learning leaves out {reason}")
            return self._last
        self._frames += 1
        when, self._restarted = when._replace(restarted=self._restarted), False
        names = self._joints_at(inputs, frame, interval)
        lit = inputs.alternation.skips(picture, when.lost, when.interval)
        if self._last and (lit or inputs.adds_nothing(picture, when)):
            return self._last
        if self._jumps.holds(picture, when):
            return self._last
        inputs.turns = self._turns
        self._last = inputs.sample(picture, when, names)._replace(
            segment=self._segment_number, marked=use.marked
        )
        self._keyframes.add(self._last, names)
        self._duplicates.remember(self._last)
        if self._duplicates.full:
            self._duplicates.reset(self._keyframes.samples(()))
        return self._last

    def finish(self, trials: bool = False) -> Model:
        """Fit and calibrate, which takes seconds. Raises InputError if there is far too little to go on.

        With `trials` the model holds how it did on held-out passes, which takes a few seconds more.
        """
        return train(self.normal_work(), self._recording_of if trials else None)

    def normal_work(self) -> NormalWork:
        """What `finish` fits."""
        settings, base = self.settings, self._base
        if self._frames and (trouble := self._unheard()):
            raise InputError(trouble)
        selection = Selection(self.uses, self._needed, base)
        samples = self._keyframes.samples(selection.joint_names)
        keyframes = to_columns(samples) if samples else {}
        if keyframes:
            origins = np.maximum((keyframes["segment"] - self._first_segment) // _SEGMENTS_PER_RECORDING, -1)
            copies = self._copies + self._copy_finder.copies()
            copied = np.array([any(copy.holds(each) for copy in copies) for each in samples])
            keyframes = dict(selection.keyframes(keyframes, origins, copied))
        for number, use in enumerate(selection.uses):
            use.name = use.name or (f"recording {number + 1}" if len(self.uses) > 1 else "learning")
        self.report = [*map(str, selection.uses), *(f"warning: {each}" for each in selection.warnings)]
        count = len(keyframes.get("t", ())) if self._frames or any(use.seconds for use in self.uses) else 0
        if self._camera is None or count < LEAST_SAMPLES:
            reasons = "; ".join(
                f"of {use.name}, {use.omissions}" for use in selection.uses[:3] if use.omissions
            )
            raise InputError(
                f"{count} usable frames are too little to learn from: record minutes of normal work"
                + (f" (left out {reasons})" if reasons else "")
            )
        work = NormalWork(
            camera=self._camera,
            joint_names=selection.joint_names,
            keyframes=keyframes,
            seconds=(base.seconds if base else 0.0) + sum(use.used for use in selection.uses),
            watched=base.watched_by(settings)
            if base
            else watched_area(settings.watch, settings.ignore, PICTURE_SIZE),
            declared_mount=base.declared_mount if base and settings.mount == "auto" else settings.mount,
            topics=base.topics
            if base and base.topics.image
            else max(selection.uses, key=lambda use: use.used).topics,
        )
        return (
            replace(work, accepted=base.accepted, realign=base.realign, labeller=base.labeller)
            if base
            else work
        )

    @property
    def _needed(self) -> tuple[str, ...]:
        return self._base.joint_names if self._base else self.settings.joints

    @property
    def _segment_number(self) -> int:
        return self._first_segment + (len(self.uses) - 1) * _SEGMENTS_PER_RECORDING + self._segment

    def _recording_of(self, segment: int) -> str:
        if (number := (segment - self._first_segment) // _SEGMENTS_PER_RECORDING) < 0:
            return "earlier learning"
        return self.uses[number].name or f"recording {number + 1}"

    def _picture(self, frame: InputFrame, interval: float) -> tuple[np.ndarray | None, str]:
        """The frame in the learned view, or the reason to leave it out."""
        self._camera = self._camera or Camera.of(frame.image, frame.depth)
        if self._camera is None:
            return None, _BLANK
        clipped = self._camera.clipped_share(frame.image, frame.depth)
        self._off_scale_s += interval * (clipped > _LOST_SHARE)
        if clipped > _CLIPPED_SHARE and not self._base and self.seconds < max(SETTLING_S, self._off_scale_s):
            self._rescale(frame)
        elif clipped > _LOST_SHARE and not self.uses[-1].marked:
            return None, _OFF_SCALE
        picture = self._camera.picture(frame.image, frame.depth)
        if np.ptp(thumbnail(picture), axis=(0, 1)).max() <= _BLANK_LEVELS:
            return None, _BLANK
        picture = realigned(picture, self._base.realign) if self._base else picture
        small = cv2.resize(picture, PICTURE_SIZE, interpolation=cv2.INTER_AREA)
        noisy = self._last is not None and self._last.measurements.grain > NOISY_GRAIN
        copied = self._duplicates.is_copy(small, self._segment_number, frame.when.t, noisy)
        copied |= self._copy_finder.is_copy(small, self._segment_number, frame.when.t)
        return (None, DUPLICATE) if copied else (picture, "")

    def _rescale(self, frame: InputFrame) -> None:
        """The frames that set the range of levels were not typical, as a camera's first are: start anew."""
        if camera := Camera.of(frame.image, frame.depth):
            self._camera, self._keyframes, self._off_scale_s = camera, KeyframeBuffer(), 0.0
            self._restarted = True
            self._segment += 1
            for use in self.uses:
                use.left_out[_OFF_SCALE] += use.used
                use.heard.clear()

    def _joints_at(self, inputs: InputSynchronizer, frame: InputFrame, interval: float) -> tuple[str, ...]:
        """The joints whose positions are known at this frame."""
        wanted = self._needed if self._base or self._needed else inputs.timeline.names
        contested = set(inputs.timeline.conflicts).intersection(wanted)
        unknown = contested.union(inputs.missing(wanted, frame.when, frame.arrival))
        names, use = tuple(name for name in wanted if name not in unknown), self.uses[-1]
        for seconds, each in ((use.heard, names), (use.contested, contested)):
            for name in each:
                seconds[name] += interval
        return names

    def _check_joints(self, inputs: InputSynchronizer, arrival: float) -> None:
        self._heard.update(inputs.timeline.names)
        self._started_at = min(self._started_at, arrival)
        self.joint_trouble = self._unheard() if arrival - self._started_at >= _DISCOVERY_S else ""
        if self.joint_trouble:
            inputs.timeline.note(self.joint_trouble)

    def _unheard(self) -> str:
        if not (unheard := [name for name in self._needed if name not in self._heard]):
            return ""
        near = difflib.get_close_matches(unheard[0], self._heard.difference(self._needed), 1)
        return (
            f"the joints {', '.join(unheard)} were never heard, "
            f"only {', '.join(sorted(self._heard)) or 'none'}: "
            + (f"did you mean {near[0]}?" if near else "check the joint topics and names")
        )
