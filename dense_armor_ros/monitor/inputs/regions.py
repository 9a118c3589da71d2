"""Turns the `watch` and `ignore` settings into the pixels that are judged."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.folder import PictureTooLarge, decode_file
from dense_armor_ros.frames.limits import PICTURE_LIMIT

_FINE = 4  # polygons are drawn this much finer than asked, so that their edges fall right
_ONLY_NUMBERS = re.compile(r"[-+\d\s.,;()\[\]%]+")


def watched_area(watch: Sequence[str], ignore: Sequence[str], size: tuple[int, int]) -> np.ndarray:
    """(h, w) bool for `size` (w, h): inside a region of `watch`, if there is one, and none of `ignore`.

    A region is a polygon in fractions of the picture, or an image of any size that is bright (or, if it
    has transparent parts, opaque) inside the region.

    >>> watched_area([], ["0,0 0.5,0 0.5,1 0,1"], (4, 2)).astype(int)
    array([[0, 0, 1, 1],
           [0, 0, 1, 1]])
    """
    area = region_mask("watch", watch, size) if watch else np.ones(size[::-1], bool)
    area &= ~region_mask("ignore", ignore, size)
    if not area.any():
        raise InputError("parameters 'watch' and 'ignore' leave nothing to watch: change the regions")
    return area


def region_mask(key: str, regions: Sequence[str], size: tuple[int, int]) -> np.ndarray:
    """(h, w) bool: inside any of the regions. `key` is the parameter that an error names."""
    cover = np.zeros(size[::-1], np.float32)
    for region in regions:
        try:
            inside = _polygon(region, size) if _ONLY_NUMBERS.fullmatch(region) else _mask_image(region)
        except InputError as error:
            raise InputError(f"parameter '{key}': {region[:200]!r} {error}") from None
        cover += cv2.resize(inside.astype(np.uint8) * 255, size, interpolation=cv2.INTER_AREA)
    return cover >= 127


def anchored(region: str) -> str:
    """The region with a mask's path made absolute, for use from another working folder."""
    return str(Path(region).absolute()) if os.path.isfile(region) else region  # noqa: PTH113 (a long polygon)


def _polygon(text: str, size: tuple[int, int]) -> np.ndarray:
    try:
        corners = np.array(re.sub(r"[,;()\[\]]", " ", text).split(), float).reshape(-1, 2)
    except ValueError:
        corners = np.empty((0, 2))
    if len(corners) < 3:
        raise InputError("is not a polygon: give three or more corners in quotes, like '0,0 0.5,0 0.5,1'")
    if corners.min() < 0 or corners.max() > 1:
        raise InputError("has a corner outside 0..1: give fractions of the picture, like '0,0 0.5,0 0.5,1'")
    width, height = size[0] * _FINE, size[1] * _FINE
    inside = np.zeros((height, width), np.uint8)
    cv2.fillPoly(inside, [np.rint(corners * (width - 1, height - 1)).astype(np.int32)], (1,))
    if cv2.contourArea(cv2.convexHull(corners.astype(np.float32))) < 1e-7:
        raise InputError("has no area: give corners that are not on one line")
    return inside


def _mask_image(name: str) -> np.ndarray:
    try:
        image = decode_file(Path(name).expanduser(), cv2.IMREAD_UNCHANGED)
    except PictureTooLarge:
        raise InputError(f"is past the limit of {PICTURE_LIMIT}: scale it down") from None
    except (ValueError, RuntimeError):
        raise InputError(
            "is neither a polygon like '0,0 0.5,0 0.5,1' nor an image file that can be read"
        ) from None
    image = np.atleast_3d(image)
    level = image[..., :3].max(axis=2)
    if image.shape[2] == 4 and image[..., 3].min() < image[..., 3].max():
        level = image[..., 3]
    if not level.any():
        raise InputError("is all black: paint the region white")
    return level > level.max() / 2
