"""What the view looks like with nothing in it, kept up through noise, exposure steps and camera motion."""

from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.frames.frame import to_gray
from dense_armor_ros.vision.motion.alignment import follow, grid_points
from dense_armor_ros.vision.quality.frame_quality import noise_level

_SQUARE = np.ones((3, 3), np.uint8)
_LEAST_CHANGE = 10  # grey levels
_LIGHT_CHANGE = 0.08  # of the brightness, added to that
_DEVIATIONS = 5.0  # of a pixel's usual difference
_MOST_NOISE = 20  # grey levels; grain beyond this is the scene's own
_EDGE = 24  # grey levels across 3x3 pixels
_NOISE_TEXTURE = 5e-4  # about twice what noise of one grey level gives a followed window
_RATE = 0.02  # a frame, where nothing is in view
_RATE_UNDER_OBJECTS = 0.001
_RATE_WHILE_MOVING = 0.7  # as each warp blurs what is kept
_BATCH = 4  # a settled, fixed view learns from one frame in this many


class Background(NamedTuple):
    """Every method returns a new background, so reading a frame changes nothing."""

    mean: np.ndarray  # float32
    spread: np.ndarray  # (h, w) float32: the usual difference from the mean
    picture: np.ndarray  # the mean as uint8
    threshold: np.ndarray  # (h, w) uint8: a larger difference is a change
    edges: np.ndarray  # (h, w) uint8: the range of grey in each 3x3 neighbourhood
    frames: int

    @classmethod
    def of(cls, picture: np.ndarray) -> "Background":
        """A first guess from one uint8 picture, grey or RGB."""
        grain = noise_level(to_gray(picture))
        spread = np.full(picture.shape[:2], min(1.5 * grain, 10) if grain < _MOST_NOISE else 2, np.float32)
        return cls._build(picture.astype(np.float32), spread, 1)

    @classmethod
    def _build(cls, mean: np.ndarray, spread: np.ndarray, frames: int) -> "Background":
        picture = cv2.convertScaleAbs(mean)
        gray = to_gray(picture)
        least = cv2.convertScaleAbs(gray, alpha=_LIGHT_CHANGE, beta=_LEAST_CHANGE)
        threshold = cv2.max(cv2.convertScaleAbs(spread, alpha=_DEVIATIONS), least)
        return cls(
            mean, spread, picture, threshold, cv2.morphologyEx(gray, cv2.MORPH_GRADIENT, _SQUARE), frames
        )

    def fitted_to(self, picture: np.ndarray) -> tuple["Background", np.ndarray, np.ndarray | None]:
        """This background in the exposure and view of `picture`, the difference, and the camera's motion."""
        fitted = self._exposed_like(picture)
        difference = distance(picture, fitted.picture)
        motion = fitted._camera_motion(picture) if fitted._edges_moved(difference) else None
        if motion is None:
            return fitted, difference, None
        fitted = self._warped(motion, picture)._exposed_like(picture)
        return fitted, distance(picture, fitted.picture), motion

    def learned(
        self, picture: np.ndarray, difference: np.ndarray, objects: np.ndarray, held: np.ndarray, moving: bool
    ) -> "Background":
        """After one more frame. Pixels of `objects` are learned slowly, and those `held` not at all."""
        frames = self.frames + 1
        if frames * _RATE > 0.5 and frames % _BATCH and not moving:
            return self._replace(frames=frames)
        mean, spread = self.mean.copy(), self.spread.copy()
        taken = cv2.dilate(objects, _SQUARE)
        free = cv2.bitwise_not(taken)
        rate = max(1 / frames, _RATE * _BATCH)
        cv2.accumulateWeighted(difference, spread, rate / 2, free)
        if moving:
            cv2.accumulateWeighted(picture, mean, _RATE_WHILE_MOVING, free)
            # Parallax makes false objects. A grey level a frame fades them, and leaves no trail of true ones.
            cv2.copyTo(mean + np.sign(picture - mean), taken & ~held, mean)
        else:
            # A sliver too thin to be an object may be the front of one that creeps.
            cv2.accumulateWeighted(picture, mean, rate, free * (difference // 3 < self.threshold))
            cv2.accumulateWeighted(picture, mean, _RATE_UNDER_OBJECTS * _BATCH, taken & ~held)
        return self._build(mean, spread, frames)

    def patched(self, picture: np.ndarray, where: np.ndarray) -> "Background":
        """With `picture` taken as the background `where` the mask is set."""
        mean = self.mean.copy()
        cv2.accumulateWeighted(picture, mean, 1.0, where)
        return self._build(mean, self.spread, self.frames)

    def _exposed_like(self, picture: np.ndarray) -> "Background":
        step = max(1, len(picture) // 12)
        seen, known = picture[::step, ::step].ravel(), self.picture[::step, ::step].ravel()
        usable = (np.minimum(seen, known) > 8) & (np.maximum(seen, known) < 250)
        ratios = np.sort(seen[usable] / known[usable])
        if len(ratios) < len(seen) // 4:
            return self
        gain = float(ratios[len(ratios) // 2])
        return self if abs(gain - 1) < 0.02 else self._build(self.mean * gain, self.spread, self.frames)

    def _edges_moved(self, difference: np.ndarray) -> bool:
        """A cheap test that spares a fixed camera the search for its motion."""
        edges = self.edges[::2] > _EDGE
        changed = difference[::2] > self.edges[::2] >> 2
        count = np.count_nonzero(edges)
        if count < edges.size // 100:
            return int(np.count_nonzero(difference[::2] > self.threshold[::2])) > edges.size // 100
        return bool(np.count_nonzero(changed & edges) > 0.2 * count)

    def _camera_motion(self, picture: np.ndarray) -> np.ndarray | None:
        grid = grid_points(picture.shape[:2], 5, 7)
        # On a fine texture one bold object drags the pyramid's coarse levels along: then search only nearby.
        for leap in (None, (0, 0)):
            points, moved, texture = follow(to_gray(self.picture), to_gray(picture), grid, leap)
            real = texture > _NOISE_TEXTURE * cv2.mean(self.spread)[0] ** 2
            points, moved = points[real], moved[real]
            if len(points) < 8:
                return None
            motion, agree = cv2.estimateAffine2D(points, moved, ransacReprojThreshold=1.0, maxIters=200)
            if motion is not None and agree.sum() >= max(6, (0.5 if leap else 0.3) * len(points)):
                _, _, width, height = cv2.boundingRect(points[agree.ravel() == 1])
                if 3 * width * height >= picture.shape[0] * picture.shape[1]:  # not just one object
                    break
        else:
            return None
        travel = np.abs(moved - points)[agree.ravel() == 1].max(axis=1)
        return motion if np.median(travel) > 0.25 else None

    def _warped(self, motion: np.ndarray, picture: np.ndarray) -> "Background":
        size = picture.shape[1::-1]
        mean = cv2.warpAffine(self.mean, motion, size, borderMode=cv2.BORDER_REPLICATE)
        known = cv2.warpAffine(np.full(picture.shape[:2], 255, np.uint8), motion, size)
        cv2.accumulateWeighted(picture, mean, 1.0, (known < 255).view(np.uint8))
        spread = cv2.warpAffine(self.spread, motion, size, borderMode=cv2.BORDER_REPLICATE)
        return self._build(mean, spread, self.frames)


def distance(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The largest difference of any colour, at each pixel."""
    difference = cv2.absdiff(first, second)
    if difference.ndim == 2:
        return difference
    red, green, blue = cv2.split(difference)
    return cv2.max(cv2.max(red, green), blue)
