"""Names events with the user's own classes, from what the unexplained region looks like."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.learning.svm import SVM
from dense_armor_ros.monitor.event_features import UNITS, colour_features
from dense_armor_ros.monitor.verdict import Verdict

_UNIT = np.array(list(UNITS.values()))
RECENT_FRAMES = 15  # only these vote, so that one thing cannot lend its label to the next
_SURE_SHARE = 0.6
_SURE_MARGIN = 0.25  # of the SVM's margin, against every other class
_MAX_STRAY = 1.2  # units by which a frame may lie outside all that its class has shown
_FRAMES_PER_EVENT = 40
_MAX_FRAMES = 4000
_COLOUR = [index for index, name in enumerate(UNITS) if name in ("lightness", "green_red", "blue_yellow")]
_MAX_COLOUR_STRAY = 2.0  # units; one part of a thing differs more from its class than the whole does
_LEAST_PART = 0.003  # of the picture


def telling(vectors: Sequence[np.ndarray] | np.ndarray) -> np.ndarray:
    """The rows of an event's `describe` vectors that show something."""
    rows = np.asarray(vectors, float).reshape(-1, len(UNITS))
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
            if part.mean() >= _LEAST_PART and (found := colour_features(verdict.seen, None, part)):
                colour = np.array([found[list(UNITS)[index]] for index in _COLOUR])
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
