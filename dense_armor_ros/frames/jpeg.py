"""What a JPEG's bytes say of its size, and whether all of it has arrived."""

import math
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
_RESTART_INTERVAL = re.compile(rb"\xff\xdd\x00\x04(..)", re.DOTALL)
_RESTART_MARKER = re.compile(rb"\xff[\xd0-\xd7]")
_FILL = 128  # the grey that libjpeg paints where data is missing
_FILL_RUN = 24  # pixels; longer than a block, which a real scene flattens to that grey now and then
_PROBE = b"\xb6\xe9\x5d"  # so few that libjpeg mostly reads past them without a warning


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
    if end < header.at or _lacks_restarts(data[header.at : end], header):
        return True
    if not _ends_in_fill(pixels, max(_FILL_RUN * max(pixels.shape[:2]) // max(header.size), 1)):
        return False
    # The scene may be that grey. Bytes added to the scan change the picture only if it wanted more.
    probe = b"\0" * (data[end - 1] == 0xFF) + _PROBE  # else that byte would make a marker of it
    plain, probed = (_decoded(b"".join((data[:end], extra, _END))) for extra in (b"", probe))
    return not np.array_equal(plain, probed)


def _ends_in_fill(pixels: np.ndarray, run: int) -> bool:
    """Whether an edge starts at a corner with `run` such pixels. Any may, since EXIF turns pictures."""
    corners = (pixels[::down, ::right] for down in (1, -1) for right in (1, -1))
    return any(
        (view[0, :run] == _FILL).all() or (view[:run, 0] == _FILL).all()
        for view in corners
        if view[0, 0].flat[0] == _FILL
    )


def _decoded(data: bytes) -> np.ndarray:
    return np.asarray(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR))


def _lacks_restarts(frame: Bytes, header: JpegHeader) -> bool:
    """Where a marker follows every so many blocks, their number shows a piece lost anywhere."""
    found = _RESTART_INTERVAL.search(frame, 0, _MAX_HEADER_BYTES)
    if not found or not (interval := int.from_bytes(found[1], "big")):
        return False
    samplings = bytes(frame[11 : 10 + 3 * frame[9] : 3])  # of each component: across << 4 | down
    across, down = (max([1, *(each >> shift & 15 for each in samplings)]) for shift in (4, 0))
    blocks = math.ceil(header.size[0] / (8 * across)) * math.ceil(header.size[1] / (8 * down))
    return len(_RESTART_MARKER.findall(frame)) < math.ceil(blocks / interval) - 1
