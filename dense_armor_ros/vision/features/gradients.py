"""Image gradients, and the strips and cells in which they are summed."""

import numpy as np

STRIP_PIXELS = 96_000


def strips(height: int, width: int) -> list[slice]:
    """Runs of rows small enough that all the work on one stays in the processor's cache."""
    count = min(height, -(-height * width // STRIP_PIXELS))
    rows = -(-height // count)
    return [slice(top, min(top + rows, height)) for top in range(0, height, rows)]


class StripGradients:
    """Twice the central differences along x and y, zero on the border across which they run.

    For these `rows` of frames of one `shape`. They are written to `out[0]` and `out[1]`.
    """

    def __init__(self, shape: tuple[int, ...], rows: slice, out: np.ndarray) -> None:
        # On a small frame slicing costs as much as subtracting, so the slices are made once.
        (height, width), top, bottom = shape, rows.start, rows.stop
        first, last = max(top, 1), min(bottom, height - 1)
        self._right, self._left = (slice(top * width + i, bottom * width + i - 2) for i in (2, 0))
        self._below, self._above = (slice((first + i) * width, (last + i) * width) for i in (1, -1))
        self._along_x, self._along_y = out[0].ravel()[1:-1], out[1, first - top : last - top].ravel()
        self._borders = [out[0, :, :: max(width - 1, 1)]]
        self._borders += [
            out[1, row] for row, is_border in ((0, top == 0), (-1, bottom == height)) if is_border
        ]

    def __call__(self, pixels: np.ndarray) -> None:
        """`pixels` is the whole frame, flattened."""
        np.subtract(pixels[self._right], pixels[self._left], self._along_x)
        np.subtract(pixels[self._below], pixels[self._above], self._along_y)
        for border in self._borders:
            border.fill(0)


def aligned_planes(count: int, height: int, width: int) -> np.ndarray:
    """Float32 scratch that starts on a cache line: wide vector instructions are slower across two."""
    size = count * height * width
    room = np.empty(size + 16, np.float32)
    return room[-room.ctypes.data % 64 // 4 :][:size].reshape(count, height, width)


class WithScratch:
    """Holds views of its own scratch, which a copy would part from it. So a copy is built anew."""

    _arguments: tuple

    def __reduce__(self) -> tuple:
        return type(self), self._arguments


def edges(length: int, cells: int) -> np.ndarray:
    """The `cells` + 1 pixel positions that cut `length` into cells."""
    return np.arange(cells + 1) * length // cells


def cell_of(length: int, cells: int) -> np.ndarray:
    """The cell of each pixel position."""
    return np.repeat(np.arange(cells), np.diff(edges(length, cells)))
