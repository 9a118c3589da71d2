"""Covers the lens again and again, and times how much later than the alarm the zero command arrives.

python -m benchmarks.guard_latency [--trials 300]
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from benchmarks.live.guard import GuardedBase
from benchmarks.live.rig import monitor, rig
from benchmarks.live.scene import FPS, Scene
from dense_armor_ros.recordings.cell.kinematics import READY
from dense_armor_ros.recordings.cell.script import SimulatedCell

SIZE = (320, 240)
MOST_MILLISECONDS = 20.0  # at the 99th percentile
_PATIENCE_SECONDS = 30.0


class CoverableScene(Scene):
    def __init__(self) -> None:
        self._cell = SimulatedCell(SIZE)
        super().__init__([self._cell.image(number / FPS) for number in range(2 * FPS)])
        self.covered = False

    def frame(self, number: int) -> np.ndarray:
        return self._cell.camera.render(READY, cover=1.0) if self.covered else super().frame(number)


def delays(scene: CoverableScene, model: Path, trials: int) -> list[float]:
    """Milliseconds from the arrival of `~/alarm` to that of the zero, at one subscriber to both."""
    found: list[float] = []
    with rig(scene) as stream, closing(monitor(model)) as node, closing(GuardedBase(stream)) as base:

        def stream_until(done: Callable[[], object], each: Callable[[], None] = lambda: None) -> None:
            deadline = time.monotonic() + _PATIENCE_SECONDS
            while not done():
                if time.monotonic() > deadline:
                    raise RuntimeError("the guard did not follow the lens")
                each()
                stream.run(node, 1 / FPS)

        stream.start(node)
        while len(found) < trials:
            stream_until(lambda: base.moving, base.reset)
            base.alarms.clear()
            base.stops.clear()
            scene.covered = True
            stream_until(lambda: base.alarms and base.stops)
            scene.covered = False
            found.append(1000 * (base.stops[0] - base.alarms[0]))
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--trials", type=int, default=300)
    options = parser.parse_args()
    cv2.setNumThreads(0)
    scene = CoverableScene()
    with tempfile.TemporaryDirectory() as folder:
        found = delays(scene, scene.learn(Path(folder, "model.npz")), options.trials)
    median, high, most = np.percentile(found, [50, 99, 100])
    print(f"{len(found)} covers: {median:.1f} ms median, {high:.1f} at 99%, {most:.1f} at most")
    return 0 if high < MOST_MILLISECONDS else 1


if __name__ == "__main__":
    sys.exit(main())
