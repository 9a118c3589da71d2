"""What an operator does to a running monitor: mute, accept, change the model, and wait for a fit."""

import multiprocessing
import time
from concurrent.futures import Future, ProcessPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from support import scenes, traffic
from support.scenes import cell, held, intruder
from support.stories import teach, watch

from dense_armor_ros.errors import InputError
from dense_armor_ros.monitor.event_features import describe
from dense_armor_ros.monitor.labels import EventLabeller
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.monitor import Monitor
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.monitor.training.learner import Learner

OPERATOR = intruder(speed=0.15, at=(0.1, 0.8))


@pytest.fixture(scope="module")
def taught(cell_model):
    story = watch(Monitor(cell_model), cell(2).seen(OPERATOR), 7)
    event = np.array([describe(verdict) for verdict in story.between()])
    return replace(cell_model, labeller=EventLabeller.train([event], ["operator"]))


@pytest.fixture
def muting(taught):
    return Monitor(taught, Settings(mute="operator"))


def test_a_muted_operator_comes_works_and_leaves_without_an_alarm(muting):
    story = watch(muting, cell().seen(OPERATOR, 1, 7), 9)
    story.is_quiet()
    assert story.between(3)[0].label == "operator" and story.between(3)[0].score > 1


@pytest.mark.parametrize("fault", [{"joints": held(1.7)}, {"image": held(1.7)}], ids=["runaway", "jam"])
def test_a_muted_operator_hides_no_fault_of_the_robot(muting, fault):
    watch(muting, cell().timed(**fault).seen(OPERATOR, 0.5), 3.5).catches("joint_mismatch", 1.7, within=1.2)


def test_a_second_thing_beside_a_muted_one_raises_the_alarm(muting):
    scene = cell().seen(OPERATOR, 0.5).seen(intruder((30, 60, 220), "box", at=(0.85, 0.3)), 3)
    watch(muting, scene, 5).catches("intrusion", 3, within=0.5)


@pytest.mark.parametrize(
    ("words", "scene", "trouble"),
    [
        ("covered", cell().seen(scenes.covered, 0.5), list),
        ("repeats", cell().seen(scenes.frozen(), 1.7), list),
        ("joints", cell(), lambda messages: traffic.without(messages, "joints", 1, 9)),
    ],
)
def test_accept_refuses_while_the_monitor_cannot_see(monitor, cell_model, words, scene, trouble):
    watch(monitor, scene, 3, trouble)
    with pytest.raises(InputError, match=words):
        monitor.accept()
    assert monitor.model is cell_model


def test_accept_refuses_without_images_or_a_model(monitor):
    watch(monitor, cell().seen(intruder()), 1)
    assert monitor.silence(traffic.STEADY + 5)
    for each, words in ((monitor, "images"), (Monitor(), "learning")):
        with pytest.raises(InputError, match=words):
            each.accept()


def test_accept_says_what_it_did_and_an_extension_keeps_it(monitor):
    watch(monitor, cell(), 1)
    assert "nothing" in monitor.accept() and not len(monitor.model.accepted)
    watch(monitor, cell().seen(intruder()), 1, start=1)
    assert "intrusion" in monitor.accept()
    kept = teach(Learner(base=monitor.model), cell(3), 2).normal_work().accepted
    assert len(kept) == 1 and (kept == monitor.model.accepted).all()


def test_accepting_a_blur_leaves_the_checks_on(monitor):
    watch(monitor, cell().seen(scenes.blurred), 2).holds("camera_blurred", 1)
    assert "camera_blurred" in monitor.accept()
    scene = cell().seen(scenes.blurred).seen(scenes.covered, 4)
    story = watch(monitor, scene, 3, start=2)
    assert not any("camera_blurred" in verdict.causes for verdict in story.between(end=4))
    story.holds("camera_covered", 4.5)


def test_a_model_watches_its_own_regions_unless_others_are_given(cell_model):
    model, scene = replace(cell_model, watched=np.indices((60, 80))[1] > 36), cell().seen(intruder())
    watch(Monitor(model), scene, 1).is_quiet()
    watch(Monitor(model, Settings(watch="0,0 1,0 1,1 0,1")), scene, 1).holds("intrusion", 0.5)


def test_another_model_takes_over_while_it_runs(monitor, cell_model):
    scene = cell().seen(intruder())
    watch(monitor, scene, 1).holds("intrusion", 0.5)
    monitor.model = replace(cell_model, watched=np.indices((60, 80))[1] > 36)
    watch(monitor, scene, 1, start=1).is_quiet()


def test_a_model_that_lacks_a_channel_opens_and_one_with_an_unknown_channel_does_not(cell_model, tmp_path):
    path, channels = tmp_path / "model.npz", dict(cell_model.channels)
    frozen = channels.pop("frozen")
    replace(cell_model, channels=channels).save(path)
    assert list(watch(Monitor(Model.load(path)), cell(), 0.5).between()[-1].channels) == list(channels)
    replace(cell_model, channels=channels | {"smell": frozen}).save(path)
    with pytest.raises(InputError, match=r"smell.*Upgrade"):
        Model.load(path)


def test_a_fit_in_another_process_leaves_it_learning_until_it_is_done():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        monitor = Monitor(settings=Settings(learn_seconds=2), executor=executor)
        assert {verdict.state for verdict in watch(monitor, cell(), 2.3).between()} == {"learning"}
        assert monitor.fitting and monitor.model is None
        for step in range(23, 600):
            time.sleep(0.2)
            if watch(monitor, cell(), 0.1, start=step / 10).notes and monitor.model:
                break
    assert monitor.model.joint_names and not monitor.fitting


def test_a_fit_that_fails_says_so_and_is_tried_again(cell_model):
    class Scripted:
        def __init__(self):
            self.futures = [Future(), Future()]
            self.futures[0].set_exception(MemoryError())
            self.futures[1].set_result(cell_model)

        def submit(self, *job):
            return self.futures.pop(0)

    monitor = Monitor(settings=Settings(learn_seconds=2), executor=Scripted())
    with pytest.raises(MemoryError):
        watch(monitor, cell(), 3)
    watch(monitor, cell(), 11, start=3)
    assert monitor.model is cell_model
