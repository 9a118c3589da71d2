"""Learning, with or without a model or joints, and what it tells the user."""

import math
from dataclasses import replace

import numpy as np
import pytest
from support import scenes, traffic
from support.scenes import cell, held, intruder
from support.stories import LATENCY, deliver, learn, teach, traffic_for, watch

from dense_armor_ros.errors import InputError
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.monitor import Monitor
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.monitor.training.learner import Learner


def warnings(model):
    return " ".join(line for line in model.summary() if "warning" in line)


def does_its_job(model, change=lambda scene: scene):
    watch(Monitor(model), change(cell().seen(intruder(), 9, 10.5)), 12).catches("intrusion", 9, 10.5)
    watch(Monitor(model), change(cell().timed(image=held(1.7))), 4).catches("joint_mismatch", 1.7)


def test_enough_normal_work_gives_a_fixed_mount_and_no_warning(cell_model):
    assert "fixed camera" in " ".join(cell_model.summary())
    assert warnings(cell_model) == ""


def test_without_a_model_it_says_so_learns_and_then_watches():
    monitor = Monitor(settings=Settings(learn_seconds=40))
    story = watch(monitor, cell().seen(intruder(), 48), 50)
    assert all(v.state == "learning" and math.isnan(v.score) and not v.alarm for v in story.between(end=39.9))
    assert any("learning" in note for note in story.between()[0].notes)
    story.is_quiet(40.5, 48)
    story.holds("intrusion", 48.5)
    assert monitor.model.joint_names


def test_relearning_forgets_the_model(monitor):
    watch(monitor, cell().seen(intruder(), 1), 2)
    monitor.relearn()
    assert monitor.model is None
    assert {verdict.state for verdict in watch(monitor, cell(), 1, start=2).between()} == {"learning"}


def test_without_joints_it_says_so_and_still_catches_intruders_and_camera_faults(model_without_joints):
    model, scene = model_without_joints, replace(cell(), joints=None)
    assert "joints: none" in " ".join(model.summary())
    watch(Monitor(model), scene.seen(intruder(), 9, 11), 13).catches("intrusion", 9, 11)
    watch(Monitor(model), scene.seen(scenes.frozen(), 2), 4).catches("camera_frozen", 2)
    watch(Monitor(model), cell(), 3).is_quiet()  # joints that it never learned do no harm


def test_many_short_recordings_teach_as_well_as_one_long_one(cell_model):
    learner = Learner()
    for seed in range(10, 16):
        teach(learner, cell(seed), 8)
    model = learner.finish()
    does_its_job(model)
    scene = cell().seen(intruder(), 1)
    short, long = (watch(Monitor(each), scene, 2).between(1.5)[0].score for each in (model, cell_model))
    assert 0.6 < short / long < 1.6


def test_a_lag_and_other_units_are_found_from_the_data():
    def late_and_in_degrees(scene):
        in_degrees = replace(
            scene, joints=lambda t: np.r_[np.degrees(scene.joints(t)[:7]), scene.joints(t)[7:]]
        )
        return in_degrees.timed(joints=lambda t: t + 0.3)

    model = learn(late_and_in_degrees(cell(0)))
    assert watch(Monitor(model), late_and_in_degrees(cell()), 1).between()[-1].lag == pytest.approx(
        0.3 + LATENCY, abs=0.034
    )
    does_its_job(model, late_and_in_degrees)


def test_a_camera_clock_that_was_off_in_learning_is_not_trusted_later():
    learner, scene = Learner(), cell(0)
    for message in traffic.stepped(traffic_for(32), "camera", -0.7):
        deliver(learner, scene, message)
    does_its_job(learner.finish())


def test_too_little_learning_is_said():
    assert "too little" in warnings(learn(cell(0), 6))
    with pytest.raises(InputError, match="too little"):
        learn(cell(0), 0.3)
    with pytest.raises(InputError, match="too little"):
        Learner().finish()


def test_joints_that_explain_nothing_are_said_and_raise_no_alarm():
    def unrelated(scene):
        return replace(scene, joints=lambda t: np.sin(np.arange(1, 10) * 0.37 * t))

    model = learn(unrelated(cell(0)))
    assert "explain" in warnings(model)
    watch(Monitor(model), unrelated(cell()).seen(intruder(), 58), 10, start=50).catches("intrusion", 58)


def test_a_robot_that_never_moved_in_learning_still_gives_a_model():
    def parked(seed):
        return cell(seed).timed(held(0), held(0))

    watch(Monitor(learn(parked(1), 32, fps=5)), parked(1).seen(intruder(), 3), 5).catches("intrusion", 3)


def test_chosen_joints_are_the_only_ones_needed_and_a_wrong_name_is_refused():
    arm = cell().names[:7]
    assert teach(Learner(Settings(joints=arm)), cell(0), 8).finish().joint_names == arm
    with pytest.raises(InputError, match=r"elbow.*fr3_joint1"):
        teach(Learner(Settings(joints=("elbow",))), cell(0), 3).finish()


def test_a_saved_model_gives_the_same_verdicts(cell_model, tmp_path):
    cell_model.save(tmp_path / "model.npz")
    before, after = (
        watch(Monitor(model), cell().seen(intruder(), 1, 2).timed(image=held(5.7)), 7).between()
        for model in (cell_model, Model.load(tmp_path / "model.npz"))
    )
    assert {"intrusion", "joint_mismatch"} <= {verdict.cause for verdict in before}
    for loaded, original in zip(after, before, strict=True):
        assert (loaded.state, loaded.cause) == (original.state, original.cause)
        assert loaded.channels == pytest.approx(original.channels, nan_ok=True)
        assert np.array_equal(loaded.mask, original.mask)


def test_what_was_accepted_is_saved(monitor, tmp_path):
    scene = cell().seen(intruder())
    watch(monitor, scene, 2)
    monitor.accept()
    monitor.model.save(tmp_path / "model.npz")
    watch(Monitor(Model.load(tmp_path / "model.npz")), scene, 4).is_quiet()


def test_extending_a_model_makes_new_work_normal_and_keeps_the_old(cell_model):
    with_a_fixture = intruder((30, 60, 220), "box", at=(0.8, 0.3))
    watch(Monitor(cell_model), cell().seen(with_a_fixture), 2).holds("intrusion", 1)
    model = teach(Learner(base=cell_model), cell(5).seen(with_a_fixture), 24).finish()
    watch(Monitor(model), cell().seen(with_a_fixture), 9).is_quiet()
    does_its_job(model)
