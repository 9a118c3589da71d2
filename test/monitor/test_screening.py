"""Learning leaves out what is plainly not normal work, refuses what it cannot use, and says so."""

from dataclasses import replace

import numpy as np
import pytest
from support import scenes
from support.scenes import cell, held, lit
from support.stories import deliver, teach, traffic_for, watch

from dense_armor_ros.errors import InputError
from dense_armor_ros.monitor.monitor import Monitor
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.monitor.training.learner import Learner
from dense_armor_ros.monitor.training.normal_work import Topics


def screened(*recordings, seconds=8, **options):
    """What would be fitted, and what the user is told."""
    learner = Learner(**options)
    for scene in recordings:
        teach(learner, scene, seconds, joint_rate=25)
    return learner.normal_work(), "\n".join(learner.report)


def times_of_last(work):
    """The keyframes' seconds into the last recording that has any."""
    t = work.keyframes["t"][work.keyframes["segment"] == work.keyframes["segment"].max()]
    return t - t[0]


def noisy(level):
    rng = np.random.default_rng(0)
    return lambda image, since: rng.normal(level, 3, image.shape).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize(
    "scene",
    [cell, scenes.wrist, scenes.mobile, lambda seed: cell(seed, noise=0).timed(held(2, 4), held(2, 4))],
    ids=["fixed", "wrist", "mobile", "noiseless, with a rest"],
)
def test_normal_work_is_used_whole(scene):
    work, said = screened(scene(1), scene(2))
    assert "left out" not in said and "recording 2: used 8 of 8 s" in said
    assert len(work.keyframes["t"]) >= 150


@pytest.mark.parametrize(
    ("reason", "change"),
    [
        ("blank pictures", noisy(4)),
        ("blank pictures", lambda image, since: image | 255),
        ("covered lens", scenes.covered),
        ("out of focus", scenes.blurred),
        ("frozen camera", None),
    ],
)
@pytest.mark.parametrize("joints", [True, False])
def test_a_camera_fault_is_left_out_and_named(reason, change, joints):
    scene = cell(2).seen(change or scenes.frozen(), 3, 6)
    work, said = screened(cell(1), scene) if joints else screened(replace(scene, joints=None))
    kept = times_of_last(work)
    assert not ((kept > 3.15) & (kept < 5.85)).any() and len(kept) >= 40
    assert f" s for {reason}" in said.splitlines()[-1] and said.count("warning") == 1


def test_a_noiseless_camera_that_freezes_is_told_by_the_joints():
    assert "frozen camera" in screened(cell(1, noise=0).timed(image=held(1.7, 6)))[1]


def test_a_view_that_goes_dull_in_every_cycle_is_part_of_the_work():
    scene = scenes.wrist()
    for start in (2.5, 4.5, 6.5):
        scene = scene.seen(scenes.covered, start, start + 0.5)
    assert "left out" not in screened(scene)[1]


def test_first_frames_before_the_exposure_has_settled_are_left_out():
    work, said = screened(cell().seen(lit(lambda s: min(1, 0.2 + s * s / 2))))
    levels = work.keyframes["picture"].mean(axis=(1, 2, 3))
    assert levels.min() > 0.6 * levels.max() and "exposure" in said


@pytest.mark.parametrize(
    "gain", [lambda s: s > 0.05, lambda s: min(s, 1) ** 2, lambda s: 0.05 + 0.95 * (s > 3)]
)
def test_dark_first_frames_do_not_set_the_range_of_a_12_bit_camera(gain):
    rng = np.random.default_rng(0)

    def twelve_bits(image, since):
        return (200 + 15.0 * image[..., 1] * gain(since) + rng.normal(0, 4, image.shape[:2])).astype(
            np.uint16
        )

    pictures = screened(cell().seen(twelve_bits), seconds=10)[0].keyframes["picture"]
    assert np.mean(pictures[-30:] == 255) < 0.05 and pictures[-1].std() > 15
    assert pictures.std(axis=(1, 2, 3)).min() > 5


def test_a_lone_corrupt_frame_is_not_learned():
    work = screened(cell().seen(lambda image, since: image[::-1], 2.95, 3.05))[0]
    pictures = work.keyframes["picture"].astype(float)
    assert np.abs(pictures - np.median(pictures, axis=0)).mean(axis=(1, 2, 3)).max() < 10


@pytest.mark.parametrize("start", [0, 2])
def test_a_recording_given_twice_counts_once(start):
    scene = replace(cell(), image=(frames := {}).get)
    frames.update((m.t, cell().image(m.t)) for m in traffic_for(8) if m.source == "camera")
    learner = teach(Learner(), scene, 8)
    learner.start_recording()
    for message in traffic_for(8):
        if message.t >= start:
            deliver(learner, scene, message)
    work = learner.normal_work()
    assert len(work.keyframes["t"]) <= 81 and work.seconds < 8.3
    assert "learned already" in learner.report[1]


