"""Cameras that move: on a wrist, and on a base that reports wheels or odometry alone."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from support import scenes
from support.scenes import held, intruder
from support.stories import learned_once, watch

from dense_armor_ros.monitor.monitor import Monitor

# How to make each scene, and a time at which it is on the move.
MOUNTS = {
    "wrist": (scenes.wrist, 1.7),
    "wheels": (scenes.mobile, 2.5),
    "odometry": (partial(scenes.mobile, wheels=False, odometry=True), 2.5),
}


@pytest.fixture(scope="module", params=MOUNTS)
def mount(request):
    make, moving = MOUNTS[request.param]
    return learned_once(request.param, make(0), 42), make, moving


def test_learning_finds_that_the_camera_moves_with_the_joints(mount):
    summary = "\n".join(mount[0].summary())
    assert "moving camera" in summary
    assert "warning" not in summary


def test_normal_work_in_new_places_raises_nothing(mount):
    model, make, _ = mount
    story = watch(Monitor(model), make(2), 20)
    story.is_quiet()
    assert np.median([verdict.confidence for verdict in story.between(1)]) > 0.6


@pytest.mark.parametrize(
    ("cause", "change"),
    [
        ("intrusion", lambda: intruder((200, 40, 160), speed=0.2)),
        ("intrusion", lambda: intruder((25, 25, 25), "box", speed=0.2)),
        ("camera_covered", lambda: scenes.covered),
        ("camera_blurred", lambda: scenes.blurred),
        ("camera_frozen", scenes.frozen),
    ],
    ids=["intruder", "dark intruder", "covered", "blurred", "frozen"],
)
def test_a_fault_in_the_picture_is_named_and_clears(mount, cause, change):
    model, make, moving = mount
    scene = make(1).seen(change(), moving, moving + 2)
    watch(Monitor(model), scene, moving + 4).catches(cause, moving, moving + 2)


def test_a_robot_that_is_stuck_is_a_joint_mismatch(mount):
    model, make, moving = mount
    scene = make(1)
    stuck = replace(scene, image=lambda t: scene.image(held(moving)(t)))
    watch(Monitor(model), stuck, moving + 2.5).catches("joint_mismatch", moving)


def test_a_robot_that_is_pushed_is_a_joint_mismatch(mount):
    model, make, moving = mount
    scene = make(1)
    if scene.twist:
        pushed = replace(scene, twist=lambda t: scene.twist(t) * (t < moving))
    else:
        pushed = scene.timed(joints=held(moving))
    watch(Monitor(model), pushed, moving + 2.5).catches("joint_mismatch", moving)


@pytest.mark.parametrize("mount", ["wheels"], indirect=True)
@pytest.mark.parametrize(
    "shown",
    [
        pytest.param(lambda angles, t: (angles + np.pi) % (2 * np.pi) - np.pi, id="wrap at pi"),
        pytest.param(lambda angles, t: angles + 9000 * (t < 3), id="counter resets"),
    ],
)
def test_only_the_rates_of_wheels_count(mount, shown):
    scene = scenes.mobile(1)
    watch(Monitor(mount[0]), replace(scene, joints=lambda t: shown(scene.joints(t), t)), 8).is_quiet()


@pytest.mark.parametrize("mount", ["wheels"], indirect=True)
def test_swapped_wheels_are_a_joint_mismatch(mount):
    scene = scenes.mobile(1)
    story = watch(Monitor(mount[0]), replace(scene, names=scene.names[::-1]), 2, start=4.2)
    story.holds("joint_mismatch", 5.2, 5.7)


@pytest.mark.parametrize("pace", [0.3, 0.1])
@pytest.mark.parametrize("mount", ["wrist"], indirect=True)
def test_slowing_a_move_that_outran_the_flow_in_learning_raises_nothing(mount, pace):
    def program_time(t):
        return 7.5 + pace * t

    watch(Monitor(mount[0]), scenes.wrist(1).timed(program_time, program_time), 5).is_quiet()
