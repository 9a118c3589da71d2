"""The bytes of a `sensor_msgs/CompressedImage` as an array."""

import struct

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.encodings import MOSAICS, Bytes, Picture, check_size, metres
from dense_armor_ros.frames.jpeg import START, JpegHeader, jpeg_header, lacks_data

_PNG = b"\x89PNG\r\n\x1a\n"
_DEPTH_HEADER = struct.Struct("<iff")  # a format number, then A and B of depth = A / (value - B)
_REDUCED = {8: cv2.IMREAD_REDUCED_GRAYSCALE_8, 4: cv2.IMREAD_REDUCED_GRAYSCALE_4}
_REDUCED |= {2: cv2.IMREAD_REDUCED_GRAYSCALE_2}


def is_compressed(data: Bytes) -> bool:
    """Whether these bytes are a JPEG or a PNG, whatever their message says."""
    return data[:8] == _PNG or jpeg_header(data) is not None


def decode_compressed(form: str, data: Bytes, least_size: tuple[int, int] | None = None) -> Picture:
    """Decode the `format` and `data` of a message. A JPEG may come out as small as `least_size`.

    >>> jpeg = cv2.imencode(".jpg", np.zeros((480, 640, 3), np.uint8))[1].tobytes()
    >>> picture = decode_compressed("rgb8; jpeg compressed bgr8", jpeg, least_size=(160, 120))
    >>> picture.pixels.shape, picture.size
    ((120, 160, 3), (640, 480))
    """
    form = form.strip().lower()
    depth_transport = "compresseddepth" in form
    depth = depth_transport or form.startswith(("16uc1", "32fc1"))
    # image_transport turns a mosaic into grey or colour before a JPEG, and says so after "compressed".
    converted = "compressed mono" in form or "compressed bgr" in form
    mosaic = None if converted else MOSAICS.get(form[: len("bayer_rggb")])
    body = data[_DEPTH_HEADER.size :] if depth_transport and data[:8] != _PNG else data
    if depth and not depth_transport and not data:
        raise _depth_lost(form)
    pixels, size = _decode(form, body, least_size if mosaic is None else None)
    if depth and (pixels.dtype != np.uint16 or pixels.ndim == 3):
        raise _depth_lost(form)
    if pixels.ndim == 3:
        # The word after "compressed" is the order that the publisher gave to OpenCV's encoder.
        return Picture(pixels if "compressed rgb" in form else cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB), size)
    if depth_transport and form.startswith("32fc1"):
        _, scale, offset = _DEPTH_HEADER.unpack_from(data)
        with np.errstate(all="ignore"):
            pixels = np.float32(scale) / (pixels - np.float32(offset)) * (pixels > 0)
    if depth:
        return Picture(metres(pixels), size, depth=True)
    return Picture(pixels if mosaic is None else cv2.cvtColor(pixels, mosaic), size)


def _decode(form: str, data: Bytes, least_size: tuple[int, int] | None) -> tuple[np.ndarray, tuple[int, int]]:
    if jpeg := jpeg_header(data):
        size, flags = jpeg.size, _cheapest_flags(jpeg, least_size or jpeg.size)
    elif data[:8] == _PNG and len(data) >= 24:
        size, flags = struct.unpack_from(">II", data, 16), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR
    elif data[:2] == START:
        raise _damaged()
    else:
        raise InputError(
            f"the compressed image (format {form[:60]!r}) is neither JPEG nor PNG. "
            "Set the publisher's format to one of them, or use the raw topic."
        )
    check_size(*size)
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags | cv2.IMREAD_IGNORE_ORIENTATION)
    if pixels is None or (jpeg and lacks_data(data, jpeg, pixels)):
        raise _damaged()
    return pixels, size


def _cheapest_flags(jpeg: JpegHeader, least_size: tuple[int, int]) -> int:
    (width, height), (least_width, least_height) = jpeg.size, least_size
    flags = cv2.IMREAD_GRAYSCALE if jpeg.grey else cv2.IMREAD_COLOR
    for factor, reduced in _REDUCED.items():
        whole = width % factor == height % factor == 0  # else the last pixels would stretch the view
        if whole and width >= least_width * factor and height >= least_height * factor:
            return flags | reduced
    return flags


def _damaged() -> InputError:
    return InputError("the compressed image is damaged or cut off. Check the camera and its connection.")


def _depth_lost(form: str) -> InputError:
    return InputError(
        f"the depth image has lost its distances to 8-bit compression (format {form[:60]!r}). "
        "Use the raw topic, or the compressedDepth one."
    )
