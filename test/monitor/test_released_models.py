"""A model saved by a release opens, whole, in every later one. The files are never made anew.

`format_1.npz` learned 9 s of the simulated cell, accepted a box and was taught two labels. `format_2.npz` is
that model, opened and saved by release 0.2.0. Both are re-zipped with deflate.
"""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
from support.scenes import cell, intruder
from support.stories import watch

from dense_armor_ros.monitor.model.model import FORMAT_VERSION, Model
from dense_armor_ros.monitor.monitor import Monitor

RELEASED = Path(__file__).parent / "released"


@cache
def released(version):
    return Model.load(RELEASED / f"format_{version}.npz")


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def model(request):
    return released(request.param)


def test_format_2_opens_whole(tmp_path):
    released(2).save(tmp_path / "again.npz")
    with np.load(RELEASED / "format_2.npz") as old, np.load(tmp_path / "again.npz") as again:
        assert [name for name in old if not np.array_equal(again[name], old[name])] == []


def test_format_1_opens_whole(tmp_path):
    released(1).save(tmp_path / "again.npz")
    with np.load(RELEASED / "format_1.npz") as old, np.load(tmp_path / "again.npz") as again:
        kept = {name: name for name in old if name.split(".")[-2:][0] in ("camera", "labeller", "model")}
        del kept["model.thresholds"]
        kept |= {
            f"model.samples.{name}": f"model.keyframes.{name}" for name in ("t", "picture", "pose", "grain")
        }
        kept |= {
            "model.channels.intrusion.accepted": "model.accepted",
            "model.rig.joints.names": "model.joint_names",
        }
        assert len(kept) == 23
        assert [was for was, now in kept.items() if not np.array_equal(again[now], old[was])] == []


def test_it_is_quiet_on_its_cell_with_or_without_what_it_accepted(model):
    scene = cell(0, noise=0.0).seen(intruder((30, 60, 220), "box", at=(0.8, 0.3)), end=1)
    watch(Monitor(model), scene, 8).is_quiet()


def test_it_catches_and_names_an_intruder(model):
    story = watch(Monitor(model), cell(0, noise=0.0).seen(intruder(), 4, 6), 8)
    story.catches("intrusion", 4, 6)
    assert story.between(5)[0].label == "ball"
