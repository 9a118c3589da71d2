"""Runs the monitor for long, live with the guard and offline: no crash, stop or lost frame, flat memory.

python -m benchmarks.soak [--minutes 20] [--frames 1000000]
"""

import argparse
import multiprocessing
import re
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

import cv2
import numpy as np

from benchmarks.live.scene import FPS, Scene
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.monitor import Monitor
from dense_armor_ros.recordings.cell.script import SimulatedCell

SIZE = (640, 480)
MOST_GROWTH = 0.05
_READINGS = 20  # of memory; the first comes after a twentieth of the run, once the buffers have filled


def live(scene: Scene, model: Path, minutes: float) -> bool:
    from benchmarks.live.guard import GuardedBase
    from benchmarks.live.rig import monitor, rig

    frames, delays, cpu, megabytes, guard_megabytes = 0, [], [], [], []
    with rig(scene) as stream, closing(monitor(model)) as node, closing(GuardedBase(stream)) as guard:
        stream.start(node)
        began, guard_cpu = time.monotonic(), guard.cpu_seconds()
        for _ in range(_READINGS):
            run = stream.run(node, 60 * minutes / _READINGS)
            frames += run.frames
            delays += run.delays
            cpu.append(run.cpu)
            megabytes.append(node.megabytes())
            guard_megabytes.append(guard.megabytes())
        guard_cpu = 100 * (guard.cpu_seconds() - guard_cpu) / (time.monotonic() - began)
    lost, status = frames - len(delays), node.process.returncode
    median, high, most = np.percentile(delays or [np.inf], [50, 99, 100])
    print(f"live, {minutes:g} min: {frames} frames, {lost} lost, exit status {status}")
    print(f"  CPU {np.mean(cpu):.1f}%; delay {median:.1f} ms median, {high:.1f} at 99%, {most:.1f} at most")
    sound = _is_flat(megabytes) and not lost and not status
    print(
        f"its guard: {len(guard.stops)} stops, CPU {guard_cpu:.1f}%, exit status {guard.process.returncode}"
    )
    return (
        _is_flat(guard_megabytes) and guard.moving and not (guard.stops or guard.process.returncode) and sound
    )


def offline(scene: Scene, model: Path, frames: int) -> bool:
    states: Counter[str] = Counter()
    megabytes, began, dropped = [], time.process_time(), 0
    for number, verdict in enumerate(scene.feed(Monitor(Model.load(model)), frames), 1):
        states[verdict.state] += 1
        dropped = verdict.dropped
        if number % max(frames // _READINGS, 1) == 0:
            megabytes.append(
                int(re.findall(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024
            )
    print(f"offline, {frames / FPS / 3600:.1f} h of video: {frames} frames, {dropped} lost, {dict(states)}")
    print(f"  {1000 * (time.process_time() - began) / frames:.2f} ms a frame")
    return _is_flat(megabytes) and not dropped


def _is_flat(megabytes: list[float]) -> bool:
    growth = max(megabytes) / megabytes[0] - 1
    print(
        f"  memory {megabytes[0]:.1f} MB at first, {max(megabytes):.1f} at most ({growth:+.1%})", flush=True
    )
    return growth <= MOST_GROWTH


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--minutes", type=float, default=20, help="of the live run; 0 leaves it out")
    parser.add_argument("--frames", type=int, default=1_000_000, help="of the offline run; 0 leaves it out")
    options = parser.parse_args()
    cv2.setNumThreads(0)
    cell = SimulatedCell(SIZE)
    scene = Scene([cell.image(number / FPS) for number in range(2 * FPS)])
    with tempfile.TemporaryDirectory() as folder:
        # Elsewhere, or a leak could hide in the memory that learning has freed.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            model = process.submit(scene.learn, Path(folder, "model.npz")).result()
        passed = [live(scene, model, options.minutes)] if options.minutes > 0 else []
        passed += [offline(scene, model, options.frames)] if options.frames > 0 else []
    print("passed" if all(passed) else "FAILED")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
