"""The pipeline node on the example `chain`, beside the same chain called in a loop."""

import importlib.util
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from benchmarks.live.scene import FPS, Scene
from benchmarks.speed import SIZES, Row
from benchmarks.speed.clip import real_frames
from dense_armor_ros import FrameFeatures, IncrementalPCA, OnlineRobustMahalanobis, RandomProjection
from dense_armor_ros.vision.shrink import halved

_SECONDS, _CLIP_FRAMES, _ALLOWED_MS = 8, 45, 1.0
_NODE = "dense_armor_ros pipeline --ros-args -r __node:=dense_armor -p pipeline:=chain -p learn_seconds:=1000"


def measure(data: Path) -> Iterator[Row | str]:
    if importlib.util.find_spec("rclpy") is None:
        yield "The pipeline node is not measured: there is no rclpy."
        return
    from benchmarks.live.rig import Subject, rig

    for size in SIZES[:2]:
        scene, name = Scene(real_frames(data, size, _CLIP_FRAMES)), "{}x{}".format(*size)
        with rig(scene) as stream, closing(Subject(*_NODE.split())) as node:
            stream.start(node)
            run = stream.run(node, _SECONDS)
        ours = run.cpu / 100 * 1000 / FPS * run.frames / max(len(run.delays), 1)
        for pause, words in ((0.0, "without a pause"), (1 / FPS, f"at {FPS} Hz")):
            allowed = _loop_ms(scene, pause) + _ALLOWED_MS
            yield Row("pipeline node: CPU a frame", name, ours, f"a loop {words}, + 1 ms", allowed, 1)
        yield f"pipeline node, {name}: {len(run.delays)} of {run.frames} frames scored."


def _loop_ms(scene: Scene, pause: float) -> float:
    """A pause between frames leaves the caches cold, as a camera does."""
    chain = FrameFeatures() | RandomProjection(64, 0) | IncrementalPCA(16, with_error=True)
    chain |= OnlineRobustMahalanobis()
    warm, timed = 4 * FPS, 4 * FPS
    for number in range(warm):
        chain.update(halved(scene.frame(number), 160))
    began = time.process_time()
    for number in range(warm, warm + timed):
        chain.update(halved(scene.frame(number), 160))
        if pause:
            time.sleep(pause)
    return 1000 * (time.process_time() - began) / timed
