"""Remembered pictures, found by pose and by look, and what they leave unexplained in a new one."""

from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.monitor.model.appearance_index import AppearanceIndex
from dense_armor_ros.monitor.model.lighting import UNIT, light_between, log_thumbnail, tint_between, unclipped

SIZE = (80, 60)
_BY_POSE, _BY_LOOK = 5, 5
_NEIGHBOURHOOD = np.ones((3, 3), np.uint8)
# Brightness counts half: shadows and reflections change it, and leave the colour.
OPPONENT = np.array([[0.15, 0.29, 0.06, 0], [0.7, -0.7, 0, 128], [0.35, 0.35, -0.7, 128]], np.float32)


class Recall(NamedTuple):
    residual: np.ndarray  # uint8: each pixel's distance from the best of the remembered pictures
    expected: np.ndarray  # the picture of the nearest pose, or without one the most similar
    similar: np.ndarray  # the most similar picture, in the present light
    light: np.ndarray  # log gain per cell and colour, against the most similar picture
    light_error: np.ndarray  # what `light` leaves over
    look_distance: float  # to the most similar picture
    pose_distance: float  # to the nearest pose; NaN without one
    similar_poses: np.ndarray  # (joints, few): those of the most similar pictures


class PoseMemory:
    """`poses` are scaled so that their distances mean something. A pass is about a second of a segment."""

    def __init__(
        self,
        pictures: np.ndarray,
        thumbnails: np.ndarray,
        looks: AppearanceIndex,
        poses: np.ndarray,
        passes: np.ndarray,
        fixed: bool,
    ) -> None:
        self._pictures, self._looks, self._fixed = pictures, looks, fixed
        self._brightness = thumbnails[..., 1].reshape(len(pictures), -1).copy()
        self._thumbnails = thumbnails
        self._poses = np.ascontiguousarray(poses.T, np.float32)
        self._passes = passes.tolist()

    def pose_distances(self, pose: np.ndarray) -> np.ndarray:
        """Squared, to every remembered pose."""
        offsets = self._poses - pose.astype(np.float32)[:, None]
        return np.einsum("ij,ij->j", offsets, offsets)

    def recall(
        self,
        picture: np.ndarray,
        pose_distances: np.ndarray | None,
        daylight: np.ndarray,
        exclusion: np.ndarray | float = 0.0,
    ) -> Recall:
        """`exclusion` is added to every distance, which keeps calibration from the frame's own pass."""
        thumbnail = log_thumbnail(picture)
        look_distances = self._looks.distances(thumbnail - daylight) + exclusion
        by_look = self._nearest(look_distances, _BY_LOOK * (2 if pose_distances is None else 1))
        by_pose = [] if pose_distances is None else self._nearest(pose_distances + exclusion, _BY_POSE)
        rows = list(dict.fromkeys(by_look + by_pose))
        ratio = thumbnail - self._thumbnails[rows[0]]
        cells = unclipped(thumbnail, self._looks.cells)
        light = daylight + (light_between if self._fixed else tint_between)(ratio - daylight, cells)
        lit = self._lit(rows, thumbnail, cells, light, picture)
        return Recall(
            unexplained(picture, lit),
            self._pictures[(by_pose or by_look)[0]],
            lit[0],
            light,
            ratio - light,
            float(np.sqrt(max(look_distances[rows[0]], 0))),
            np.nan if pose_distances is None else float(np.sqrt(pose_distances[by_pose[0]])),
            self._poses[:, by_look[:3]],
        )

    def _nearest(self, distances: np.ndarray, count: int) -> list[int]:
        """The nearest row of each of the nearest passes: rows of one pass all show the same."""
        shortlist = np.argpartition(distances, min(60, len(distances) - 1))[:60]
        shortlist = shortlist[distances[shortlist].argsort()]
        best: dict[int, int] = {}
        for row in shortlist[distances[shortlist] <= distances[shortlist[0]] + 1e5].tolist():
            best.setdefault(self._passes[row], row)
            if len(best) == count:
                break
        return list(best.values())

    def _lit(
        self,
        rows: list[int],
        thumbnail: np.ndarray,
        cells: np.ndarray,
        light: np.ndarray,
        picture: np.ndarray,
    ) -> np.ndarray:
        """The remembered pictures as they would look in the present light and exposure."""
        ratios = ((thumbnail - light)[..., 1].ravel() - self._brightness[rows]).take(cells, axis=1)
        middle = ratios.shape[1] // 2
        gains = np.exp(np.partition(ratios, middle)[:, middle].clip(-0.5, 0.5))
        field = cv2.resize(cv2.convertScaleAbs(np.exp(light), alpha=UNIT), SIZE)
        lit = self._pictures[rows]
        clipped = cv2.threshold(lit.reshape(-1, picture.size), 249, 255, cv2.THRESH_BINARY)[1].reshape(
            lit.shape
        )
        for remembered, gain in zip(lit, gains.tolist(), strict=True):
            cv2.multiply(remembered, field, remembered, gain / UNIT)
        # What was clipped to white may have been brighter, and so may stay bright in less light.
        return np.maximum(lit, np.minimum(clipped, picture), out=lit)


def unexplained(picture: np.ndarray, remembered: np.ndarray) -> np.ndarray:
    """Each pixel's distance from the range of colours within a pixel of it, in the best of the pictures."""
    stack = cv2.transform(remembered.reshape(-1, SIZE[0], 3), OPPONENT)
    seen = np.tile(cv2.transform(picture, OPPONENT), (len(remembered), 1, 1))
    below = cv2.subtract(cv2.erode(stack, _NEIGHBOURHOOD), seen)
    above = cv2.subtract(seen, cv2.dilate(stack, _NEIGHBOURHOOD))
    luma, red_green, blue_yellow = cv2.split(cv2.max(below, above))
    return (
        cv2.addWeighted(luma, 1, cv2.add(red_green, blue_yellow), 1.5, 0).reshape(-1, *SIZE[::-1]).min(axis=0)
    )
