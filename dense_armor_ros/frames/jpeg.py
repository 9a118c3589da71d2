"""What a JPEG's bytes say of its size, and whether all of it has arrived."""

import itertools
import re
import struct
from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.frames.encodings import Bytes

START, _END = b"\xff\xd8", b"\xff\xd9"
_FRAME_MARKERS = set(range(0xC0, 0xD0)) - {0xC4, 0xC8, 0xCC}
_MAX_SEGMENTS = 1000
_MAX_HEADER_BYTES = 4096  # from the frame's header to its first scan
_RESTART_INTERVAL, _SCAN = b"\xff\xdd\x00\x04", 0xDA
_SCAN_MARKER = re.compile(rb"\xff([\xd0-\xd7\xda])")
_FILL = 128  # the grey that libjpeg paints where data is missing
_PROBE = b"\xb6\xe9\x5d"  # so few that libjpeg reads past them without a warning


class JpegHeader(NamedTuple):
    size: tuple[int, int]
    grey: bool
    at: int  # where it stands in the data; a thumbnail's markers come before


def jpeg_header(data: Bytes) -> JpegHeader | None:
    """None unless `data` starts as a JPEG does."""
    at = 2
    for _ in range(_MAX_SEGMENTS if data[:2] == START else 0):
        if at + 10 > len(data) or data[at] != 0xFF:
            break
        marker, length, _, height, width, components = struct.unpack_from(">xBHBHHB", data, at)
        if marker in _FRAME_MARKERS:
            return JpegHeader((width, height), components == 1, at)
        at += 1 if marker == 0xFF else 2 + length
    return None


def lacks_data(data: Bytes, header: JpegHeader, pixels: np.ndarray) -> bool:
    """Whether part of `pixels`, the decoded `data`, is made up. OpenCV does not tell."""
    end = len(data) - 2 if data[-2:] == _END else bytes(data).rfind(_END)
    if end < header.at or _skips_a_restart(data[header.at : end]):
        return True
    # Any corner, since EXIF may have turned the picture.
    if not any((pixels[row, column] == _FILL).all() for row in (0, -1) for column in (0, -1)):
        return False
    # The scene may be that grey. Bytes added to the scan change the picture only if it wanted more.
    probe = b"\0" * (data[end - 1] == 0xFF) + _PROBE  # else that byte would make a marker of it
    plain, probed = (_decoded(b"".join((data[:end], extra, _END))) for extra in (b"", probe))
    return not np.array_equal(plain, probed)


def _decoded(data: bytes) -> np.ndarray:
    return np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR))


def _skips_a_restart(frame: Bytes) -> bool:
    """Restart markers count from 0 to 7 and round again, so a gap shows a piece lost from the middle."""
    if _RESTART_INTERVAL not in bytes(frame[:_MAX_HEADER_BYTES]):
        return False
    markers = b"".join(_SCAN_MARKER.findall(frame)).partition(bytes([_SCAN]))[2]
    pairs = itertools.pairwise(markers)
    return any(_SCAN not in pair and (pair[1] - pair[0]) % 8 != 1 for pair in pairs)
