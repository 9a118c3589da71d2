"""A verdict as the serialized messages of the monitor's output topics."""

import math
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from dense_armor_ros.frames.limits import MAX_SIDE
from dense_armor_ros.messages.cdr import Writer
from dense_armor_ros.messages.decoder import ImageSample
from dense_armor_ros.messages.markers import track_markers
from dense_armor_ros.messages.standard import Header, image_message, jpeg_message
from dense_armor_ros.messages.topics import OUTPUT_TYPES
from dense_armor_ros.monitor.verdict import CAUSES, Verdict
from dense_armor_ros.vision.shrink import halved

if TYPE_CHECKING:
    from dense_armor_ros.render.movers import Movers
    from dense_armor_ros.render.verdict_overlay import VerdictOverlay

OK, WARN, ERROR, STALE = range(4)  # levels of a DiagnosticStatus
_LEVELS = {"watching": OK, "learning": WARN, "alarm": ERROR, "blind": STALE}
MAX_REGIONS = 16  # more are reported as one
_PIXEL_CORNERS = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.int32)
_FLOATS = (float, np.floating)
_DRAWING = "the overlay as a picture"
_OVERLAYS = frozenset({"overlay", "overlay/compressed", _DRAWING})
_NEED_MOVERS = _OVERLAYS | {"motion_mask", "tracks"}


class Outputs:
    """Builds the messages of one monitor, frame after frame. Only what is asked for costs time."""

    def __init__(self, name: str = "dense_armor", overlay_side: int = MAX_SIDE) -> None:
        self.name, self._overlay_side = name, overlay_side
        self.overlay: np.ndarray | None = None  # the latest one drawn, in RGB
        self._size: tuple[int, int] | None = None

    def messages(
        self,
        verdict: Verdict,
        image: ImageSample | None,
        wanted: Collection[str] = OUTPUT_TYPES,
        extra: Mapping[str, object] | None = None,
        draw: bool = False,
    ) -> Iterator[tuple[str, bytes]]:
        """Each `wanted` topic with its message, the cheap ones first.

        `image` is None for a verdict on silence, which has no pictures. `extra` goes into the report.
        With `draw`, `overlay` is drawn even if no topic needs it.
        """
        header = Header.at(verdict.stamp) if image is None else image.header
        if "score" in wanted:
            yield "score", Writer().numbers("f", min(verdict.score, 1e38)).done()
        if "alarm" in wanted:
            yield "alarm", Writer().numbers("?", verdict.state != "watching").done()
        if "report" in wanted:
            yield "report", self._report(verdict, header, extra or {})
        if image is not None:
            yield from self._pictures(verdict, image, {*wanted, _DRAWING} if draw else wanted)

    def _report(self, verdict: Verdict, header: Header, extra: Mapping[str, object]) -> bytes:
        values = {key: getattr(verdict, key) for key in ("state", "cause", "label", "score", "confidence")}
        values |= {"causes": ",".join(verdict.causes), "joint": verdict.joint}
        values["regions"] = outlines(verdict.mask if verdict.alarm else None)
        values["unavailable"] = unavailable_checks(verdict)
        values |= {**verdict.channels, "lag": verdict.lag, "dropped": verdict.dropped, **extra}
        unjudged = verdict.state == "watching" and math.isnan(verdict.score)
        words = "this frame cannot be judged" if unjudged else in_words(verdict)
        return diagnostic_message(
            header, WARN if unjudged else _LEVELS[verdict.state], self.name, words, values
        )

    def _pictures(
        self, verdict: Verdict, image: ImageSample, wanted: Collection[str]
    ) -> Iterator[tuple[str, bytes]]:
        if image.picture is not None:
            self._size = image.picture.size
        size = self._size or (1, 1)
        if "mask" in wanted:
            yield "mask", _mask_message(image.header, verdict.mask, size)
        if _NEED_MOVERS.isdisjoint(wanted):
            return
        motion, tracks = self._movers.update(verdict)
        if "motion_mask" in wanted:
            yield "motion_mask", _mask_message(image.header, motion, size)
        if "tracks" in wanted:
            view = size if verdict.seen is None else (verdict.seen.shape[1], verdict.seen.shape[0])
            yield "tracks", track_markers(image.header, tracks, view)
        if _OVERLAYS.isdisjoint(wanted):
            return
        pixels = image.full_pixels()
        pixels = None if pixels is None else halved(pixels, self._overlay_side)
        self.overlay = overlay = self._painter.draw(pixels, verdict, tracks)
        if "overlay" in wanted:
            yield "overlay", image_message(image.header, overlay)
        if "overlay/compressed" in wanted:
            yield "overlay/compressed", jpeg_message(image.header, overlay)

    @cached_property
    def _movers(self) -> "Movers":
        from dense_armor_ros.render.movers import Movers

        return Movers()

    @cached_property
    def _painter(self) -> "VerdictOverlay":
        from dense_armor_ros.render.verdict_overlay import VerdictOverlay

        return VerdictOverlay()


def diagnostic_message(header: Header, level: int, name: str, words: str, values: Mapping[str, Any]) -> bytes:
    """A `DiagnosticArray` of one status."""
    writer = header.write(Writer()).numbers("I", 1).numbers("B", level)
    writer.texts((name, words, header.frame_id)).numbers("I", len(values))
    pairs: list[str] = []
    for key, value in values.items():
        pairs += key, f"{value:.6g}" if isinstance(value, _FLOATS) else str(value)
    return writer.texts(pairs).done()


def in_words(verdict: Verdict) -> str:
    """The verdict's cause for a person, or without one its state."""
    words = CAUSES.get(verdict.cause, verdict.state)
    detail = unavailable_checks(verdict) if verdict.cause == "check_unavailable" else verdict.joint
    return f"{words} ({detail})" if detail else words


def unavailable_checks(verdict: Verdict) -> str:
    """Each channel that cannot judge, with the reason."""
    return "; ".join(f"{name}: {reason}" for name, reason in verdict.unavailable.items())


def outlines(mask: np.ndarray | None) -> str:
    """The convex hull of each region, written as the parameter `ignore` takes it, and joined by `;`.

    >>> mask = np.zeros((2, 4), np.uint8)
    >>> mask[0, 1] = 255
    >>> sorted(outlines(mask).split())
    ['0.25,0', '0.25,0.5', '0.5,0', '0.5,0.5']
    """
    if mask is None:
        return ""
    regions = list(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0])
    if len(regions) > MAX_REGIONS:
        regions = [np.concatenate(regions)]
    hulls = (cv2.convexHull((region + _PIXEL_CORNERS).reshape(-1, 2))[:, 0] for region in regions)
    return ";".join(
        " ".join(f"{x:g},{y:g}" for x, y in (hull / mask.shape[::-1]).round(3).tolist()) for hull in hulls
    )


def _mask_message(header: Header, mask: np.ndarray | None, size: tuple[int, int]) -> bytes:
    if mask is None or not mask.any():
        return image_message(header, np.zeros(size[::-1], np.uint8))
    return image_message(header, cv2.resize(mask, size, interpolation=cv2.INTER_NEAREST_EXACT))
