"""One frame, split into background and objects."""

from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.frames.frame import to_dtype, to_rgb
from dense_armor_ros.vision.motion.background import Background, distance
from dense_armor_ros.vision.motion.ghosts import (
    GHOST,
    LIKELY_GHOST,
    SOLID,
    attached_ghosts,
    contours,
    presence,
)
from dense_armor_ros.vision.shrink import halved
from dense_armor_ros.vision.tracking.track import Sighting

_MAX_SIDE = 400
_LEAST_AREA = 0.0003  # of the picture
_MOST_CHANGED = 0.7  # of the picture; more is another scene
_STRONG = 1.5  # times the threshold, which a fifth of an object's pixels must pass
_RESTING_FRAMES = 5
_SQUARE = np.ones((3, 3), np.uint8)
_HALO = np.ones((9, 9), np.uint8)
_DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))


class ForegroundView(NamedTuple):
    """What is kept from one frame to the next."""

    background: Background
    settled: np.ndarray  # each pixel as it was when it last changed, so that a creep adds up
    rest: np.ndarray  # (h, w) uint8: frames since each pixel last changed

    @classmethod
    def of(cls, picture: np.ndarray) -> "ForegroundView":
        return cls(Background.of(picture), picture, np.full(picture.shape[:2], 255, np.uint8))

    def aged(
        self, picture: np.ndarray, threshold: np.ndarray, motion: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """`settled` and `rest` after one more picture."""
        settled, rest, size = self.settled, self.rest, picture.shape[1::-1]
        if motion is not None:
            settled = cv2.warpAffine(settled, motion, size, borderMode=cv2.BORDER_REPLICATE)
            rest = cv2.warpAffine(rest, motion, size, flags=cv2.INTER_NEAREST)
        changed = cv2.compare(distance(picture, settled), threshold, cv2.CMP_GT)
        settled = cv2.copyTo(picture, changed, settled.copy()) if motion is None else picture
        return settled, cv2.subtract(cv2.convertScaleAbs(rest, beta=1), changed)


class Foreground(NamedTuple):
    picture: np.ndarray  # the frame, shrunk: uint8, grey or RGB
    scene: ForegroundView  # with the background in this frame's view and exposure
    difference: np.ndarray
    motion: np.ndarray | None  # the camera's, as a 2x3 map of pixels
    mask: np.ndarray  # 255 on objects, moving or not
    blobs: list[Sighting]

    def learned(self, held: np.ndarray | None = None) -> ForegroundView:
        """The scene for the next frame. Its background never takes in the `held` pixels."""
        held = np.zeros_like(self.mask) if held is None else held
        moving = self.motion is not None
        if moving:  # what parallax makes of the scene never rests, and must not be held
            held = held * (self.scene.rest >= _RESTING_FRAMES)
        background = self.scene.background.learned(self.picture, self.difference, self.mask, held, moving)
        return self.scene._replace(background=background)

    def joined(self, more: np.ndarray | None, gap: int) -> "Foreground":
        """With the objects of a further mask, and with blobs up to `gap` pixels apart taken as one.

        Blobs that touch the further mask are not joined to those that do not.
        """
        more = np.zeros_like(self.mask) if more is None else _fitted(more, self.mask.shape)
        mask = self.mask | more
        labels = cv2.connectedComponents(cv2.dilate(mask, np.ones((gap + 1, gap + 1), np.uint8)))[1]
        groups: dict[tuple, list[Sighting]] = {}
        for blob in self.blobs + [Sighting.of(each) for each in contours(more)]:
            x, y = blob.outline[0, 0]
            touches = _filled([blob.outline], mask.shape)[more > 0].any()
            groups.setdefault((labels[y, x], touches), []).append(blob)
        return self._replace(mask=mask, blobs=[Sighting.joining(group) for group in groups.values()])

    def moving(self, shape: tuple[int, ...]) -> np.ndarray:
        """A new mask of the objects in which something has changed lately, for a frame of `shape`."""
        mask = self.mask.copy()
        for blob in self.blobs:
            outline = blob.outline
            x, y, w, h = map(int, blob.box)
            box = np.s_[y : y + h, x : x + w]
            if np.count_nonzero(mask[box][self.scene.rest[box] < _RESTING_FRAMES]) <= len(outline) // 20:
                cv2.drawContours(mask, [outline], -1, (0,), cv2.FILLED)
        return _fitted(mask, shape)


def find_foreground(image: np.ndarray, scene: ForegroundView | None) -> Foreground:
    """The objects in a frame of any type, shrunk to at most 400 pixels."""
    picture = halved(image, _MAX_SIDE)
    picture = to_dtype(picture if picture.ndim == 2 else to_rgb(picture), np.uint8)
    picture = picture.copy() if picture is image else picture
    blank = np.zeros(picture.shape[:2], np.uint8)
    if scene is None:
        return Foreground(picture, ForegroundView.of(picture), blank, None, blank, [])
    background, difference, motion = scene.background.fitted_to(picture)
    threshold = background.threshold
    if motion is not None:  # warping blurs edges and misplaces them a little
        threshold = cv2.add(threshold, background.edges >> 1)
    changed = cv2.compare(difference, threshold, cv2.CMP_GT)
    outlines = _outlines(changed, difference, threshold)
    if sum(map(cv2.contourArea, outlines)) > _MOST_CHANGED * blank.size:
        return Foreground(picture, ForegroundView.of(picture), blank, None, changed, [])
    settled, rest = scene.aged(picture, threshold, motion)
    blobs, ghosts = [], []
    for outline, share in zip(outlines, presence(outlines, picture, background.picture), strict=True):
        # Only what rests is written into the background: a mistake there would last.
        if share < LIKELY_GHOST and np.mean(rest[outline[:, 0, 1], outline[:, 0, 0]] >= 2) > 0.8:
            ghosts.append(outline)
        elif share >= GHOST:
            blobs.append(Sighting.of(outline, share > SOLID))
    mask = _filled([blob.outline for blob in blobs], blank.shape)
    if blobs and background.frames % 4 == 0:
        ghosts += attached_ghosts(mask, rest >= _RESTING_FRAMES, picture, background.picture)
    if ghosts:
        where = _filled(ghosts, blank.shape)
        background = background.patched(picture, cv2.dilate(where, _SQUARE) & ~(mask & ~where))
    return Foreground(picture, ForegroundView(background, settled, rest), difference, motion, mask, blobs)


def _fitted(mask: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    if mask.shape == shape[:2]:
        return mask
    mask = cv2.resize(mask, (shape[1], shape[0]))
    return cv2.threshold(mask, 127, 255, cv2.THRESH_BINARY, dst=mask)[1]


def _filled(outlines: list[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    return cv2.drawContours(np.zeros(shape, np.uint8), outlines, -1, (255,), cv2.FILLED)


def _outlines(changed: np.ndarray, difference: np.ndarray, threshold: np.ndarray) -> list[np.ndarray]:
    least_area = max(_LEAST_AREA * changed.size, 6)
    if cv2.countNonZero(changed) < least_area / 2:
        return []
    # An outline lies where the difference falls to a quarter of the object's: that trims blur and shadows.
    beyond_halo = cv2.compare(difference, cv2.dilate(difference, _HALO) // 4, cv2.CMP_GT)
    tidy = cv2.medianBlur(changed & beyond_halo, 3)
    tidy = cv2.morphologyEx(tidy, cv2.MORPH_CLOSE, _DISC if max(tidy.shape) > 100 else _SQUARE)
    strong = cv2.compare(difference, cv2.convertScaleAbs(threshold, alpha=_STRONG), cv2.CMP_GT)
    outlines = []
    for outline in contours(tidy):
        area = cv2.contourArea(outline) + len(outline) / 2
        x, y, w, h = cv2.boundingRect(outline)
        if area >= least_area and 5 * cv2.countNonZero(strong[y : y + h, x : x + w]) >= area:
            outlines.append(outline)
    return outlines
