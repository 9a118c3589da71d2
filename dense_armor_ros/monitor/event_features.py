"""Describes an event's frame by a few numbers: the colour, size, shape, place and motion of its mask."""

import math

import cv2
import numpy as np

from dense_armor_ros.monitor.verdict import Verdict
from dense_armor_ros.vision.features.orientations import Orientation

# Each value of `describe`, with the difference in it that one thing may show from one event to the next.
UNITS = {
    "has_region": 0.2,
    "joint_mismatch": 0.2,  # so that a jam beside a muted operator is not taken for the operator
    "lightness": 0.12,
    "green_red": 0.06,
    "blue_yellow": 0.06,
    "lightness_spread": 0.1,
    "lighter_than_expected": 0.25,
    **{f"hue_{sector}": 0.25 for sector in range(6)},
    "log_area": 0.7,
    "log_area_apart": 0.9,  # a second thing beside a known one
    "log_elongation": 0.5,
    "lying": 0.7,
    "leaning": 0.7,
    "compactness": 0.3,
    "at_edge": 1.0,
    "x": 0.4,
    "y": 0.4,
    "log_speed": 1.2,
    "log_motion_ratio": 2.0,
}
_SPECK = 0.002  # of the picture
_SLOW = 0.05  # picture widths a second


def describe(verdict: Verdict) -> np.ndarray:
    """Colour, size, shape, place and motion of what is unexplained. NaN for a frame that shows no fault."""
    if verdict.state != "alarm" or verdict.seen is None or not verdict.score >= 1:
        return np.full(len(UNITS), np.nan)
    values = dict.fromkeys(UNITS, 0.0) | {"joint_mismatch": float(verdict.cause == "joint_mismatch")}
    if verdict.mask is not None and verdict.mask.any():
        region = verdict.mask > 0
        values |= (
            colour_features(verdict.seen, verdict.expected, region) | _outline(region) | {"has_region": 1.0}
        )
        if verdict.flow is not None:
            flow = verdict.flow[_resized(region, verdict.flow)]
            speed = np.linalg.norm(flow, axis=1).sum() / max(len(flow), 1) / verdict.flow.shape[1]
            values["log_speed"] = math.log1p(speed / 0.002)
    elif math.isfinite(verdict.picture_motion + verdict.joint_motion):
        values["log_motion_ratio"] = math.log(
            (verdict.picture_motion + _SLOW) / (verdict.joint_motion + _SLOW)
        )
    return np.array(list(values.values()))


def _resized(region: np.ndarray, like: np.ndarray) -> np.ndarray:
    return cv2.resize(region.view(np.uint8), like.shape[1::-1], interpolation=cv2.INTER_NEAREST) > 0


def colour_features(seen: np.ndarray, expected: np.ndarray | None, region: np.ndarray) -> dict[str, float]:
    # A mask has a rim of background, which would tint a small thing.
    core = cv2.erode(region.view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    inside = _resized(core, seen)
    if not inside.any():
        inside = _resized(region, seen)
    if not inside.any():
        return {}
    pixels = seen[inside] / 255.0
    lightness = pixels.mean(axis=1)
    green_red = pixels[:, 0] - pixels[:, 1]
    blue_yellow = (pixels[:, 0] + pixels[:, 1]) / 2 - pixels[:, 2]
    hue = np.arctan2(blue_yellow, green_red)
    vivid = np.clip(np.hypot(green_red, blue_yellow) / 0.2 - 0.5, 0, 1)
    nearness = np.maximum(np.cos(hue[:, None] - np.arange(6) * np.pi / 3), 0) ** 4
    # The root lets a small second thing of another colour show beside a large known one.
    hues = np.sqrt(vivid @ nearness / len(pixels))
    before = lightness.mean() if expected is None else expected[inside].mean() / 255.0
    return {
        "lightness": lightness.mean(),
        "green_red": green_red.mean() / 2,
        "blue_yellow": blue_yellow.mean() / 2,
        "lightness_spread": lightness.std(),
        "lighter_than_expected": lightness.mean() - before,
        **{f"hue_{sector}": share for sector, share in enumerate(hues)},
    }


def _outline(region: np.ndarray) -> dict[str, float]:
    height, width = region.shape
    shape = Orientation.of(region.view(np.uint8))
    long, short = (variance + 1 / 12 for variance in shape.eigenvalues)  # a pixel has its own extent
    area, stretch, turn = shape.area, (long - short) / (long + short), math.radians(2 * shape.angle)
    areas = cv2.connectedComponentsWithStats(region.view(np.uint8))[2][1:, cv2.CC_STAT_AREA]
    return {
        "log_area": math.log(area / region.size),
        "log_area_apart": math.log1p((area - areas.max()) / region.size / _SPECK),
        "log_elongation": math.log(long / short) / 2,
        "lying": stretch * math.cos(turn),
        "leaning": stretch * math.sin(turn),
        "compactness": area / (4 * math.pi * math.sqrt(long * short)),
        "at_edge": float(region[[0, -1]].any() or region[:, [0, -1]].any()),
        "x": shape.center[0] / width,
        "y": shape.center[1] / height,
    }
