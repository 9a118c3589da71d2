"""Names events with the user's own classes, from what the unexplained region looks like."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.learning.svm import SVM
from dense_armor_ros.monitor.verdict import Verdict

# Each value of `describe`, with the difference in it that one thing may show from one event to the next.
_UNITS = {
    "has_region": 0.2,
    "joint_mismatch": 0.2,  # so that a jam beside a muted operator is not taken for the operator
    "lightness": 0.12,
    "green_red": 0.06,
    "blue_yellow": 0.06,
    "lightness_spread": 0.1,
    "lighter_than_expected": 0.25,
    **{f"hue_{sector}": 0.25 for sector in range(6)},
    "log_area": 0.7,
    "log_area_apart": 0.9,  # a second thing beside a known one
    "log_elongation": 0.5,
    "lying": 0.7,
    "leaning": 0.7,
    "compactness": 0.3,
    "at_edge": 1.0,
    "x": 0.4,
    "y": 0.4,
    "log_speed": 1.2,
    "log_motion_ratio": 2.0,
}
_UNIT = np.array(list(_UNITS.values()))

RECENT_FRAMES = 15  # only these vote, so that one thing cannot lend its label to the next
_SURE_SHARE = 0.6
_SURE_MARGIN = 0.25  # of the SVM's margin, against every other class
_MAX_STRAY = 1.2  # units by which a frame may lie outside all that its class has shown
_FRAMES_PER_EVENT = 40
_MAX_FRAMES = 4000
_SPECK = 0.002  # of the picture
_COLOUR = [index for index, name in enumerate(_UNITS) if name in ("lightness", "green_red", "blue_yellow")]
_MAX_COLOUR_STRAY = 2.0  # units; one part of a thing differs more from its class than the whole does
_LEAST_PART = 0.003  # of the picture
_SLOW = 0.05  # picture widths a second


def describe(verdict: Verdict) -> np.ndarray:
    """Colour, size, shape, place and motion of what is unexplained. NaN for a frame that shows no fault."""
    if verdict.state != "alarm" or verdict.seen is None or not verdict.score >= 1:
        return np.full(len(_UNITS), np.nan)
    values = dict.fromkeys(_UNITS, 0.0) | {"joint_mismatch": float(verdict.cause == "joint_mismatch")}
    if verdict.mask is not None and verdict.mask.any():
        region = verdict.mask > 0
        values |= _colour(verdict.seen, verdict.expected, region) | _outline(region) | {"has_region": 1.0}
        if verdict.flow is not None:
            flow = verdict.flow[_resized(region, verdict.flow)]
            speed = np.linalg.norm(flow, axis=1).sum() / max(len(flow), 1) / verdict.flow.shape[1]
            values["log_speed"] = math.log1p(speed / 0.002)
    elif math.isfinite(verdict.picture_motion + verdict.joint_motion):
        values["log_motion_ratio"] = math.log(
            (verdict.picture_motion + _SLOW) / (verdict.joint_motion + _SLOW)
        )
    return np.array(list(values.values()))


def _resized(region: np.ndarray, like: np.ndarray) -> np.ndarray:
    return cv2.resize(region.view(np.uint8), like.shape[1::-1], interpolation=cv2.INTER_NEAREST) > 0


def _colour(seen: np.ndarray, expected: np.ndarray | None, region: np.ndarray) -> dict[str, float]:
    # A mask has a rim of background, which would tint a small thing.
    core = cv2.erode(region.view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    inside = _resized(core, seen)
    if not inside.any():
        inside = _resized(region, seen)
    if not inside.any():
        return {}
    pixels = seen[inside] / 255.0
    lightness = pixels.mean(axis=1)
    green_red = pixels[:, 0] - pixels[:, 1]
    blue_yellow = (pixels[:, 0] + pixels[:, 1]) / 2 - pixels[:, 2]
    hue = np.arctan2(blue_yellow, green_red)
    vivid = np.clip(np.hypot(green_red, blue_yellow) / 0.2 - 0.5, 0, 1)
    nearness = np.maximum(np.cos(hue[:, None] - np.arange(6) * np.pi / 3), 0) ** 4
    # The root lets a small second thing of another colour show beside a large known one.
    hues = np.sqrt(vivid @ nearness / len(pixels))
    before = lightness.mean() if expected is None else expected[inside].mean() / 255.0
    return {
        "lightness": lightness.mean(),
        "green_red": green_red.mean() / 2,
        "blue_yellow": blue_yellow.mean() / 2,
        "lightness_spread": lightness.std(),
        "lighter_than_expected": lightness.mean() - before,
        **{f"hue_{sector}": share for sector, share in enumerate(hues)},
    }


def _outline(region: np.ndarray) -> dict[str, float]:
    height, width = region.shape
    moments = cv2.moments(region.view(np.uint8), binaryImage=True)
    area = moments["m00"]
    xx, yy = (moments[key] / area + 1 / 12 for key in ("mu20", "mu02"))  # a pixel has its own extent
    xy = moments["mu11"] / area
    half_gap = math.hypot((xx - yy) / 2, xy)
    long, short = (xx + yy) / 2 + half_gap, (xx + yy) / 2 - half_gap
    areas = cv2.connectedComponentsWithStats(region.view(np.uint8))[2][1:, cv2.CC_STAT_AREA]
    return {
        "log_area": math.log(area / region.size),
        "log_area_apart": math.log1p((area - areas.max()) / region.size / _SPECK),
        "log_elongation": math.log(long / short) / 2,
        "lying": (xx - yy) / (xx + yy),
        "leaning": 2 * xy / (xx + yy),
        "compactness": area / (4 * math.pi * math.sqrt(long * short)),
        "at_edge": float(region[[0, -1]].any() or region[:, [0, -1]].any()),
        "x": moments["m10"] / area / width,
        "y": moments["m01"] / area / height,
    }


def telling(vectors: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    """The rows of an event's `describe` vectors that show something."""
    rows = np.asarray(vectors, float).reshape(-1, len(_UNITS))
    return rows[np.isfinite(rows).all(axis=1)]


