"""One Lucas-Kanade motion vector for each cell of a grid."""

import math
from collections.abc import Iterable, Sequence
from itertools import pairwise, product

import cv2
import numpy as np

from dense_armor_ros.vision.features.gradients import (
    STRIP_PIXELS,
    StripGradients,
    WithScratch,
    aligned_planes,
    cell_of,
    edges,
    strips,
)
from dense_armor_ros.vision.shrink import half

_REFINEMENTS = 3
_LEAST_TILE_PIXELS, _LEAST_TILE_SIDE = 6000, 16
_LEAST_CELL = 4  # pixels; a coarser level has nothing to measure


class _WholeFrameSums:
    """Each cell's sums of xx, yy, xy, xt and yt, in the fewest calls: for small frames and small cells."""

    def __init__(self, shape: tuple[int, ...], grid: tuple[int, int]) -> None:
        planes = aligned_planes(5, *shape)
        self._gradients, self._planes = (
            StripGradients(shape, slice(0, shape[0]), planes),
            (*planes, planes[:2]),
        )
        self._columns = np.eye(grid[1], dtype=np.float32)[cell_of(shape[1], grid[1])]
        self._sums = np.zeros((grid[0], 5, shape[1]), np.float32)  # down each row of cells
        self._rows = [
            (np.ones(bottom - top, np.float32), planes[:, top:bottom], sums)
            for (top, bottom), sums in zip(pairwise(edges(shape[0], grid[0])), self._sums, strict=True)
        ]

    def __call__(self, before: np.ndarray, after: np.ndarray) -> Iterable[Sequence[float]]:
        x, y, xy, xt, yt, slopes = self._planes
        self._gradients(before.ravel())
        np.subtract(after, before, yt)
        np.multiply(x, yt, xt)
        np.multiply(y, yt, yt)
        np.multiply(x, y, xy)
        np.square(slopes, slopes)
        for row in self._rows:
            np.matmul(*row)
        return [cell for row in (self._sums @ self._columns).tolist() for cell in zip(*row, strict=True)]


class _TiledSums:
    """The same sums with the least arithmetic: as dot products, on tiles that fit a cell and the cache."""

    def __init__(self, shape: tuple[int, ...], grid: tuple[int, int]) -> None:
        (height, width), self._tiles = shape, []
        cells = product(pairwise(edges(height, grid[0]).tolist()), pairwise(edges(width, grid[1]).tolist()))
        scratch = aligned_planes(3, STRIP_PIXELS // 16 + width, 16).reshape(3, -1)
        owners = []
        for cell, ((first, last), (left, right)) in enumerate(cells):
            for top, bottom in pairwise(
                (first + edges(last - first, len(strips(last - first, right - left)))).tolist()
            ):
                flat = scratch[:, : (bottom - top) * (right - left)]
                x, y, change = (plane.reshape(bottom - top, -1) for plane in flat)
                # Gradients are zero on the border across which they run.
                x0, x1, y0, y1 = max(left, 1), min(right, width - 1), max(top, 1), min(bottom, height - 1)
                borders = x[:, : x0 - left], x[:, x1 - left :], y[: y0 - top], y[y1 - top :]
                slopes = [
                    (
                        np.s_[top:bottom, x0 + 1 : x1 + 1],
                        np.s_[top:bottom, x0 - 1 : x1 - 1],
                        x[:, x0 - left : x1 - left],
                    ),
                    (
                        np.s_[y0 + 1 : y1 + 1, left:right],
                        np.s_[y0 - 1 : y1 - 1, left:right],
                        y[y0 - top : y1 - top],
                    ),
                ]
                slopes, zeros = (
                    [each for each in slopes if each[2].size],
                    [each for each in borders if each.size],
                )
                self._tiles.append((slopes, zeros, np.s_[top:bottom, left:right], change, tuple(flat)))
                owners.append(cell)
        self._first_tiles = np.flatnonzero(np.diff(owners, prepend=-1))

    def __call__(self, before: np.ndarray, after: np.ndarray) -> Iterable[Sequence[float]]:
        sums = []
        for slopes, zeros, tile, change, (x, y, t) in self._tiles:
            for ahead, behind, slope in slopes:
                cv2.subtract(before[ahead], before[behind], slope)
            for border in zeros:
                border.fill(0)
            cv2.subtract(after[tile], before[tile], change)
            sums.append((x.dot(x), y.dot(y), x.dot(y), x.dot(t), y.dot(t)))
        return np.add.reduceat(np.array(sums, np.float64), self._first_tiles).tolist()


class CellFlow(WithScratch):
    """For grey float32 frames of one `shape`. Vectors are in pixels per frame, row by row."""

    def __init__(self, shape: tuple[int, ...], grid: tuple[int, int], levels: int, eps: float) -> None:
        self._arguments = shape, grid, levels, eps
        self._grid, self._levels, self._eps = grid, levels, eps
        cell = np.floor_divide(shape, grid)
        large = cell.prod() >= _LEAST_TILE_PIXELS and cell.min() >= _LEAST_TILE_SIDE
        self._sums = (_TiledSums if large else _WholeFrameSums)(shape, grid) if levels == 1 else None

    def __call__(self, before: np.ndarray, after: np.ndarray) -> list[tuple[float, float]]:
        if self._sums is None:
            return self._coarse_to_fine(before, after)
        return [self._solve(*cell) for cell in self._sums(before, after)]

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
    slopes = np.empty((2, *before.shape), np.float32)
    StripGradients(before.shape, slice(0, len(before)), slopes)(before.ravel())
    return before, slopes, after