def test_extending_with_what_the_model_has_learned_adds_nothing(cell_model):
    work, said = screened(cell(0), base=cell_model)
    assert len(work.keyframes["t"]) <= len(cell_model.keyframes["t"]) + 2 and "learned already" in said


@pytest.mark.parametrize("other", [scenes.wrist(), cell(3).seen(lambda image, since: image[::-1])])
def test_another_camera_is_refused_in_an_extension_and_left_out_among_recordings(cell_model, other):
    with pytest.raises(InputError, match="another camera"):
        screened(other, base=cell_model, seconds=4)
    work, said = screened(cell(1), cell(2), cell(4), other, seconds=4)
    assert "another camera" in said.splitlines()[3] and len(np.unique(work.keyframes["segment"])) == 3


def test_joints_in_degrees_are_refused_in_an_extension_and_left_out_among_radians(cell_model):
    scene = cell(3)
    degrees = replace(scene, joints=lambda t: np.degrees(scene.joints(t)))
    with pytest.raises(InputError, match="same unit"):
        screened(degrees, base=cell_model, seconds=4)
    work, said = screened(cell(1), degrees, cell(2), seconds=4)
    assert "another unit" in said.splitlines()[1] and said.count("warning") == 1
    assert np.abs(work.keyframes["pose"]).max() < np.pi


def test_other_light_is_not_another_camera(cell_model):
    assert (
        "warning" not in screened(cell(3).seen(lit(lambda s: (0.5, 0.4, 0.3))), base=cell_model, seconds=4)[1]
    )


def test_an_extension_keeps_what_the_user_gave_the_model(cell_model):
    watched = np.indices((60, 80))[1] > 20
    given = {"watched": watched, "accepted": cell_model.keyframes["picture"][:2], "topics": Topics("/image")}
    work = screened(cell(3), base=replace(cell_model, declared_mount="fixed", **given), seconds=2)[0]
    assert (work.watched == watched).all() and len(work.accepted) == 2
    assert (work.topics.image, work.declared_mount) == ("/image", "fixed")
    with pytest.raises(InputError, match="keeps its joints"):
        Learner(Settings(joints=("fr3_joint1",)), cell_model)


def test_marked_frames_are_learned_however_they_look():
    learner = teach(Learner(), cell(1), 6)
    learner.start_recording(marked=True)
    for message in traffic_for(2):
        deliver(learner, cell(2).seen(scenes.covered), message)
    assert learner.normal_work().keyframes["marked"].sum() >= 18


def test_recordings_without_the_joints_are_named():
    bare = replace(cell(3), joints=None)
    work, said = screened(cell(1), cell(2), bare, seconds=4)
    assert len(work.joint_names) == 9 and "lack of joints" in said.splitlines()[2]
    work, said = screened(cell(1), bare, replace(cell(4), joints=None), seconds=4)
    assert not work.joint_names and "heard for only 4 of 12 s" in said


def test_a_recording_whose_joints_are_stuck_is_left_out():
    assert "joints that stand" in screened(cell(1), cell(2).timed(joints=held(0)))[1].splitlines()[1]


def test_joints_on_which_publishers_contradict_each_other_are_done_without():
    def contested(settings):
        learner, scene = Learner(settings), scenes.mobile(odometry=True)
        for message in traffic_for(6):
            deliver(learner, scene, message)
            if message.source == "joints":
                learner.add_joints(scene.names, [0.0, 0.0], (), message.stamp, message.arrival, "zeros")
        return learner.normal_work().joint_names, learner.report

    names, said = contested(Settings())
    assert names == ("odom_forward", "odom_sideways", "odom_turn") and "contradict" in said[-1]
    with pytest.raises(InputError, match="contradict"):
        contested(Settings(joints=("left_wheel",)))


def test_a_misspelt_joint_is_named_within_seconds():
    settings = Settings(joints=("fr3_joint1", "fr3_jiont2"))
    with pytest.raises(InputError, match=r"fr3_jiont2.*did you mean fr3_joint2"):
        watch(Monitor(settings=settings), cell(), 6)
    assert any("fr3_jiont2" in note for note in teach(Learner(settings), cell(), 6).take_notes())


def test_a_monitor_does_not_finish_learning_behind_its_lens_cap():
    story = watch(Monitor(settings=Settings(learn_seconds=2)), cell().seen(noisy(4)), 5)
    assert story.between()[-1].state == "learning" and any("blank" in note for note in story.notes)
