"""The parts taught at one pose, and the judging of another from there."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.files.npz import nested, within
from dense_armor_ros.inspection.kept_picture import KeptPicture, pictures_from_arrays, pictures_to_arrays
from dense_armor_ros.inspection.pose_model import PoseModel
from dense_armor_ros.inspection.region import GRID, Region
from dense_armor_ros.inspection.threshold import Peaks, to_score

MAX_GOOD, MAX_BAD = 300, 100  # pictures of a pose; older ones give way
_THINNING = 5  # one in this many good pictures gives way, so that not every further one needs a fit
_GROWTH = 1.25  # pictures that pass are fitted once there are this many times as many
_ASPECT_TOLERANCE = 0.02
_WIDE_SHARE = 0.1  # of the cells: where more fail, a picture of another shape shows another view
_NAME_LENGTH = 200
_FAR_ABOVE = 100.0  # a logit that no threshold reaches


class Scores(NamedTuple):
    """A picture's scores at a sensitivity of 1."""

    peak: float
    heat: np.ndarray  # over the whole picture, at a reduced size
    sure_peak: float  # without the scores that the picture, and not the part, may have caused
    doubt: str = ""  # what is wrong with the picture


def aspect_doubt(image: np.ndarray, taught: list[float]) -> str:
    """Says so if the picture's width over its height lies outside those taught."""
    (height, width), play = image.shape[:2], 1 + _ASPECT_TOLERANCE
    if min(taught) / play < width / height < max(taught) * play:
        return ""
    return f"the picture is {width}x{height}, an aspect ratio that was not taught. Use the same camera mode."


@dataclass(eq=False)
class TaughtPose:
    """Teaching only keeps a picture. `fit` takes seconds, and is due before the next check."""

    joints: np.ndarray  # the mean of those taught
    region: Region
    good: list[KeptPicture] = field(default_factory=list)
    bad: list[KeptPicture] = field(default_factory=list)
    model: PoseModel | None = None
    taught: int = 0  # good pictures, with those that have given way
    fitted: int = 0  # how many of `good` the last fit was given
    due: bool = False
    _peaks: Peaks | None = None

    @property
    def set_aside(self) -> list[KeptPicture]:
        used = set(self.model.pictures if self.model else ())
        return [picture for picture in self.good[: self.fitted] if picture not in used]

    @property
    def count(self) -> int:
        """Good parts that count."""
        return len(self.good) - len(self.set_aside)

    def teach(self, image: np.ndarray, joints: np.ndarray, name: str) -> None:
        self.taught += 1
        self.joints = self.joints + (joints - self.joints) / self.taught
        self.good.append(self._kept(image, name or f"picture {self.taught}"))
        if len(self.good) > MAX_GOOD:
            del self.good[::_THINNING]
            self.model, self.fitted = None, 0
        if self.model is None or len(self.good) >= _GROWTH * self.fitted:
            self.due = True
        self.due = self.due or self.scores(image).peak > 1

    def teach_bad(self, image: np.ndarray, name: str) -> None:
        self.bad = [*self.bad, self._kept(image, name or f"bad part {len(self.bad) + 1}")][-MAX_BAD:]
        self._peaks = None

    def fit(self) -> None:
        if self.fitted < len(self.good):
            self.model = PoseModel.fit(self.good, self.region)
            self.fitted, self._peaks = len(self.good), None
        self.due = False

    def peaks(self) -> Peaks:
        model = self._fitted_model()
        if self._peaks is None:
            # A part that is unlike any at a glance is stopped wherever the threshold lies.
            readings = map(model.read, self.bad)
            bad = [each.logits.max() if each.unlikeness.max() <= 1 else _FAR_ABOVE for each in readings]
            self._peaks = Peaks(model.good_peaks, model.made_up_peaks, np.array(bad))
        return self._peaks

    def scores(self, image: np.ndarray) -> Scores:
        model = self._fitted_model()
        reading = model.read(self._kept(image, "", model.size))
        cells = np.maximum(to_score(reading.logits, self.peaks().threshold()), reading.unlikeness)
        height, width = image.shape[:2]
        peak, heat = (
            float(cells.max()),
            self.region.in_picture(model.to_pixels(cells, reading.move), width, height),
        )
        if np.mean(cells > 1) > _WIDE_SHARE and (
            doubt := aspect_doubt(image, [each.aspect for each in self.good])
        ):
            return Scores(peak, heat, 0, doubt)
        overexposed = (
            "the picture is overexposed: it is brighter than those taught. Dim the light, or teach it."
        )
        return Scores(peak, heat, float((cells * ~reading.glare).max()), overexposed)

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays = {
            "region": np.packbits(self.region.mask),
            "counts": np.array([self.taught, self.fitted, self.due]),
        }
        arrays |= nested("good", pictures_to_arrays(self.good)) | nested("bad", pictures_to_arrays(self.bad))
        return arrays | nested("model", self.model.to_arrays(self.good) if self.model else {})

    @classmethod
    def from_arrays(cls, joints: np.ndarray, arrays: Mapping[str, np.ndarray]) -> "TaughtPose":
        mask = np.unpackbits(arrays["region"]).reshape(GRID, GRID).astype(bool)
        good, bad = (pictures_from_arrays(within(kind, arrays)) for kind in ("good", "bad"))
        taught, fitted, due = arrays["counts"].astype(int).tolist()
        if not (mask.any() and 0 <= fitted <= len(good) <= min(taught, MAX_GOOD) and len(bad) <= MAX_BAD):
            raise ValueError("a pose's arrays do not fit together")
        region, own = Region(mask), within("model", arrays)
        model = PoseModel.from_arrays(own, good, region) if own else None
        return cls(joints, region, good, bad, model, taught, fitted, bool(due))

    def _fitted_model(self) -> PoseModel:
        if self.model is None:
            raise InputError("no good part has been fitted at this pose. Teach good parts first.")
        return self.model

    def _kept(self, image: np.ndarray, name: str, size: tuple[int, int] | None = None) -> KeptPicture:
        return KeptPicture.of(
            self.region.cut_out(image, size), name[-_NAME_LENGTH:], image.shape[1] / image.shape[0]
        )
