"""`learn` and `replay` beside real time, each as a whole process, on JPEG at 30 Hz with joints at 1 kHz."""

import math
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.speed import Row
from benchmarks.speed.clip import real_frames, with_grain
from dense_armor_ros.messages.standard import Header, joint_state_message, jpeg_message
from dense_armor_ros.messages.topics import COMPRESSED_IMAGE, JOINT_STATE
from dense_armor_ros.recordings.bags.writer import writing_bag

FPS, JOINT_RATE = 30, 1000
EPOCH = 1_700_000_000
JOINTS = [f"fr3_joint{number}" for number in range(1, 8)]
SECONDS = {(160, 120): 30, (640, 480): 60, (1920, 1080): 20}
TARGET_SIZE = (640, 480)
# The command reports on itself: the peak that its parent could ask for starts at the parent's own.
_MEASURED = """
import atexit, re, runpy, time
def report():
    print(time.process_time(), re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
atexit.register(report)
runpy.run_module("dense_armor_ros", run_name="__main__")
"""


class Cost(NamedTuple):
    milliseconds: float  # of CPU time, the interpreter's start included
    megabytes: float


def run(*arguments: object) -> Cost:
    command = [sys.executable, "-c", _MEASURED, *map(str, arguments)]
    seconds, kilobytes = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.split()[-2:]
    return Cost(float(seconds) * 1000, int(kilobytes) / 1024)


def write_recording(
    path: Path, frames: list[np.ndarray], seconds: float, fps: int = FPS, joint_rate: int = JOINT_RATE
) -> Path:
    """The clip runs to and fro, and the joints swing with it as if they moved it."""
    frames = frames + frames[-2:0:-1]
    period, shown = len(frames) / fps, 0
    with writing_bag(path, compressed=True) as write:
        for tick in range(round(seconds * joint_rate)):
            t, time = tick / joint_rate, EPOCH * 10**9 + tick * 10**9 // joint_rate
            phases = [2 * math.pi * t / period + joint for joint in range(len(JOINTS))]
            values = [*map(math.sin, phases)], [math.cos(phase) * 2 * math.pi / period for phase in phases]
            write(
                "/joint_states", JOINT_STATE, time, joint_state_message(Header.at(EPOCH + t), JOINTS, *values)
            )
            if t >= shown / fps:
                header, frame = Header.at(EPOCH + shown / fps), with_grain(frames[shown % len(frames)], shown)
                write("/image/compressed", COMPRESSED_IMAGE, time, jpeg_message(header, frame, 90))
                shown += 1
    return path


def measure(data: Path, sizes: Sequence[tuple[int, int]]) -> Iterator[Row]:
    yield Row(
        "`--help`", "", min(run("replay", "--help").milliseconds for _ in range(3)), "the limit", 300, 1
    )
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            yield from _measure_size(list(real_frames(data, size, 60)), size, Path(folder))


def _measure_size(frames: list[np.ndarray], size: tuple[int, int], folder: Path) -> Iterator[Row]:
    name, count, model = "{}x{}".format(*size), SECONDS[size] * FPS, folder / "model.npz"

    def replay(recording: Path) -> Cost:
        return run("replay", recording, "--model", model, "--csv", folder / "scores.csv")

    recording = write_recording(folder / "long", frames, SECONDS[size])
    learning, long = run("learn", recording, "--output", model), replay(recording)
    for what, cost, target in (("`learn`", learning, 5), ("`replay`", long, 20)):
        per_frame = cost.milliseconds / count
        yield Row(what, name, per_frame, "real time", 1000 / FPS, target if size == TARGET_SIZE else None)
    if size == TARGET_SIZE:
        short = replay(write_recording(folder / "short", frames, SECONDS[size] / 10))
        what = "`replay` of ten times the frames"
        yield Row(what, name, long.milliseconds, "ten short ones", 10 * short.milliseconds, 1)
        yield Row(what, name, long.megabytes, "a short one", short.megabytes, 0.95, "MB")
