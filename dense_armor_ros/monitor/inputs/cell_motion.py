"""Optical flow by cell, with the numbers that say whether to believe it. Changing light hardly affects it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import cv2
import numpy as np

from dense_armor_ros.vision.motion.dense_flow import DenseFlow

CELLS = (20, 15)
SPAN_S = 0.18  # flow is summed over this long, which evens out noise and cameras that stutter
_NOISE = 0.01  # log contrast below which detail and its changes mean little
_LEAST_MOVING = 0.01  # share, below which a cell's flow is a guess
_LOG = np.log(np.arange(256, dtype=np.float32) + 20)
# Each band-pass: its box in pixels, and the log contrast up to which a whole row may be a mains band.
_FINE, _COARSE = (7, 0.02), (21, 0.1)
_HALF_SCALE = 0.25  # log contrast that takes half the range of a levelled picture
_PIXELS = np.dstack(np.meshgrid(np.arange(4 * CELLS[0]), np.arange(4 * CELLS[1]))).astype(np.float32)
_FLOW = DenseFlow()


class Levelled(NamedTuple):
    """A small grey picture without its lighting."""

    grey: np.ndarray  # uint8, to follow and to recognise
    fine: np.ndarray  # float32 log contrast, to check the flow by


class CellMotion(NamedTuple):
    """Of n frames. All but the times are (n, cells)."""

    flow: np.ndarray  # complex64, in picture widths a second
    texture: np.ndarray  # mean log contrast
    change: np.ndarray  # by how much it changed
    residue: np.ndarray  # what is left of that once the flow is undone
    span: np.ndarray  # (n, 1) seconds
    step: np.ndarray  # (n, 1) seconds, the longest between two of the frames in the span

    @classmethod
    def of(cls, measured: Mapping[str, Any], watched: np.ndarray) -> "CellMotion":
        """From one frame's measurements by name, or their columns. Cells count by their `watched` share."""
        parts = (
            measured["detail"].reshape(-1, watched.size, 3).transpose(2, 0, 1).astype(np.float32, order="C")
        )
        flow = np.ascontiguousarray(measured["flow"], np.float32).view(np.complex64).reshape(-1, watched.size)
        span, step = np.array([measured["span"], measured["step"]], np.float32).reshape(2, -1, 1)
        texture, change, residue = parts * watched.ravel()
        return cls(flow, texture, change, residue, np.maximum(span, SPAN_S / 4), step)

    @property
    def moving(self) -> np.ndarray:
        """0..1: how surely a cell moved by its flow."""
        return _explained(self.change, self.residue)

    @property
    def still(self) -> np.ndarray:
        """0..1: how surely it stood. A blank cell, or one that the flow lost, is neither."""
        return _explained(self.texture, self.change)

    @property
    def amount(self) -> np.ndarray:
        """Each frame's mean speed over the picture, in widths a second."""
        return mean_speed(self.flow, self.moving)

    def rows(self, chosen: np.ndarray | slice) -> "CellMotion":
        return CellMotion(*(part[chosen] for part in self))


def mean_speed(flow: np.ndarray, moving: np.ndarray) -> np.ndarray:
    """Over all cells, of which those count in full that are clearly `moving`."""
    return (np.abs(flow) * moving / (moving + 5 * _LEAST_MOVING)).sum(axis=-1) / flow.shape[-1]


def levelled(grey: np.ndarray) -> Levelled:
    """Of a uint8 picture with four pixels to a cell's side."""
    log = cv2.LUT(grey, _LOG)
    coarse = _band_pass(log, *_COARSE)
    squashed = cv2.convertScaleAbs(coarse / (np.abs(coarse) + _HALF_SCALE), alpha=127, beta=128)
    return Levelled(squashed, _band_pass(log, *_FINE))


def look_of(picture: Levelled) -> np.ndarray:
    """uint8 per cell: what the picture is recognised by."""
    return _by_cell(picture.grey)


def flow_between(before: Levelled, after: Levelled) -> np.ndarray:
    """float32 (height, width, 2) in pixels, at the pixels of `before`."""
    return _FLOW.between(before.grey, after.grey)


def sampled(picture: np.ndarray, offsets: np.ndarray, interpolation: int = cv2.INTER_LINEAR) -> np.ndarray:
    """Each pixel from that far away in a small picture."""
    return cv2.remap(picture, offsets + _PIXELS, None, interpolation, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]


def cell_motion(
    before: Levelled, after: Levelled, travel: np.ndarray, span: float
) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's flow in widths a second, and its float16 texture, change and residue.

    `travel` is the flow between the pictures. A pixel counts by how much of its change that explains.
    """
    back = sampled(after.fine, travel)
    change, residue = cv2.absdiff(before.fine, after.fine), cv2.absdiff(before.fine, back)
    gain = np.maximum(change - residue, 0)
    total = _by_cell(cv2.multiply(travel, cv2.merge([gain, gain])))
    pooled = _by_cell(cv2.merge([np.abs(before.fine), change, residue, gain]))
    sure = _explained(pooled[..., 1], pooled[..., 2]) > _LEAST_MOVING
    scale = sure / ((pooled[..., 3] + np.float32(1e-9)) * np.float32(span * travel.shape[1]))
    return total * scale[..., None], pooled[..., :3].astype(np.float16)


def _by_cell(values: np.ndarray) -> np.ndarray:
    half = cv2.resize(values, (2 * CELLS[0], 2 * CELLS[1]))  # at exactly half, this is the mean, and quick
    return cv2.resize(half, CELLS)


def _band_pass(log: np.ndarray, box: int, band: float) -> np.ndarray:
    detail = log - cv2.blur(log, (box, box))
    detail -= cv2.reduce(np.minimum(np.maximum(detail, -band), band), 1, cv2.REDUCE_AVG)
    return detail


def _explained(whole: np.ndarray, rest: np.ndarray) -> np.ndarray:
    return np.square(np.maximum(whole - rest, 0) / (whole + _NOISE))
