"""Measures whether a picture is new. A live sensor has noise in every tile."""

import zlib
from collections import deque

import numpy as np

_BUFFERS = 16  # frames, in the longest loop that is noticed
_TILES, _TILE_SIDE = 4, 10  # tiles along each side of the picture, and sampled pixels along each tile's


class RepeatMeter:
    """Compares grey pictures with the last few."""

    def __init__(self) -> None:
        self._checksums: deque[int] = deque(maxlen=_BUFFERS)
        self._tiles: deque[np.ndarray] = deque(maxlen=_BUFFERS)
        self._repeated = 0.0

    def measure(self, grey: np.ndarray, interval: float) -> tuple[float, float]:
        """The seconds for which every picture has equalled an earlier one, and the grain.

        Grain is the share of the pixels that differ, in the median tile and from the closest picture.
        """
        side, checksum = _TILES * _TILE_SIDE, zlib.crc32(grey.data)
        some = grey[:: grey.shape[0] // side, :: grey.shape[1] // side]
        tiles = some.reshape(_TILES, _TILE_SIDE, _TILES, _TILE_SIDE).swapaxes(1, 2).reshape(_TILES**2, -1)
        self._repeated = self._repeated + interval if checksum in self._checksums else 0.0
        grain = 1.0
        if self._tiles:
            differing = (np.array(self._tiles) != tiles).view(np.uint8).sum(axis=2, dtype=np.uint8)
            grain = int(np.sort(differing)[:, _TILES**2 // 2].min()) / _TILE_SIDE**2
        self._checksums.append(checksum)
        self._tiles.append(tiles)
        return self._repeated, grain
