"""The bytes of a `sensor_msgs/Image` as an array."""

from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.limits import PICTURE_LIMIT, past_limit

Bytes = bytes | memoryview


class Picture(NamedTuple):
    """A decoded image. Its pixels may be a read-only view of the message."""

    pixels: np.ndarray  # (h, w) or (h, w, 3) RGB; uint8 or uint16, or float32 for depth
    size: tuple[int, int]  # the image's own (width, height), also where `pixels` is reduced
    depth: bool = False  # pixels are metres, NaN where invalid


# Encoding -> (sample type, samples per pixel, conversion to RGB)
_PACKED: dict[str, tuple[str, int, int | None]] = {
    "32fc1": ("f4", 1, None),
    **dict.fromkeys(("yuv422", "uyvy"), ("u1", 2, cv2.COLOR_YUV2RGB_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), ("u1", 2, cv2.COLOR_YUV2RGB_YUY2)),
}
# OpenCV names a mosaic by its second row, ROS by its first.
MOSAICS = {
    "bayer_rggb": cv2.COLOR_BayerBG2RGB,
    "bayer_bggr": cv2.COLOR_BayerRG2RGB,
    "bayer_gbrg": cv2.COLOR_BayerGR2RGB,
    "bayer_grbg": cv2.COLOR_BayerGB2RGB,
}
for _bits, _sample in ((8, "u1"), (16, "u2")):
    _PACKED |= {f"{name}{_bits}": (_sample, 1, code) for name, code in MOSAICS.items()}
    _PACKED |= {f"rgb{_bits}": (_sample, 3, None), f"rgba{_bits}": (_sample, 4, cv2.COLOR_RGBA2RGB)}
    _PACKED |= dict.fromkeys((f"mono{_bits}", f"{_bits}uc1"), (_sample, 1, None))
    _PACKED |= dict.fromkeys((f"bgr{_bits}", f"{_bits}uc3"), (_sample, 3, cv2.COLOR_BGR2RGB))
    _PACKED |= dict.fromkeys((f"bgra{_bits}", f"{_bits}uc4"), (_sample, 4, cv2.COLOR_BGRA2RGB))
_HALF_CHROMA = {"nv12": cv2.COLOR_YUV2RGB_NV12, "nv21": cv2.COLOR_YUV2RGB_NV21}
# BT.601 in video range, as OpenCV reads the other YUV encodings. It has no such code for 4:4:4.
_YUV_GAINS = np.array([[1.164, 0.0, 1.596], [1.164, -0.391, -0.813], [1.164, 2.018, 0.0]])
_YUV_TO_RGB = np.column_stack([_YUV_GAINS, -_YUV_GAINS @ (16, 128, 128)])


def check_size(width: int, height: int) -> None:
    """Refuse an image that is empty or past the limits, before any memory is spent on it."""
    if width * height < 2:  # OpenCV 4.5 fails on a lone colour pixel
        raise InputError(f"the image is empty ({width}x{height}). Check the camera's driver.")
    if past_limit(width, height):
        raise InputError(
            f"the image is {width}x{height}, past the limit of {PICTURE_LIMIT}. Publish a smaller one."
        )


def decode_raw(
    encoding: str, width: int, height: int, step: int, data: Bytes, big_endian: bool = False
) -> Picture:
    """Decode the fields of an `Image` message.

    >>> decode_raw("bgr8", 1, 2, 4, bytes([1, 2, 3, 0, 4, 5, 6, 0])).pixels.tolist()
    [[[3, 2, 1]], [[6, 5, 4]]]
    """
    check_size(width, height)
    name = encoding.strip().lower()
    if name in ("nv12", "nv21", "nv24"):
        return Picture(_semi_planar(name, width, height, step, data), (width, height))
    if name not in _PACKED:
        raise InputError(
            f"unknown image encoding {encoding[:40]!r}. Publish rgb, bgr, mono, bayer, YUV, 16UC1 or 32FC1."
        )
    sample, channels, conversion = _PACKED[name]
    if channels == 2 and width % 2:
        raise InputError(f"a {name} image needs an even width, not {width}. Check the camera's driver.")
    stored = np.dtype((">" if big_endian else "<") + sample)
    rows = _rows(data, height, step, width * channels * stored.itemsize)
    if stored.itemsize > 1:
        # OpenCV needs samples aligned and in the machine's order, which a message does not promise.
        rows = np.require(np.ascontiguousarray(rows).view(stored), stored.newbyteorder("="), "A")
    pixels = rows.reshape(height, width, channels) if channels > 1 else rows
    if name in ("16uc1", "32fc1"):
        return Picture(metres(pixels), (width, height), depth=True)
    return Picture(pixels if conversion is None else cv2.cvtColor(pixels, conversion), (width, height))


def metres(depth: np.ndarray) -> np.ndarray:
    """Depth in millimetres (uint16) or metres (float32) as metres, NaN where it is invalid."""
    if depth.dtype == np.uint16:
        depth = depth * np.float32(0.001)
    with np.errstate(invalid="ignore"):
        return np.where((depth > 0) & (depth < np.inf), depth, np.float32(np.nan))


def _rows(data: Bytes, count: int, step: int, length: int, start: int = 0) -> np.ndarray:
    """A view of `count` rows of `length` bytes, without their padding."""
    if step < length:
        raise InputError(f"the image's step is {step}, but a row needs {length} bytes. Check its publisher.")
    needed = start + (count - 1) * step + length
    if len(data) < needed:
        raise InputError(f"the image has {len(data)} bytes of the {needed} it needs. Check its publisher.")
    return np.ndarray((count, length), np.uint8, data, start, (step, 1))


def _semi_planar(name: str, width: int, height: int, step: int, data: Bytes) -> np.ndarray:
    planes = 3 if name == "nv24" else 1.5
    if len(data) == step * height and step >= width * planes:
        step = int(step / planes)  # drivers that keep `len(data) == step * height` count both planes in it
    if name == "nv24":
        luma = np.maximum(_rows(data, height, step, width), 16)
        chroma = _rows(data, height, 2 * step, 2 * width, step * height).reshape(height, width, 2)
        return cv2.transform(np.dstack([luma, chroma]), _YUV_TO_RGB)
    if width % 2 or height % 2:
        raise InputError(f"a {name} image needs even sides, not {width}x{height}. Check the camera's driver.")
    return cv2.cvtColor(_rows(data, height * 3 // 2, step, width), _HALF_CHROMA[name])
