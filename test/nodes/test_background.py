"""Work in a process of its own."""

import math
import os
import subprocess
import sys
import time

import pytest

from dense_armor_ros.errors import InputError
from dense_armor_ros.files.sheet import read_sheet
from dense_armor_ros.nodes.background import BackgroundExecutor

SLEEPER = "import os, sys, time; print(os.getpid(), file=sys.stderr, flush=True); time.sleep(600)"


def test_results_and_errors_come_back():
    executor = BackgroundExecutor()
    assert executor.submit(math.hypot, 3, 4).result() == 5
    with pytest.raises(InputError, match=r"cannot read absent\.csv"):
        executor.submit(read_sheet, "absent.csv", ["a"]).result()
    with pytest.raises(InputError, match="background process failed"):
        executor.submit(os._exit, 9).result()


def test_cancelling_ends_the_process(capfd):
    future = BackgroundExecutor().submit(exec, SLEEPER)
    while not (said := capfd.readouterr().err.strip()):
        time.sleep(0.02)
    assert future.cancel()
    with pytest.raises(ProcessLookupError):
        for _ in range(3000):
            os.kill(int(said), 0)
            time.sleep(0.02)


def test_the_process_ends_with_a_killed_node():
    script = "from dense_armor_ros.nodes.background import *\n"
    script += f"BackgroundExecutor().submit(exec, {SLEEPER!r}).result()"
    with subprocess.Popen([sys.executable, "-c", script], stderr=subprocess.PIPE) as node:
        assert node.stderr.readline().strip().isdigit()
        node.kill()
        node.communicate(timeout=60)  # the worker holds this pipe
