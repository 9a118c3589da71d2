"""One Lucas-Kanade motion vector for each cell of a grid."""

import math
from itertools import pairwise, product
from typing import Any

import cv2
import numpy as np

from dense_armor_ros.vision.features.gradients import cell_of, edges, gradients, strips
from dense_armor_ros.vision.shrink import half

_REFINEMENTS = 3
_LEAST_CELL = 4  # pixels; a coarser level has nothing to measure


class CellFlow:
    """For grey float32 frames of one `shape`. Vectors are in pixels per frame, row by row."""

    def __init__(self, shape: tuple[int, ...], grid: tuple[int, int], levels: int, eps: float) -> None:
        self._grid, self._levels, self._eps = grid, levels, eps
        rows = np.eye(grid[0], dtype=np.float32)[cell_of(shape[0], grid[0])]
        self._strips = [(strip, rows[strip].T.copy()) for strip in strips(*shape)]
        self._columns = np.eye(grid[1], dtype=np.float32)[cell_of(shape[1], grid[1])]
        self._scratch = np.empty((5, self._strips[0][0].stop, shape[1]), np.float32)

    def __call__(self, before: np.ndarray, after: np.ndarray) -> list[tuple[float, float]]:
        if self._levels > 1:
            return self._coarse_to_fine(before, after)
        sums: Any = None
        for rows, cells in self._strips:
            products = gradients(before, rows, self._scratch)
            slopes = products[:2]
            np.subtract(after[rows], before[rows], out=products[2])
            np.multiply(slopes, products[2], out=products[3:])
            np.multiply(slopes[0], slopes[1], out=products[2])
            np.square(slopes, out=slopes)
            sums = cells @ products if sums is None else sums + cells @ products
        return [self._solve(*cell) for cell in (sums @ self._columns).reshape(5, -1).T.tolist()]

    def _solve(self, xx: float, yy: float, xy: float, xt: float, yt: float) -> tuple[float, float]:
        # Along a lone straight edge motion cannot be seen; the damping makes it 0 there, not rounding noise.
        damping = 1e-5 * (xx + yy) + self._eps
        xx, yy = xx + damping, yy + damping
        determinant = xx * yy - xy * xy
        if not 0 < determinant < math.inf:
            return 0.0, 0.0
        return 2 * (xy * yt - yy * xt) / determinant, 2 * (xy * xt - xx * yt) / determinant

    def _coarse_to_fine(self, before: np.ndarray, after: np.ndarray) -> list[tuple[float, float]]:
        pyramid = [_level(before, after)]
        while len(pyramid) < self._levels and min(np.divide(before.shape, self._grid)) >= 2 * _LEAST_CELL:
            before, after = half(before), half(after)
            pyramid.append(_level(before, after))
        flow = [(0.0, 0.0)] * math.prod(self._grid)
        for level in reversed(pyramid):
            rows = pairwise(edges(level[0].shape[0], self._grid[0]).tolist())
            columns = pairwise(edges(level[0].shape[1], self._grid[1]).tolist())
            cells = zip(product(rows, columns), flow, strict=True)
            flow = [self._refine(level, ys, xs, 2 * u, 2 * v) for (ys, xs), (u, v) in cells]
        return flow

    def _refine(
        self,
        level: tuple[np.ndarray, np.ndarray, np.ndarray],
        rows: tuple[int, int],
        columns: tuple[int, int],
        u: float,
        v: float,
    ) -> tuple[float, float]:
        before, slopes, after = level
        height, width = before.shape
        for _ in range(_REFINEMENTS):
            # Only pixels that are still in the picture after the move can be compared.
            top, bottom = max(rows[0], math.ceil(-v)), min(rows[1], math.floor(height - v))
            left, right = max(columns[0], math.ceil(-u)), min(columns[1], math.floor(width - u))
            if min(bottom - top, right - left) < 2:
                break
            centre = ((left + right - 1) / 2 + u, (top + bottom - 1) / 2 + v)
            change = (
                cv2.getRectSubPix(after, (right - left, bottom - top), centre)
                - before[top:bottom, left:right]
            )
            gx, gy = slopes[:, top:bottom, left:right].reshape(2, -1)
            pairs = ((gx, gx), (gy, gy), (gx, gy), (gx, change), (gy, change))
            du, dv = self._solve(*(float(np.vdot(a, b)) for a, b in pairs))
            u, v = u + du, v + dv
            if math.hypot(du, dv) < 0.02:
                break
        return u, v


def _level(before: np.ndarray, after: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return before, gradients(before, slice(0, len(before)), np.empty((2, *before.shape), np.float32)), after
