"""Whether recordings are of the same camera, by the edges that keep their place in its picture."""

from typing import NamedTuple

import numpy as np

from dense_armor_ros.frames.frame import to_gray
from dense_armor_ros.monitor.inputs.transients import thumbnail

_EDGE = 0.1  # a step in log brightness; stronger edges count no more
_ALIKE = 0.3  # a cosine: other cameras give up to 0.25, as may other episodes of one that roams
_STANDING, _ROAMING = 0.7, 0.55  # shares of the edges that keep their place


def edge_vectors(pictures: np.ndarray) -> np.ndarray:
    """For each picture a unit vector of its signed edges, which light hardly changes."""
    logs = np.log(np.array([to_gray(thumbnail(picture)) for picture in pictures], np.float32) + 10)
    steps = np.hstack([np.diff(logs, axis=axis).reshape(len(logs), -1) for axis in (1, 2)])
    edges = np.tanh(steps / _EDGE)
    return edges / (np.linalg.norm(edges, axis=1, keepdims=True) + 1e-9)


class CameraView(NamedTuple):
    """The mean of `edge_vectors`. Its length is 1 for a still picture, and near 0 for a camera that roams."""

    edges: np.ndarray

    @property
    def stands(self) -> bool:
        return bool(np.linalg.norm(self.edges) > _STANDING)

    @property
    def roams(self) -> bool:
        return bool(np.linalg.norm(self.edges) < _ROAMING)

    def resembles(self, other: "CameraView") -> bool:
        return bool(
            self.edges @ other.edges >= _ALIKE * np.linalg.norm(self.edges) * np.linalg.norm(other.edges)
        )
