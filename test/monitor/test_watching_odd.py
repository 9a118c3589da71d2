"""Odd scenes, odd images and odd moments neither crash the monitor nor leave it in a wrong state."""

import math
from dataclasses import replace

import numpy as np
import pytest
from support import traffic
from support.scenes import cell, covered, grey, intruder, knocked
from support.stories import learn, teach, watch

from dense_armor_ros.errors import InputError
from dense_armor_ros.monitor.inputs.camera import Camera
from dense_armor_ros.monitor.inputs.synchronizer import InputSynchronizer
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.monitor import Monitor
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.monitor.training.learner import Learner

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

FEW_PIXELS = Settings(watch=("0.5,0.5 0.52,0.5 0.52,0.52 0.5,0.52",))


def unreadable(image, since):
    return None


def with_joints(count):
    scene, names = cell(), tuple(f"j{number}" for number in range(count))
    return replace(scene, joints=lambda t: np.resize(scene.joints(t), count), names=names)


@pytest.fixture(scope="module")
def model():
    return learn(cell(0), 12)


@pytest.mark.parametrize(
    "scene",
    [
        pytest.param(lambda: with_joints(1), id="one joint"),
        pytest.param(lambda: with_joints(200).seen(lambda image, since: np.rot90(image)), id="200, portrait"),
        pytest.param(
            lambda: cell().seen(lambda image, since: image[::70, ::60, :2]), id="2 channels, 6 pixels"
        ),
        pytest.param(
            lambda: replace(cell(), joints=lambda t: np.zeros(9)).seen(lambda image, since: image | 224),
            id="pale and still",
        ),
    ],
)
def test_the_least_learning_gives_a_model_that_opens_and_judges(scene, tmp_path):
    scene = scene()
    learn(scene, 1.3).save(tmp_path / "model.npz")
    monitor = Monitor(Model.load(tmp_path / "model.npz"))
    verdicts = watch(monitor, scene, 0.7).between()
    monitor.settings = FEW_PIXELS
    verdicts += watch(monitor, scene, 0.6, start=0.7).between()
    assert sum(math.isnan(verdict.score) for verdict in verdicts) <= 2  # an abrupt frame is held back


def test_blank_pictures_teach_nothing():
    with pytest.raises(InputError, match="blank pictures"):
        learn(cell().seen(lambda image, since: image * 0), 1.3)


def test_a_depth_camera_without_any_reading_teaches_nothing():
    scene = replace(cell().seen(lambda image, since: np.full((60, 80), np.nan, np.float32)), depth=True)
    with pytest.raises(InputError, match="0 usable frames"):
        learn(scene, 2)
    assert any("blank" in note for note in watch(Monitor(), scene, 1).notes)


def test_a_black_first_frame_does_not_set_the_range_of_a_16_bit_camera():
    scene = cell().seen(lambda image, since: image.astype(np.uint16) * (257 if since > 0.05 else 0))
    camera = teach(Learner(), scene, 1.5).normal_work().camera
    assert (camera.black, camera.white) == (0, 1)


def test_the_largest_float_is_a_missing_depth():
    metres = 1 + grey(cell().image(0), 0) / np.float32(100)
    camera, marked, missing = Camera.of(metres, True), metres.copy(), metres.copy()
    marked[40:60], missing[40:60] = np.finfo(np.float32).max, np.nan
    assert np.array_equal(camera.picture(marked, True), camera.picture(missing, True))


def test_an_encoder_that_overflows_is_a_mismatch(model):
    scene = cell()
    wrapped = replace(scene, joints=lambda t: scene.joints(t) + (t > 1.5) * 2.0**32)
    watch(Monitor(model), wrapped, 2.7).holds("joint_mismatch", 2.4)


@pytest.mark.parametrize("fault", [intruder(), knocked, covered])
def test_an_alarm_outlives_a_stop_of_images_only_if_its_fault_does(model, fault):
    for after, lasts in ((cell(), False), (cell().seen(fault), True)):
        monitor = Monitor(model)
        assert watch(monitor, cell().seen(fault), 1).between()[-1].alarm
        assert {verdict.alarm for verdict in watch(monitor, after, 1, start=8).between()} == {lasts}


class Sure:
    """Labels that know every event."""

    classes = ("operator",)

    def label(self, vectors):
        return "operator"

    def explains(self, label, verdict):
        return True


def muting(model):
    return Monitor(replace(model, labeller=Sure()), Settings(mute=("operator",)))


def test_lost_joints_cannot_be_muted(model):
    story = watch(muting(model), cell().seen(intruder()), 2.5, lambda m: traffic.without(m, "joints", 1, 9))
    story.is_quiet(end=1)
    story.holds("no_joints", 2)


def test_an_unreadable_frame_changes_no_state(model):
    def glitching(scene):
        return scene.seen(unreadable, 1.45, 1.55)

    watch(muting(model), glitching(cell().seen(intruder())), 2).is_quiet()
    watch(Monitor(model), glitching(replace(cell(), joints=None)), 2).holds("no_joints", 1)
    watch(Monitor(model), glitching(cell().seen(covered).seen(grey)), 2).holds("camera_covered", 1)


def test_an_accepted_alarm_does_not_return_with_an_unreadable_frame(model):
    monitor, scene = Monitor(model), cell().seen(intruder())
    watch(monitor, scene, 1).holds("intrusion", 0.5)
    monitor.accept()
    monitor.accept()
    watch(monitor, scene.seen(unreadable, 0.95, 1.05), 1, start=1).is_quiet()


def test_a_restart_on_an_unreadable_frame_passes_to_the_next():
    inputs, image = InputSynchronizer(), np.zeros((6, 8), np.uint8)
    for step in range(10):
        inputs.receive(image, 100 + step / 10, step / 10, False)
    frames = [
        inputs.receive(each, 160 + step / 10, 60 + step / 10, False)[0]
        for step, each in enumerate([None, image, image])
    ]
    assert [frame and frame.when.restarted for frame in frames] == [None, True, False]


def test_sensitivity_and_regions_take_effect_while_running(model):
    monitor, scene = Monitor(model), cell().seen(intruder())
    watch(monitor, scene, 1).holds("intrusion", 0.5)
    monitor.settings = Settings(sensitivity=0.1)
    watch(monitor, scene, 1, start=1).is_quiet(1.7)
    monitor.settings = Settings()
    watch(monitor, scene, 1, start=2).holds("intrusion", 2.5)
    monitor.settings = Settings(ignore=("0.1,0.4 0.4,0.4 0.4,0.8 0.1,0.8",))
    watch(monitor, scene, 1.5, start=3).is_quiet(4)
