"""Any camera's image as a `CompressedImage`."""

import math

import cv2
import numpy as np

from dense_armor_ros.frames.encodings import Picture
from dense_armor_ros.messages.cdr import Writer
from dense_armor_ros.messages.standard import Header, jpeg_message

_JPEG_SIDE, _PNG_SIDE = 640, 320  # PNG is slow, and several times as large
_JPEG_QUALITY = 90
_DEPTH_HEADER = bytes(12)  # compressedDepth's, which only 32FC1 fills in


def compressed_message(header: Header, picture: Picture) -> bytes:
    """JPEG for 8 bits, PNG for 16, and depth as a PNG of millimetres."""
    pixels, start = picture.pixels, b""
    if pixels.dtype == np.uint8:
        return jpeg_message(header, pixels, _JPEG_QUALITY)
    if picture.depth:
        form, start = "16UC1; compressedDepth png", _DEPTH_HEADER
        pixels = (np.nan_to_num(pixels).clip(0, 65.535) * 1000).round().astype(np.uint16)
    elif pixels.ndim == 3:
        form, pixels = "rgb16; png compressed bgr16", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    else:
        form = "mono16; png compressed"
    png = cv2.imencode(".png", pixels)[1].tobytes()
    return header.write(Writer()).text(form).blob(start + png).done()


def shrunk(picture: Picture) -> Picture:
    """Small enough to compress at every frame, and still larger than the monitor's own view."""
    height, width = picture.pixels.shape[:2]
    side = _JPEG_SIDE if picture.pixels.dtype == np.uint8 else _PNG_SIDE
    factor = math.ceil(max(height, width) / side)
    if factor == 1:
        return picture
    size = max(round(width / factor), 1), max(round(height / factor), 1)
    # Averaging would spread depth's invalid pixels.
    interpolation = cv2.INTER_NEAREST if picture.depth else cv2.INTER_AREA
    return Picture(cv2.resize(picture.pixels, size, interpolation=interpolation), size, picture.depth)
