"""Measures flow between stored keyframes."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from dense_armor_ros.monitor.inputs.cell_motion import SPAN_S, cell_motion, flow_between, levelled, look_of
from dense_armor_ros.monitor.inputs.sample import Columns

_LONGEST_S = 1.2


def greys(keyframes: Columns) -> list[np.ndarray]:
    return [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in keyframes["picture"]]


def earlier_rows(keyframes: Columns, least_s: np.ndarray | float = SPAN_S) -> np.ndarray:
    """For each keyframe the last that is `least_s` older, in its segment; its own row if none is near."""
    t, segment = keyframes["t"], keyframes["segment"]
    steps = np.where(np.diff(segment) == 0, np.diff(t), np.inf)
    clock = np.concatenate([[0], np.cumsum(steps.clip(0, 2 * _LONGEST_S))])
    rows = np.searchsorted(clock, clock - least_s, "right") - 1
    return np.where((rows >= 0) & (clock - clock[rows] <= _LONGEST_S), rows, np.arange(len(t)))


def measured(pairs: Iterable[Sequence[np.ndarray]], spans: np.ndarray) -> dict[str, np.ndarray]:
    """The columns `flow`, `detail`, `span` and `step` of pairs of grey pictures."""
    results = []
    for pair, span in zip(pairs, spans.tolist(), strict=True):
        before, after = map(levelled, pair)
        results.append(cell_motion(before, after, flow_between(before, after), span or SPAN_S))
    flow, detail = map(np.array, zip(*results, strict=True))
    return {"flow": flow, "detail": detail, "span": spans, "step": spans}


def remeasured(keyframes: Columns) -> dict[str, np.ndarray]:
    """Keyframes with their look and flow measured from their pictures alone."""
    pictures, rows = greys(keyframes), earlier_rows(keyframes)
    pairs = ((pictures[before], after) for before, after in zip(rows, pictures, strict=True))
    looks = np.array([look_of(levelled(picture)) for picture in pictures])
    return {**keyframes, "look": looks, **measured(pairs, keyframes["t"] - keyframes["t"][rows])}
