"""Bags of the simulated cell and a model of it, made once for all the tests that read them."""

from functools import cache

from dense_armor_ros.recordings.cell.script import Fault, SimulatedCell
from support import bags
from support.commands import run
from support.once import made_once

START = 48  # the second at which the recordings after the first begin
FAULTS = [Fault("intrusion", 51, 54), Fault("joint_mismatch", 58, 61), Fault("camera_covered", 65, 68)]


@cache
def messages(name):
    start, stop = {"normal": (0, START), "quiet": (START, 72), "short": (START, 52), "faulty": (START, 72)}[
        name
    ]
    return bags.cell_messages(SimulatedCell(faults=FAULTS if name == "faulty" else []), start, stop)


def bag(name):
    return made_once(name, lambda path: bags.write_ros2(path, messages(name)))


def model():
    return made_once("model.npz", _learn)


def learn_said():
    return model().with_suffix(".txt").read_text()


def _learn(path):
    done = run("learn", bag("normal"), "--output", path)
    assert done.status == 0, done
    path.with_suffix(".txt").write_text(done.out)
