"""Numbers and pictures in the forms that a page's data can hold."""

import base64
import math

import cv2
import numpy as np

_JPEG_QUALITY, _SMALL_JPEG_QUALITY = 65, 88  # a small picture is shown enlarged, with all its artefacts
_SMALL_WIDTH = 100  # pixels


def rounded(value: float) -> float | None:
    """A number for JSON, which has no NaN and no infinity."""
    return None if math.isnan(value) else round(float(min(max(value, -1e6), 1e6)), 3)


def jpeg_url(rgb: np.ndarray | None) -> str | None:
    if rgb is None:
        return None
    quality = _JPEG_QUALITY if rgb.shape[1] > _SMALL_WIDTH else _SMALL_JPEG_QUALITY
    return _data_url("jpeg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), cv2.IMWRITE_JPEG_QUALITY, quality)


def tint_url(mask: np.ndarray | None, rgba: tuple[int, int, int, int]) -> str | None:
    """A picture that has this colour inside the mask and is clear elsewhere; None for an empty mask."""
    if mask is None or not mask.any():
        return None
    red, green, blue, alpha = rgba
    colours = np.array([(blue, green, red, 0), (blue, green, red, alpha)], np.uint8)
    return _data_url("png", colours.take(mask, axis=0, mode="clip"))


def _data_url(kind: str, pixels: np.ndarray, *options: int) -> str:
    encoded = cv2.imencode(f".{kind}", pixels, options)[1]
    return f"data:image/{kind};base64,{base64.b64encode(encoded.tobytes()).decode()}"
