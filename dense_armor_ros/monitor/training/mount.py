"""Tells a fixed camera from one that the robot carries."""

import cv2
import numpy as np

from dense_armor_ros.monitor.inputs.cell_motion import levelled
from dense_armor_ros.monitor.inputs.sample import Columns

_APART_S = 2.0
_BUSY_SHARE = 0.3
_MOST_PAIRS = 100
_TILES = (8, 6)
_FAINT = 0.015  # log contrast at which a tile counts half
_SAME = 0.7  # the correlation of a tile that has kept still


def stands_still(keyframes: Columns, clock: np.ndarray, amounts: np.ndarray, watched: np.ndarray) -> bool:
    """Whether most tiles with any texture show the same before and after the busiest moments.

    Faint tiles count as much as bold ones, so a gripper that stays in view does not outweigh the table.
    """
    busy = np.flatnonzero(amounts >= np.quantile(amounts, 1 - _BUSY_SHARE))
    shares, segments = [], keyframes["segment"]
    for row in busy[:: len(busy) // _MOST_PAIRS + 1]:
        near = np.flatnonzero((segments == segments[row]) & (np.abs(clock - clock[row]) <= _APART_S / 2))
        first, last = (
            levelled(cv2.cvtColor(keyframes["picture"][each], cv2.COLOR_RGB2GRAY)).fine * watched
            for each in near[[0, -1]]
        )
        common, energy = (
            cv2.resize(each, _TILES, interpolation=cv2.INTER_AREA)
            for each in (first * last, (first**2 + last**2) / 2)
        )
        textured = energy / (energy + _FAINT**2) + 1e-9
        shares.append(textured[common >= _SAME * energy].sum() / textured.sum())
    return bool(np.median(shares) > 0.5)
