"""A sweep of many short bags beside one bag of their total length, in CPU time of all processes."""

import contextlib
import ctypes
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed import Row
from benchmarks.speed.clip import real_frames
from benchmarks.speed_offline import write_recording

BAGS, BAG_SECONDS, LEARNED_SECONDS = 100, 10, 60
SIZE, FPS, JOINT_RATE = (160, 120), 10, 100  # cheap frames, so that they do not hide each bag's own cost
_PR_SET_CHILD_SUBREAPER = 36  # Linux's prctl.h


def measure(data: Path) -> Iterator[Row]:
    frames = real_frames(data, SIZE, BAG_SECONDS * FPS)
    with tempfile.TemporaryDirectory() as folder:

        def bag(seconds: int) -> Path:
            return write_recording(Path(folder, f"{seconds}s"), frames, seconds, FPS, JOINT_RATE)

        model, short = Path(folder, "model.npz"), bag(BAG_SECONDS)
        cpu_seconds("learn", bag(LEARNED_SECONDS), "--output", model)
        copies = [shutil.copytree(short, Path(folder, f"{number}")) for number in range(BAGS)]
        many = cpu_seconds("replay", *copies, "--model", model, "--jobs", 1)
        one = cpu_seconds("replay", bag(BAGS * BAG_SECONDS), "--model", model)
    what, peer = f"a sweep of {BAGS} bags of {BAG_SECONDS} s", f"one bag of {BAGS * BAG_SECONDS} s"
    yield Row(what, "{}x{}".format(*SIZE), many, peer, one, 0.67, "s")


def cpu_seconds(*arguments: object) -> float:
    """Of a command and all that it starts. Its workers' server outlives it, so we adopt that and wait."""
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "dense_armor_ros", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True) as process:
        if process.wait():
            raise subprocess.CalledProcessError(process.returncode, command)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.waitpid(-process.pid, 0)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
