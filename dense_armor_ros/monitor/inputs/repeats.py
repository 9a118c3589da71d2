"""Measures whether a picture is new. A live sensor has noise in every tile."""

import zlib
from collections import deque

import cv2
import numpy as np

_BUFFERS = 16  # frames, in the longest loop that is noticed
_TILES, _TILE_SIDE = 4, 10  # tiles along each side of the picture, and sampled pixels along each tile's


class RepeatMeter:
    """Compares grey pictures with the last few."""

    def __init__(self) -> None:
        self._checksums: deque[int] = deque(maxlen=_BUFFERS)
        self._tiles = np.empty((_BUFFERS, _TILES**2, _TILE_SIDE**2), np.uint8)  # a ring
        self._count, self._repeated = 0, 0.0

    def measure(self, grey: np.ndarray, interval: float) -> tuple[float, float]:
        """The seconds for which every picture has equalled an earlier one, and the grain.

        Grain is the share of the pixels that differ, in the median tile and from the closest picture.
        """
        side, checksum = _TILES * _TILE_SIDE, zlib.crc32(grey.data)
        some = grey[:: grey.shape[0] // side, :: grey.shape[1] // side]
        tiles = some.reshape(_TILES, _TILE_SIDE, _TILES, _TILE_SIDE).swapaxes(1, 2).reshape(_TILES**2, -1)
        self._repeated = self._repeated + interval if checksum in self._checksums else 0.0
        grain = 1.0
        if self._count:
            differing = (self._tiles[: self._count] != tiles).view(np.uint8).reshape(-1, _TILE_SIDE**2)
            counts = cv2.reduce(differing, 1, cv2.REDUCE_SUM, dtype=cv2.CV_32S).reshape(-1, _TILES**2)
            counts.sort()
            grain = min(counts[:, _TILES**2 // 2].tolist()) / _TILE_SIDE**2
        self._checksums.append(checksum)
        self._tiles[self._count % _BUFFERS] = tiles
        self._count += 1
        return self._repeated, grain
