"""Histograms of gradient directions."""

import cv2
import numpy as np

from dense_armor_ros.vision.features.gradients import (
    StripGradients,
    WithScratch,
    aligned_planes,
    cell_of,
    edges,
    strips,
)

# OpenCV's arctangent reads a diagonal as 44.99°; this lifts it back over the edge of a bin.
_ANGLE_SLACK = 0.012
_HAS_QUICK_SCATTER = np.lib.NumpyVersion(np.__version__) >= "1.25.0"  # `add.at` used to be very slow
_MOST_FLOAT32_VOTES = 2**19  # pixels of a cell; longer sums lose precision
_BYTE_BITS = np.array(8, np.uint16)


def orientation_histograms(
    shape: tuple[int, ...], grid: tuple[int, int], n_bins: int
) -> "OrientationHistograms":
    """The quickest form for grey float32 frames of this `shape`."""
    cells, pair_slots = grid[0] * grid[1], (n_bins + 1) ** 2
    in_pairs = (
        _HAS_QUICK_SCATTER
        and pair_slots <= 2**8
        and cells * pair_slots <= 2**16
        and 8 * pair_slots < shape[0] * shape[1] / cells < _MOST_FLOAT32_VOTES
        and not (edges(shape[1], grid[1]) % 2).any()
    )
    return (_PairedHistograms if in_pairs else OrientationHistograms)(shape, grid, n_bins)


class OrientationHistograms(WithScratch):
    """Each pixel votes its gradient's length into one of `n_bins` signed directions of its cell."""

    _VOTE_TYPE: type = np.float64
    _OFFSET_TYPE: type = np.float32

    def __init__(self, shape: tuple[int, ...], grid: tuple[int, int], n_bins: int) -> None:
        self._arguments = shape, grid, n_bins
        (height, width), self._per_degree = shape, n_bins / 360
        self._to_floor = _ANGLE_SLACK * self._per_degree - 0.5  # OpenCV rounds to the nearest
        self._ones = np.ones((n_bins, 1))
        to_bins = np.eye(n_bins)[[*range(n_bins), 0]]  # an extra slot takes 360°
        self._fold, columns, per_cell = self._lay_out_slots(shape, grid, to_bins)
        self._votes: np.ndarray = np.zeros((grid[0] * grid[1], len(self._fold)), self._VOTE_TYPE)
        self._strips = []
        offsets: dict[bytes, np.ndarray] = {}
        row_cells, scratch = (
            cell_of(height, grid[0]),
            aligned_planes(4, strips(*shape)[0].stop, width).ravel(),
        )
        for rows in strips(height, width):
            cells = row_cells[rows] - row_cells[rows.start]
            offset = (cells[:, None] * grid[1] * per_cell + columns).astype(self._OFFSET_TYPE)
            planes = scratch[: 4 * len(cells) * width].reshape(4, -1, width)
            votes = self._votes[row_cells[rows.start] * grid[1] :].ravel()
            views = self._views(planes, offsets.setdefault(cells.tobytes(), offset), votes)
            self._strips.append((StripGradients(shape, rows, planes), tuple(planes), views))

    def __call__(self, gray: np.ndarray, eps: float) -> np.ndarray:
        """(cells, n_bins), each cell divided by its L2 norm plus `eps`."""
        pixels = gray.ravel()
        self._votes.fill(0)
        for gradients, (x, y, lengths, angles), views in self._strips:
            gradients(pixels)
            cv2.cartToPolar(x, y, lengths, angles, True)
            self._vote(angles, *views)
        votes = self._votes.dot(self._fold)
        return votes / (np.sqrt(np.square(votes).dot(self._ones)) + 2 * eps)

    def _lay_out_slots(
        self, shape: tuple[int, ...], grid: tuple[int, int], to_bins: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, int]:
        """The matrix from a cell's votes to its bins, each column's first slot, and the slots of a cell."""
        # Neighbours mostly vote alike, and each sum waits for the last: large cells sum in four lanes.
        lanes = 4 if shape[0] * shape[1] > 64 * len(to_bins) * grid[0] * grid[1] else 1
        columns = (cell_of(shape[1], grid[1]) * lanes + np.arange(shape[1]) % lanes) * len(to_bins)
        return np.tile(to_bins, (lanes, 1)), columns, lanes * len(to_bins)

    def _views(self, planes: np.ndarray, offset: np.ndarray, votes: np.ndarray) -> tuple[np.ndarray, ...]:
        """What `_vote` works on. The gradients' planes are free by then."""
        return offset, votes, planes[2].ravel(), planes[0].view(np.int32)

    def _vote(self, angles: np.ndarray, *views: np.ndarray) -> None:
        offset, votes, lengths, slots = views
        cv2.addWeighted(angles, self._per_degree, offset, 1, self._to_floor, slots, cv2.CV_32S)
        counted = np.bincount(slots.ravel(), lengths)
        votes[: len(counted)] += counted


class _PairedHistograms(OrientationHistograms):
    """Two neighbours vote at once: their lengths as one complex number, in a slot for their pair of bins."""

    _VOTE_TYPE, _OFFSET_TYPE = np.float32, np.uint16

    def _lay_out_slots(
        self, shape: tuple[int, ...], grid: tuple[int, int], to_bins: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, int]:
        count = len(to_bins)
        # Times this, two bytes have count * first + second in the high one.
        self._to_pair = np.array(256 * count + 1, np.uint16)
        fold = np.stack([np.repeat(to_bins, count, axis=0), np.tile(to_bins, (count, 1))], axis=1)
        return fold.reshape(2 * count**2, -1), cell_of(shape[1], grid[1])[::2] * count**2, count**2

    def _views(self, planes: np.ndarray, offset: np.ndarray, votes: np.ndarray) -> tuple[np.ndarray, ...]:
        x, y, lengths, _ = planes.reshape(4, -1)
        bins = y.view(np.uint8)[: y.size]
        pairs, indices = bins.view("<u2"), x.view(np.intp)[: offset.size]
        as_complex = votes.view(np.complex64), lengths.view(np.complex64)
        return offset.ravel(), *as_complex, bins.reshape(planes.shape[1:]), pairs, indices

    def _vote(self, angles: np.ndarray, *views: np.ndarray) -> None:
        offset, votes, lengths, bins, pairs, indices = views
        cv2.convertScaleAbs(angles, bins, self._per_degree, self._to_floor)
        np.multiply(pairs, self._to_pair, pairs)
        np.right_shift(pairs, _BYTE_BITS, pairs)
        np.add(pairs, offset, pairs)
        indices[:] = pairs
        np.add.at(votes, indices, lengths)
