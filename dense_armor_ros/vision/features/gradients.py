"""Image gradients, and histograms of their directions."""

import cv2
import numpy as np

# OpenCV's arctangent reads a diagonal as 44.99°; this lifts it back over the edge of a bin.
_ANGLE_SLACK = 0.012
_STRIP_PIXELS = 60_000


def strips(height: int, width: int) -> list[slice]:
    """Runs of rows small enough that all the work on one stays in the processor's cache."""
    count = min(height, -(-height * width // _STRIP_PIXELS))
    rows = -(-height // count)
    return [slice(top, min(top + rows, height)) for top in range(0, height, rows)]


def gradients(gray: np.ndarray, rows: slice, out: np.ndarray) -> np.ndarray:
    """Twice the central differences along x and y, zero on the border across which they run.

    Those of `rows` are written to `out[0]` and `out[1]`. Returns `out`, cut to as many rows.
    """
    top, bottom, height = rows.start, rows.stop, len(gray)
    out, flat = out[:, : bottom - top], gray[rows].ravel()
    np.subtract(flat[2:], flat[:-2], out=out[0].ravel()[1:-1])
    out[0, :, 0] = out[0, :, -1] = 0
    first, last = max(top, 1), min(bottom, height - 1)
    np.subtract(gray[first + 1 : last + 1], gray[first - 1 : last - 1], out=out[1, first - top : last - top])
    if top == 0:
        out[1, 0] = 0
    if bottom == height:
        out[1, -1] = 0
    return out


def edges(length: int, cells: int) -> np.ndarray:
    """The `cells` + 1 pixel positions that cut `length` into cells."""
    return np.arange(cells + 1) * length // cells


def cell_of(length: int, cells: int) -> np.ndarray:
    """The cell of each pixel position."""
    return np.repeat(np.arange(cells), np.diff(edges(length, cells)))


class OrientationHistograms:
    """Each pixel votes its gradient's length into one of `n_bins` signed directions of its cell."""

    def __init__(self, shape: tuple[int, ...], grid: tuple[int, int], n_bins: int) -> None:
        """For grey float32 frames of this `shape`."""
        (height, width), self._per_degree = shape, n_bins / 360
        # Neighbours mostly vote alike, and each sum waits for the last: large cells sum in four lanes.
        lanes = 4 if height * width > 64 * n_bins * grid[0] * grid[1] else 1
        self._fold = np.tile(np.eye(n_bins)[[*range(n_bins), 0]], (lanes, 1))  # an extra bin takes 360°
        self._ones = np.ones((n_bins, 1))
        columns = (cell_of(width, grid[1]) * lanes + np.arange(width) % lanes) * (n_bins + 1)
        per_row, row_cells = grid[1] * len(self._fold), cell_of(height, grid[0])
        self._slots = grid[0] * per_row
        self._strips = []
        offsets: dict[bytes, np.ndarray] = {}
        for rows in strips(height, width):
            cells = row_cells[rows] - row_cells[rows.start]
            offset = offsets.setdefault(
                cells.tobytes(), (cells[:, None] * per_row + columns).astype(np.float32)
            )
            self._strips.append((rows, int(row_cells[rows.start]) * per_row, offset))
        self._scratch = np.empty((4, self._strips[0][0].stop, width), np.float32)

    def __call__(self, gray: np.ndarray, eps: float) -> np.ndarray:
        """(cells, n_bins), each cell divided by its L2 norm plus `eps`."""
        votes = np.zeros(self._slots)
        to_floor = _ANGLE_SLACK * self._per_degree - 0.5  # OpenCV rounds to the nearest
        for rows, start, offset in self._strips:
            planes = gradients(gray, rows, self._scratch)
            length, angle = cv2.cartToPolar(planes[0], planes[1], planes[2], planes[3], angleInDegrees=True)
            bins = planes[0].view(np.int32)
            cv2.addWeighted(angle, self._per_degree, offset, 1, to_floor, bins, cv2.CV_32S)
            strip = np.bincount(bins.ravel(), length.ravel())
            votes[start : start + len(strip)] += strip
        votes = votes.reshape(-1, len(self._fold)).dot(self._fold)
        return votes / (np.sqrt(np.square(votes).dot(self._ones)) + 2 * eps)
