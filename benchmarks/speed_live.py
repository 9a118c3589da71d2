"""The monitor node beside rclpy nodes that do nothing, one after another on the same stream."""

import importlib.util
import math
import multiprocessing
import tempfile
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from benchmarks.live.scene import Scene
from benchmarks.speed import Row
from benchmarks.speed.clip import real_frames
from dense_armor_ros.nodes.loopback import loopback_environment

if TYPE_CHECKING:
    from benchmarks.live.rig import Run

TARGET_SIZE, OVERLAY_SIZE = (640, 480), (1920, 1080)
SECONDS = {(160, 120): 3, TARGET_SIZE: 15, OVERLAY_SIZE: 5}
CLIP_FRAMES = 45
STARTS = 3


def measure(data: Path, sizes: Sequence[tuple[int, int]]) -> Iterator[Row | str]:
    if importlib.util.find_spec("rclpy") is None:
        yield "The live node is not measured: there is no rclpy."
        return
    confined = "ROS_LOCALHOST_ONLY" not in loopback_environment(0)  # which the profile would get round
    with tempfile.TemporaryDirectory() as folder:
        for size in sizes:
            learned = 320, 320 * size[1] // size[0]
            model = Path(folder, f"{learned[1]}.npz")
            if not model.exists():
                Scene(real_frames(data, learned, CLIP_FRAMES)).learn(model)
            for large_images in (False, True) if size == OVERLAY_SIZE and confined else (False,):
                # Fast DDS reads its profile once in a process.
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                    yield from process.submit(measure_size, data, model, size, large_images).result()


def measure_size(data: Path, model: Path, size: tuple[int, int], large_images: bool) -> list[Row | str]:
    from benchmarks.live.rig import Subject, monitor, rig

    scene, name, seconds = Scene(real_frames(data, size, CLIP_FRAMES)), f"{size[0]}x{size[1]}", SECONDS[size]
    overlay, target = size == OVERLAY_SIZE, size == TARGET_SIZE

    def peer(kind: str) -> "Run":
        with (
            rig(scene, False, large_images) as stream,
            closing(Subject("benchmarks.live.peers", kind)) as node,
        ):
            stream.start(node)
            return stream.run(node, seconds)

    starts: list[float] = []
    while len(starts) < (STARTS - 1) * target:
        with rig(scene) as stream, closing(monitor(model)) as node:
            starts.append(stream.start(node))
    with rig(scene, overlay, large_images) as stream, closing(monitor(model)) as node:
        starts.append(stream.start(node))
        ours = stream.run(node, seconds)
        megabytes, busy = node.megabytes("VmHWM"), node.cpu_seconds()
        time.sleep(1)
        idle = 100 * (node.cpu_seconds() - busy)

    what = "node" + ", overlay subscribed" * overlay + ", `large_images`" * large_images
    rows: list[Row | str] = [
        Row(
            f"{what}: CPU",
            name,
            ours.cpu,
            "empty subscriber",
            peer("empty").cpu,
            4 if target else None,
            "% CPU",
        ),
        Row(f"{what}: peak memory", name, megabytes, "the limit", 200, 1, "MB"),
    ]
    if overlay:
        rows.append(
            Row(f"{what}: frames published", name, ours.frames, "judged", len(ours.delays), 1, "frames")
        )
    if target:
        echo = _percentile(peer("echo"), 99)
        rows += [
            Row("node: delay, 99th percentile", name, _percentile(ours, 99), "echo node + 5 ms", echo + 5, 1),
            # When DDS loses an announcement, any node waits 3 s for the next.
            Row(f"node: start to first score, best of {STARTS}", name, min(starts), "the limit", 2, 1, "s"),
            Row(f"node: start to first score, worst of {STARTS}", name, max(starts), "the limit", 2, 1, "s"),
        ]
    overlays = f", {ours.overlays} overlays received" * overlay
    note = (
        f"{what}, {name}: {len(ours.delays)} of {ours.frames} frames judged{overlays}; delay "
        f"{_percentile(ours, 50):.1f} ms at the median and {_percentile(ours, 100):.1f} at most; "
        f"{idle:.1f}% of a core once the inputs stop."
    )
    return [*rows, note]


def _percentile(run: "Run", rank: float) -> float:
    return float(np.percentile(run.delays, rank)) if run.delays else math.inf
