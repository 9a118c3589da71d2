"""Sets a picture beside the keyframes that look most like it, and beside the last moments."""

from functools import cached_property

import cv2
import numpy as np

from dense_armor_ros.learning.mlp import MLP
from dense_armor_ros.monitor.model.appearance.cell_features import cell_planes, with_context
from dense_armor_ros.monitor.model.appearance.colours import rarity_table
from dense_armor_ros.monitor.model.appearance.egomotion import Egomotion, egomotion, outside, warped
from dense_armor_ros.monitor.model.appearance.history import FrameTriple
from dense_armor_ros.monitor.model.appearance.log_colour import GRID_SIZE, PACKED_SHAPE, packed
from dense_armor_ros.monitor.model.appearance.references import ReferenceIndex
from dense_armor_ros.monitor.model.appearance.residuals import by_cell, match_light, residuals

TILES = (10, 6)  # the grid on which the lens is judged
_CELL_WINDOWS, _TILE_WINDOWS = (5,), (3,)
_LEVELS_PER_PX = 8  # of flow, in a uint8 plane
_SAME_LEVELS = 5  # a residual below which a cell shows an accepted picture


class AppearanceModel:
    """The keyframes' pictures, prepared for comparison. `clock` is each one's time, end to end."""

    def __init__(
        self, pictures: np.ndarray, clock: np.ndarray, watched: np.ndarray, fixed: bool, accepted: np.ndarray
    ) -> None:
        self.pictures, self.fixed = pictures, fixed
        self.packed = np.empty((len(pictures), *PACKED_SHAPE), np.uint8)
        for row, picture in enumerate(pictures):
            self.packed[row] = packed(picture)
        self.accepted = [packed(each) for each in accepted]
        share = cv2.resize(watched.astype(np.float32), GRID_SIZE, interpolation=cv2.INTER_AREA)
        self.watched = share >= min(0.5, share.max())  # per cell
        self.index = ReferenceIndex(self.packed, clock, watched)
        self.rarity = rarity_table(self.packed, self.watched)


class Appearance:
    """One frame's comparison. Each part is computed when first asked for, and once.

    Learning passes an `exclusion` to add to each keyframe's distance, and a `rarity` table of other passes.
    """

    def __init__(
        self,
        model: AppearanceModel,
        frames: FrameTriple,
        exclusion: np.ndarray | float = 0.0,
        rarity: np.ndarray | None = None,
    ) -> None:
        self.model, self.frames, self.exclusion = model, frames, exclusion
        self._rarity = model.rarity if rarity is None else rarity
        self._tile_logits: dict[int, np.ndarray] = {}

    @cached_property
    def packed(self) -> np.ndarray:
        return packed(self.frames.present)

    @cached_property
    def references(self) -> list[int]:
        """Rows of keyframes, the most similar first."""
        return self.model.index.nearest(self.packed, self.exclusion)

    @property
    def expected(self) -> np.ndarray:
        """The most similar keyframe's picture."""
        return self.model.pictures[self.references[0]]

    @cached_property
    def motion(self) -> Egomotion | None:
        """Since the previous picture. None for a fixed camera."""
        return None if self.model.fixed else egomotion(self.packed, self._previous)

    @cached_property
    def earlier(self) -> np.ndarray:
        """The earlier picture, moved to the present view."""
        frames = self.frames
        return warped(frames.earlier, frames.shift @ self.motion.matrix) if self.motion else frames.earlier

    @cached_property
    def cells(self) -> np.ndarray:
        """uint8 features, a row for each cell of GRID_SIZE."""
        return with_context(self._planes, _CELL_WINDOWS)

    @cached_property
    def tiles(self) -> np.ndarray:
        """uint8 features, a row for each of TILES."""
        step = GRID_SIZE[0] // TILES[0], GRID_SIZE[1] // TILES[1]
        means = cv2.blur(self._planes, step)[step[1] // 2 :: step[1], step[0] // 2 :: step[0]]
        return with_context(np.ascontiguousarray(means), _TILE_WINDOWS)

    def tile_logits(self, network: MLP) -> np.ndarray:
        """The network's outputs for `tiles`, which the channels of the lens share."""
        if network.checksum not in self._tile_logits:
            self._tile_logits[network.checksum] = network(self.tiles)
        return self._tile_logits[network.checksum]

    @property
    def rarity(self) -> np.ndarray:
        """uint8 for each row of `cells`: 255 for a colour that learning never saw."""
        return self._planes[..., -1].reshape(-1, 1)

    @cached_property
    def judged(self) -> np.ndarray:
        """bool per cell: watched, and unlike every picture that the user has accepted."""
        if not self.model.accepted:
            return self.model.watched
        stack = np.array([*self.model.accepted, self.packed])
        match_light(stack)
        least = by_cell(residuals(stack).beyond[:-1]).min(axis=0)
        return self.model.watched & (least >= _SAME_LEVELS)

    @cached_property
    def _previous(self) -> np.ndarray:
        return packed(self.frames.previous)

    @cached_property
    def _planes(self) -> np.ndarray:
        """uint8 (rows, columns, planes)."""
        past, distances = [packed(self.earlier), self._previous], []
        if motion := self.motion:
            past.append(packed(warped(self.frames.previous, motion.matrix)))
            distances = [motion.speed, motion.apart, outside(self.frames.shift @ motion.matrix)]
        stack = np.array([*(self.model.packed[row] for row in self.references), *past, self.packed])
        moved = [cv2.convertScaleAbs(each, alpha=_LEVELS_PER_PX) for each in distances]
        planes = cell_planes(stack, self._rarity, moved)
        return cv2.transpose(planes.reshape(len(planes), -1)).reshape(*planes.shape[1:], -1)
