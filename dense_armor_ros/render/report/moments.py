"""The report's snapshots: what was seen and expected at one time, and a bounded choice of them."""

from typing import Any, NamedTuple

import numpy as np

from dense_armor_ros.frames.frame import resize, to_rgb
from dense_armor_ros.monitor.verdict import Verdict
from dense_armor_ros.render.page import jpeg_url, rounded, tint_url

_PICTURE_SIDE = 320  # pixels, at most
_MASK_RGBA = (255, 40, 40, 110)


def shown_state(verdict: Verdict) -> str:
    """The verdict's state, but a frame without a score does not pass for one that was watched."""
    return "unjudged" if verdict.state == "watching" and np.isnan(verdict.score) else verdict.state


class Snapshot(NamedTuple):
    """A verdict, and its picture not yet compressed."""

    t: float
    verdict: Verdict
    picture: np.ndarray | None

    @classmethod
    def of(cls, t: float, verdict: Verdict, image: np.ndarray | None) -> "Snapshot":
        if image is None or image.dtype != np.uint8:
            return cls(t, verdict, verdict.seen)  # depth and thermal, on the scale of `expected`
        height, width = image.shape[:2]
        shrink = min(_PICTURE_SIDE / max(width, height), 1.0)
        size = (max(round(width * shrink), 1), max(round(height * shrink), 1))
        return cls(t, verdict, to_rgb(resize(image, size)).copy())

    def for_page(self) -> dict[str, Any]:
        verdict = self.verdict
        return {
            "t": round(self.t, 3),
            "stamp": verdict.stamp,
            "state": shown_state(verdict),
            "cause": verdict.cause,
            "label": verdict.label,
            "joint": verdict.joint,
            "unavailable": dict(verdict.unavailable),
            "score": rounded(verdict.score),
            "channels": {name: rounded(score) for name, score in verdict.channels.items()},
            "seen": jpeg_url(self.picture),
            "expected": jpeg_url(verdict.expected),
            "mask": tint_url(verdict.mask, _MASK_RGBA),
        }


class SpacedSnapshots:
    """Snapshots that lie evenly, `spacing` seconds apart or more."""

    def __init__(self, spacing: float) -> None:
        self.kept: list[dict[str, Any]] = []
        self._spacing = spacing
        self._due = 0.0

    def offer(self, t: float, verdict: Verdict, image: np.ndarray | None) -> None:
        if t >= self._due:
            self.kept.append(Snapshot.of(t, verdict, image).for_page())
            self._due = t + self._spacing

    def thin(self) -> None:
        """Drop every other one, and take half as many from now on."""
        self.kept = self.kept[::2] if len(self.kept) > 1 else []
        self._spacing *= 2
