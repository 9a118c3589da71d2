"""What every channel promises. A new one is covered once it is in `CHANNELS`."""

import math
import pickle
from dataclasses import replace

import numpy as np
import pytest
from support import scenes
from support.scenes import cell, held, intruder
from support.stories import watch

from dense_armor_ros.files.records import from_arrays, to_arrays
from dense_armor_ros.monitor.channels import CHANNEL_NAMES, CHANNELS
from dense_armor_ros.monitor.monitor import Monitor
from dense_armor_ros.monitor.scoring import Scorer
from dense_armor_ros.monitor.verdict import BLIND_CAUSES, CAUSES

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def evidence_of(model, scene, seconds):
    """What the channels are given while a monitor watches the scene."""
    given, score = [], Scorer.score
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            Scorer, "score", lambda self, each, *more: given.append(each) or score(self, each, *more)
        )
        watch(Monitor(model), scene, seconds)
    return given


@pytest.fixture(scope="module")
def cases(cell_model, model_without_joints):
    """For a model with joints and one without: evidence of normal work, and of all kinds of trouble."""
    trouble = cell().timed(image=held(1.7, 3)).seen(intruder(), 0.5, 1.2).seen(scenes.knocked, 3, 3.5)
    trouble = trouble.seen(lambda image, since: image * 0, 3.5, 4).seen(
        lambda image, since: image | 255, 4, 4.5
    )
    return [
        (
            model,
            evidence_of(model, cell(), 6),
            evidence_of(model, trouble, 5) + evidence_of(model, replace(cell(), joints=None), 1),
        )
        for model in (cell_model, model_without_joints)
    ]


@pytest.fixture(params=CHANNEL_NAMES)
def case(request, cases):
    """The channel, its threshold, and the evidence, of the first model that has it."""
    model, normal, trouble = next(each for each in cases if request.param in each[0].channels)
    return model.channels[request.param], model.thresholds[request.param], normal, trouble


def values(channel, evidence):
    return [channel.read(each).value for each in evidence]


def test_names_are_unique_and_causes_known():
    assert len(set(CHANNEL_NAMES)) == len(CHANNELS)
    assert {kind.cause for kind in CHANNELS} <= set(CAUSES) - set(BLIND_CAUSES)


def test_it_gives_a_number_or_a_reason(case):
    channel, threshold, normal, trouble = case
    assert 0 < threshold < math.inf
    for reading in map(channel.fresh().read, normal + trouble):
        assert math.isnan(reading.value) if reading.reason else 0 <= reading.value < math.inf
        assert reading.heat is None or (reading.heat.shape == (60, 80) and np.isfinite(reading.heat).all())


def test_it_judges_normal_work_and_finds_it_normal(case):
    channel, threshold, normal, _ = case
    read = np.array(values(channel.fresh(), normal))[-40:]
    assert np.isfinite(read).all() and np.minimum(read[1:], read[:-1]).max() < threshold


def test_a_fresh_copy_remembers_nothing_and_shares_nothing(case):
    channel, _, normal, trouble = case
    first, used = values(channel.fresh(), normal), channel.fresh()
    values(used, trouble)
    np.testing.assert_array_equal(values(used.fresh(), normal), first)


def test_it_reads_the_same_from_a_file_and_from_another_process(case):
    channel, _, _, trouble = case
    wanted = values(channel.fresh(), trouble)
    stored = from_arrays(type(channel), to_arrays(channel, "channel"), "channel")
    for copy in (stored, pickle.loads(pickle.dumps(channel))):
        np.testing.assert_allclose(values(copy.fresh(), trouble), wanted, rtol=1e-6)


def test_it_leaves_the_evidence_as_it_was(case):
    channel, _, _, trouble = case

    def arrays(value):
        if isinstance(value, tuple):
            return [array for part in value for array in arrays(part)]
        return [value.tobytes()] if isinstance(value, np.ndarray) else []

    before = arrays(tuple(trouble))
    values(channel.fresh(), trouble)
    assert arrays(tuple(trouble)) == before
