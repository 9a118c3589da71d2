"""Tells a recording that is no new evidence, since the model has learned it or it was checked already."""

import cv2

from dense_armor_ros.monitor.inputs.preprocessor import realigned
from dense_armor_ros.monitor.inputs.sample import Sample, from_columns
from dense_armor_ros.monitor.model.appearance.log_colour import PICTURE_SIZE
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.training.copies import CopyFinder
from dense_armor_ros.monitor.training.duplicates import DuplicateFinder
from dense_armor_ros.monitor.training.keyframes import KeyframeBuffer
from dense_armor_ros.monitor.training.screening import NOISY_GRAIN
from dense_armor_ros.recordings.recording import Step

LEARNED, CHECKED = "the model learned from it", "it is a copy of another that was given"


class SeenWork:
    """For each recording: `start`, its steps and samples, and then `finish`."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._learned = [from_columns(model.keyframes, row) for row in range(len(model.keyframes["t"]))]
        self._duplicates, self._checked = DuplicateFinder(), KeyframeBuffer()
        self._duplicates.reset(self._learned)
        self._segment = 0  # recordings count down, so that no keyframe has their numbers
        self._counted: set[int] = set()

    def start(self) -> None:
        self._segment -= 1
        self._samples = self._equal_samples = 0
        self.surely_learned = False  # the rest of the recording need not be read
        checked = [each for each in self._checked.samples(()) if each.segment in self._counted]
        self._finder = CopyFinder([*self._learned, *checked])

    def add_step(self, step: Step) -> None:
        """Any frame may be a keyframe's twin, also one that the monitor skips."""
        if (
            step.image is not None
            and (image := step.image.picture) is not None
            and step.verdict.seen is not None
        ):
            picture = realigned(self._model.camera.picture(image.pixels, image.depth), self._model.realign)
            small = cv2.resize(picture, PICTURE_SIZE, interpolation=cv2.INTER_AREA)
            self._finder.is_copy(small, self._segment, step.verdict.stamp or step.arrival)

    def add_sample(self, sample: Sample) -> None:
        equal = self._duplicates.is_copy(sample.measurements.picture, self._segment, sample.t, False)
        # A simulator may begin every episode with the same frames. A sensor's noise never comes again.
        self.surely_learned |= equal and sample.measurements.grain > NOISY_GRAIN
        self._samples, self._equal_samples = self._samples + 1, self._equal_samples + equal
        self._checked.add(sample._replace(segment=self._segment), ())

    def finish(self) -> str:
        """Why the recording does not count; empty if it does."""
        originals = [copy.original for copy in self._finder.copies()]
        if self.surely_learned or 2 * self._equal_samples > self._samples or max(originals, default=-1) >= 0:
            return LEARNED
        if originals:
            return CHECKED
        self._counted.add(self._segment)
        return ""