@dataclass(frozen=True, eq=False)
class EventLabeller:
    """An SVM picks among the classes; each class's range turns down what is unlike all of them."""

    classes: tuple[str, ...]
    scale: np.ndarray  # per value
    ranges: np.ndarray  # (classes, low and high, values)
    svm: SVM | None  # one class needs none

    @classmethod
    def train(cls, events: Sequence[np.ndarray], labels: Sequence[str]) -> "EventLabeller":
        """Learn from each event's `describe` vectors, of which at least one must be `telling`."""
        classes = tuple(sorted(set(labels)))
        count = int(np.clip(_MAX_FRAMES // len(events), 2, _FRAMES_PER_EVENT))
        # Each event weighs the same, and its start most: that is when muting needs the label.
        spacing = np.linspace(0, 1, count) ** 2
        rows = [telling(event) for event in events]
        vectors = np.concatenate([row[np.rint(spacing * (len(row) - 1)).astype(int)] for row in rows])
        targets = np.repeat([classes.index(label) for label in labels], count)
        groups = [vectors[targets == index] for index in range(len(classes))]
        scale = np.sqrt(_UNIT**2 + np.mean([group.var(axis=0) for group in groups], axis=0))
        ranges = np.array([np.quantile(group, [0.01, 0.99], axis=0) for group in groups])
        svm = SVM(C=10.0, gamma=0.05, balanced=True).fit(vectors / scale, targets) if classes[1:] else None
        return cls(classes, scale, ranges, svm)

    def label(self, vectors: Sequence[np.ndarray] | np.ndarray) -> str:
        """The class of the event that these frames, oldest first, show by now; "" if unsure."""
        recent = telling(list(vectors)[-4 * RECENT_FRAMES :])[-RECENT_FRAMES:]
        if not len(recent):
            return ""
        choice, sure = np.zeros(len(recent), int), np.ones(len(recent), bool)
        if self.svm is not None:
            margins = self.svm.margins(recent / self.scale)
            choice, sure = margins.argmax(axis=1), margins.max(axis=1) >= _SURE_MARGIN
        low, high = self.ranges[choice, 0], self.ranges[choice, 1]
        stray = np.linalg.norm((recent - np.clip(recent, low, high)) / _UNIT, axis=1)
        votes = np.bincount(choice[sure & (stray <= _MAX_STRAY)], minlength=len(self.classes))
        return self.classes[votes.argmax()] if votes.max() >= _SURE_SHARE * len(recent) else ""

    def explains(self, label: str, verdict: Verdict) -> bool:
        """Whether each separate region of the mask has a colour that this class has shown."""
        if verdict.mask is None or verdict.seen is None:
            return True
        region = verdict.mask > 0
        count, parts = cv2.connectedComponents(cv2.dilate(region.view(np.uint8), np.ones((3, 3), np.uint8)))
        low, high = self.ranges[self.classes.index(label)][:, _COLOUR]
        for number in range(1, count if count > 2 else 0):
            part = region & (parts == number)
            if part.mean() >= _LEAST_PART and (found := _colour(verdict.seen, None, part)):
                colour = np.array([found[list(_UNITS)[index]] for index in _COLOUR])
                if np.linalg.norm((colour - colour.clip(low, high)) / _UNIT[_COLOUR]) > _MAX_COLOUR_STRAY:
                    return False
        return True

    def label_whole(self, vectors: np.ndarray) -> str:
        """The label that a finished event carried for most of its length."""
        rows = telling(vectors)
        ends = np.unique(np.linspace(1, len(rows), 30).astype(int))
        carried = Counter(self.label(rows[max(end - RECENT_FRAMES, 0) : end]) for end in ends)
        return carried.most_common(1)[0][0]

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Plain arrays for the model file."""
        svm = {} if self.svm is None else self.svm.to_arrays()
        own = {"classes": np.array(self.classes), "scale": self.scale, "ranges": self.ranges}
        return own | {f"svm_{name}": array for name, array in svm.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "EventLabeller":
        """The inverse of `to_arrays`."""
        try:
            classes = tuple(str(name) for name in arrays["classes"])
            scale, ranges = arrays["scale"].astype(float), arrays["ranges"].astype(float)
            nested = {name[4:]: array for name, array in arrays.items() if name.startswith("svm_")}
            svm = SVM.from_arrays(nested) if len(classes) != 1 else None
            if scale.shape != _UNIT.shape or ranges.shape != (len(classes), 2, len(_UNIT)):
                raise ValueError("wrong shapes")
            if not (scale > 0).all() or (svm and svm.margins(scale[None]).shape != (1, len(classes))):
                raise ValueError("wrong values")
        except (KeyError, TypeError, ValueError) as error:
            raise InputError("the model's taught labels are damaged. Learn and teach it anew.") from error
        return cls(classes, scale, ranges, svm)


def cross_validate(events: Sequence[np.ndarray], labels: Sequence[str], folds: int = 10) -> list[str]:
    """Each event's label from a labeller that has seen none of its frames."""
    order = np.argsort(labels, kind="stable")  # dealt in this order, every class is spread over the folds
    found = [""] * len(events)
    for fold in range(min(folds, len(events))):
        held_out = order[fold::folds]
        rest = np.setdiff1d(order, held_out)
        if len(rest):
            labeller = EventLabeller.train([events[i] for i in rest], [labels[i] for i in rest])
            for index in held_out:
                found[index] = labeller.label_whole(events[index])
    return found
