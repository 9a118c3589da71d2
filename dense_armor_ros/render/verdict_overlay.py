"""The monitor's overlay: a verdict drawn on its frame."""

import math
from collections import deque
from collections.abc import Iterable

import cv2
import numpy as np

from dense_armor_ros.monitor.verdict import CAUSES, Verdict
from dense_armor_ros.render.false_color import FalseColor
from dense_armor_ros.render.lettering import WHITE, banner, line_height, line_width, tag, write
from dense_armor_ros.render.overlay import Overlay
from dense_armor_ros.vision.tracking.track import Track

STATE_COLORS = {
    "learning": (40, 100, 190),
    "watching": (30, 124, 72),
    "alarm": (204, 36, 36),
    "blind": (186, 108, 0),
}
_SHOW_EXPECTED = ("joint_mismatch", "camera_moved", "part_missing")  # the picture alone looks right in these
_STRIP_FRAMES = 300
_FAINT = 0.35  # opacity of flow and tracks beside a mask
_NO_PICTURE = np.zeros((240, 320, 3), np.uint8)


class VerdictOverlay:
    """Draws one monitor's verdicts in turn, and keeps their scores for the strip at the bottom."""

    def __init__(self) -> None:
        self._overlay = Overlay()
        self._false_color = FalseColor()
        self._scores = deque([math.nan] * _STRIP_FRAMES, _STRIP_FRAMES)
        self._blank = _NO_PICTURE

    def draw(self, image: np.ndarray | None, verdict: Verdict, tracks: Iterable[Track] = ()) -> np.ndarray:
        """A new RGB picture of the image's size. `tracks` are in pixels of `verdict.seen`."""
        if image is None or min(image.shape[:2]) < 2:
            image = self._blank
        elif image.ndim == 2 and image.dtype != np.uint8:
            image = self._false_color.update(image)
        if self._blank.shape[:2] != image.shape[:2]:
            self._blank = np.zeros((*image.shape[:2], 3), np.uint8)
        view = None if verdict.seen is None else (verdict.seen.shape[1], verdict.seen.shape[0])
        mask = verdict.mask if verdict.mask is not None and verdict.mask.any() else None
        flow = verdict.flow
        if verdict.cause == "camera_covered":
            tracks, flow = (), None  # they would follow the sensor's noise
        picture = self._overlay.draw(image, None, tracks, flow, tracks_size=view)
        if mask is not None:
            picture = _faded(picture, self._overlay.draw(image), mask)
        self._scores.append(verdict.score)
        self._draw_strip(picture)
        _draw_words(picture, verdict)
        if mask is not None:
            self._overlay.draw_mask(picture, mask)
        if verdict.cause in _SHOW_EXPECTED and verdict.expected is not None:
            _draw_expected(picture, verdict.expected, mask)
        return picture

    def _draw_strip(self, picture: np.ndarray) -> None:
        """Recent scores, newest at the right. The threshold is half way up, and infinity the top."""
        line, thickness = line_height(picture), line_width(picture)
        strip = picture[-min(2 * line, max(picture.shape[0] // 6, 1)) :]
        cv2.convertScaleAbs(strip, strip, alpha=0.3)
        height, right = strip.shape[0], strip.shape[1] - 2 * line
        cv2.line(strip, (0, height // 2), (right, height // 2), (140, 140, 140))
        scores = np.array(self._scores)
        rise = 1 - 1 / (1 + np.fmax(scores, 0))
        points = np.column_stack([np.linspace(0, right, len(scores)), (1 - rise) * (height - 1)])
        for shown, color in ((scores >= 0, (110, 230, 150)), (scores >= 1, (255, 90, 80))):
            edges = np.flatnonzero(np.diff(shown, prepend=False, append=False)).reshape(-1, 2)
            runs = [points[start:end].round().astype(np.int32) for start, end in edges]
            cv2.polylines(strip, runs, False, color, thickness)
        score = scores[-1]
        text = "?" if math.isnan(score) else f"{min(score, 999):.{1 if score < 10 else 0}f}"
        write(strip, text, (right + line // 3, (height - line) // 2), line, WHITE)


def _faded(marked: np.ndarray, plain: np.ndarray, mask: np.ndarray) -> np.ndarray:
    """The mask comes first: flow and tracks are faint, and keep clear of it."""
    near = cv2.dilate(mask, np.ones((3, 3), np.uint8), iterations=max(mask.shape[1] // 80, 1))
    near = cv2.resize(near, plain.shape[1::-1], interpolation=cv2.INTER_NEAREST)
    return cv2.copyTo(plain, near, cv2.addWeighted(marked, _FAINT, plain, 1 - _FAINT, 0))


def _draw_expected(picture: np.ndarray, expected: np.ndarray, mask: np.ndarray | None) -> None:
    """An inset under the words, on the side that has less of the mask."""
    line, width = line_height(picture), picture.shape[1] * 3 // 10
    left, top = line // 3, 2 * line + line // 3
    if mask is not None:
        sides = np.array_split(mask[: mask.shape[0] // 2], 3, axis=1)
        if np.count_nonzero(sides[0]) > np.count_nonzero(sides[-1]):
            left = picture.shape[1] - left - width
    inset = picture[top : top + picture.shape[0] * 3 // 10, left : left + width]
    if inset.size:
        inset[:] = cv2.resize(expected, inset.shape[1::-1], interpolation=cv2.INTER_CUBIC)
        cv2.rectangle(inset, (0, 0), (inset.shape[1] - 1, inset.shape[0] - 1), WHITE, line_width(picture))
        tag(picture, "expected", (left, top + inset.shape[0]), WHITE)


def _draw_words(picture: np.ndarray, verdict: Verdict) -> None:
    words, state = verdict.state.upper(), verdict.state
    if verdict.cause:
        words += ": " + verdict.cause.replace("_", " ")
    elif state == "learning":
        words += ": let the robot work as usual"
    elif math.isnan(verdict.score):
        words, state = "This frame cannot be judged", "blind"
    banner(picture, f"{words} ({verdict.label})" if verdict.label else words, STATE_COLORS[state])
    if verdict.cause and picture.shape[1] >= 320:
        banner(picture, CAUSES[verdict.cause], row=1)
