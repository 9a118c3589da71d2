"""An endless scene from a short clip."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.speed.clip import with_grain
from dense_armor_ros.monitor.training.learner import Learner

FPS = 30
EPOCH = 1.7e9
JOINTS = tuple(f"fr3_joint{number}" for number in range(1, 8))
_JOINTS_PER_FRAME = 4  # offline; about what is left of a 1 kHz stream after the decoder


class Scene:
    """The clip runs to and fro, and seven joints swing with it as if they moved it."""

    def __init__(self, frames: Sequence[np.ndarray]) -> None:
        self._frames = [*frames, *frames[-2:0:-1]]
        self._rate = 2 * math.pi * FPS / len(self._frames)

    def frame(self, number: int) -> np.ndarray:
        return with_grain(self._frames[number % len(self._frames)], number)

    def joints(self, t: float) -> tuple[list[float], list[float]]:
        phases = [self._rate * t + joint for joint in range(len(JOINTS))]
        return [math.sin(phase) for phase in phases], [self._rate * math.cos(phase) for phase in phases]

    def feed(self, sink: Any, frames: int) -> Iterator[Any]:
        """Show it to a monitor or a learner, and give what that says of each frame."""
        for number in range(frames):
            for part in range(1 - _JOINTS_PER_FRAME, 1):
                t = (number + part / _JOINTS_PER_FRAME) / FPS
                sink.add_joints(JOINTS, *self.joints(t), EPOCH + t, EPOCH + t)
            yield sink.process(self.frame(number), EPOCH + number / FPS, EPOCH + number / FPS)

    def learn(self, path: Path, seconds: int = 60) -> Path:
        learner = Learner()
        learner.start_recording()
        for _ in self.feed(learner, seconds * FPS):
            pass
        learner.finish().save(path)
        return path
