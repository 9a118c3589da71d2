"""The surprising patches of normal work, wherever they lay: a part's label, a highlight, a poster."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from dense_armor_ros.monitor.model.pose_memory import OPPONENT

_SIDE = 5  # values along a patch's side, each the mean of 2x2 pixels
_MOST = 3000
_GRID = np.arange(_SIDE * _SIDE * 3).reshape(_SIDE, _SIDE, 3)
_TURNS = np.array([np.rot90(grid, turn).ravel() for grid in (_GRID, _GRID[::-1]) for turn in range(4)])


def patch_at(picture: np.ndarray, centre: tuple[int, int]) -> np.ndarray:
    patch = cv2.getRectSubPix(picture, (2 * _SIDE, 2 * _SIDE), (centre[0] - 0.5, centre[1] - 0.5))
    small = cv2.resize(patch, (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    return (small @ OPPONENT[:, :3].T).ravel()


@dataclass(frozen=True, eq=False)
class UsualSuspects:
    patches: np.ndarray  # float32 (n, values)

    def __post_init__(self) -> None:
        if self.patches.shape[1:] != (_GRID.size,) or not 0 < len(self.patches) <= _MOST:
            raise ValueError("the patches have the wrong shape")

    @classmethod
    def fit(cls, patches: Sequence[np.ndarray]) -> "UsualSuspects":
        rows = np.linspace(0, len(patches) - 1, min(len(patches), _MOST)).astype(int)
        return cls(np.array(patches, np.float32)[rows])

    @cached_property
    def _squares(self) -> np.ndarray:
        return np.einsum("ij,ij->i", self.patches, self.patches)

    def distance(self, patch: np.ndarray) -> float:
        """Levels per pixel to the nearest suspect, turned or mirrored."""
        nearest = (self._squares - 2 * (patch[_TURNS] @ self.patches.T).max(axis=0)).min()
        return float(np.sqrt(max(nearest + patch @ patch, 0))) / _SIDE
