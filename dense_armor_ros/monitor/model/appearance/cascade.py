"""Two networks in a row: the second judges a cell again, knowing what the first made of its surroundings."""

from dataclasses import dataclass

import cv2
import numpy as np

from dense_armor_ros.learning.mlp import MLP
from dense_armor_ros.monitor.model.appearance.log_colour import GRID_SIZE

LEAST_LOGIT = -3.0  # nothing counts as more normal than this, so that it cannot outweigh its neighbours
_DOUBTFUL_LOGIT = -2.0  # a cell is judged again if the screen gives it, or one beside it, more than this
_LEVELS_PER_LOGIT, _ZERO_LEVEL = 10, 80  # of the screen's logits as uint8
_REACH_CELLS = 4  # of the neighbours whose logits are read one by one
_WINDOWS = ((9, 1), (1, 9), (5, 5), (11, 11))  # cells: a limb that lies, one that stands, and two blobs
_NEAR, _AROUND = np.ones((3, 3), np.uint8), np.ones((7, 7), np.uint8)
_STEPS = np.arange(-_REACH_CELLS, _REACH_CELLS + 1, 2)
_Y, _X = np.indices(GRID_SIZE[::-1]).reshape(2, -1, 1, 1)
_NEIGHBOURS = (
    (_Y + _STEPS[:, None]).clip(0, GRID_SIZE[1] - 1) * GRID_SIZE[0] + (_X + _STEPS).clip(0, GRID_SIZE[0] - 1)
).reshape(len(_X), -1)
_SURROUNDINGS = _NEIGHBOURS.shape[1] + len(_WINDOWS) + 1


@dataclass(frozen=True, eq=False)
class Cascade:
    """Auto-context: an intruder has a shape, which no single cell shows. Most cells need only the screen."""

    screen: MLP
    network: MLP

    def __post_init__(self) -> None:
        inputs, outputs = len(self.network.layers[0]), self.network.layers[-1].shape[1]
        if (inputs, outputs) != (len(self.screen.layers[0]) + _SURROUNDINGS, 1):
            raise ValueError("the two networks do not fit each other")

    def __call__(self, cells: np.ndarray) -> np.ndarray:
        """The (cells, 1) logits of a whole picture's features."""
        screened = self.screen(cells)
        logits = np.minimum(screened, LEAST_LOGIT)
        if len(rows := doubtful(screened)):
            logits[rows] = self.network(with_surroundings(cells, screened, rows))
        return logits


def doubtful(screened: np.ndarray) -> np.ndarray:
    """The cells that the screen's logits do not settle."""
    return np.flatnonzero(cv2.dilate(screened.reshape(GRID_SIZE[::-1]), _NEAR) > _DOUBTFUL_LOGIT)


def with_surroundings(cells: np.ndarray, screened: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """uint8: the features of these cells, and the screen's logits round each."""
    levels = (
        (screened * _LEVELS_PER_LOGIT + _ZERO_LEVEL).clip(0, 255).astype(np.uint8).reshape(GRID_SIZE[::-1])
    )
    pooled = [cv2.dilate(cv2.blur(levels, size), _NEAR) for size in _WINDOWS] + [cv2.dilate(levels, _AROUND)]
    around = np.array(pooled).reshape(len(pooled), -1).take(rows, axis=1).T
    return np.hstack([cells[rows], cv2.blur(levels, (2, 2)).take(_NEIGHBOURS[rows]), around])
