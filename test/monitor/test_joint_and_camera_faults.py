"""Slight faults of the joints, joints that come poorly, and cameras that hang or shake."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from support import scenes
from support.scenes import cell, held, lit
from support.stories import watch

from dense_armor_ros.recordings.cell.script import Fault, SimulatedCell

SWING = 1.7  # the arm starts to carry its part across, which takes a second
JAM = 9.7  # the same, a cycle later


def test_half_speed_is_a_joint_mismatch(monitor):
    scene = cell().timed(image=lambda t: min(t, (t + SWING) / 2))
    watch(monitor, scene, 3.5).catches("joint_mismatch", SWING)


def test_joints_that_count_backwards_are_a_joint_mismatch(monitor):
    scene = cell()
    backwards = replace(scene, joints=lambda t: 2 * scene.joints(min(t, SWING)) - scene.joints(t))
    watch(monitor, backwards, 3.2).catches("joint_mismatch", SWING)


@pytest.mark.parametrize(("joint", "slip"), [(0, 0.2), (0, -0.2), (1, 0.2)])
def test_a_slip_is_caught_and_put_down_to_its_joint(monitor, joint, slip):
    scene = cell()
    slipping = replace(
        scene, joints=lambda t: scene.joints(t) + np.eye(9)[joint] * slip * np.clip(2 * t - 8, 0, 1)
    )
    story = watch(monitor, slipping, 5.5)
    story.catches("joint_mismatch", 4)
    assert {verdict.joint for verdict in story.between(end=4)} == {""}
    assert story.between(5)[0].joint == scene.names[joint]


def test_a_lag_that_keeps_growing_is_a_joint_mismatch(monitor):
    story = watch(monitor, cell().timed(image=lambda t: t - 0.1 * max(t - 5, 0)), 12)
    story.is_quiet(end=5)
    assert "joint_mismatch" in {verdict.cause for verdict in story.between()}, story
    assert story.between(11)[0].lag == story.between(5)[0].lag


@pytest.mark.parametrize(
    ("joint_rate", "trouble"),
    [(3, list), (50, lambda messages: [m for m in messages if m.source == "camera" or m.t % 0.5 < 0.3])],
    ids=["at 3 Hz", "with gaps"],
)
def test_poor_joints_raise_nothing_and_a_jam_is_still_caught(monitor, joint_rate, trouble):
    story = watch(monitor, cell().timed(image=held(JAM)), 12, trouble, joint_rate=joint_rate)
    story.catches("joint_mismatch", JAM, within=1.3)


@pytest.mark.parametrize("speed", [0.0, 0.3])
def test_a_person_beside_a_stopped_or_slowed_arm_is_no_joint_mismatch(monitor, speed):
    world = SimulatedCell(scenes.SIZE, faults=[Fault("intrusion", 4, 8)])
    world.override.set(4.4, speed)
    story = watch(monitor, scenes.Scene(world.image, lambda t: world.joints(t)[0]), 9.5)
    assert {cause for verdict in story.between() for cause in verdict.causes} == {"intrusion"}, story


def test_mains_bands_neither_raise_nor_hide_a_joint_mismatch(monitor):
    rows = np.linspace(0, 1, scenes.SIZE[1])[:, None, None]
    banded = lit(lambda since: 1 + 0.1 * np.sin(2 * np.pi * (3 * rows - 1.3 * since)))
    story = watch(monitor, cell().timed(image=held(JAM)).seen(banded), 11)
    assert max(verdict.channels["motion"] for verdict in story.between(1, JAM)) < 1
    assert story.between(JAM + 1)[0].channels["motion"] > 1


def looping(buffers):
    kept = []

    def change(image, since):
        kept.append(image if len(kept) < buffers else kept[-buffers])
        return kept[-1]

    return change


def with_clock(image, since):
    return cv2.putText(image.copy(), f"12:00:{since:05.2f}", (2, 10), cv2.FONT_HERSHEY_PLAIN, 0.7, (255,) * 3)


@pytest.mark.parametrize("resting", [False, True], ids=["at work", "at rest"])
@pytest.mark.parametrize("clock", [False, True], ids=["plain", "with a clock"])
@pytest.mark.parametrize("buffers", [1, 4])
def test_a_camera_that_repeats_its_last_buffers_is_frozen(monitor, buffers, clock, resting):
    scene = scenes.posed(lambda t: cell().joints(0)) if resting else cell()
    scene = scene.seen(looping(buffers), 2)
    story = watch(monitor, scene.seen(with_clock, 2.4) if clock else scene, 4)
    story.catches("camera_frozen", 2)


def test_a_camera_that_repeats_a_frame_now_and_then_is_not_frozen(monitor):
    scene, last = cell(), []

    def image(t):
        last[:] = last if round(10 * t) % 7 == 6 else [scene.image(t)]
        return last[0]

    watch(monitor, replace(scene, image=image), 9).is_quiet()


def test_a_camera_that_has_lost_its_noise_is_not_frozen_once_it_has_shown_the_robot_at_work(monitor):
    watch(monitor, cell(noise=0), 9).is_quiet(3)


def test_vibration_is_no_moved_camera_and_hides_none(monitor):
    rng = np.random.default_rng(0)

    def shaken(image, since):
        matrix = np.c_[np.eye(2), rng.normal(0, 0.005 * scenes.SIZE[0], 2)]
        return cv2.warpAffine(image, matrix, scenes.SIZE, borderMode=cv2.BORDER_REFLECT)

    story = watch(monitor, cell().seen(shaken, 1).seen(scenes.knocked, 9), 10.5)
    assert (
        max(v.channels.get(name, 0) for v in story.between(1, 9) for name in ("moved", "motion", "pose")) < 1
    )
    assert story.between(10)[0].cause == "camera_moved"
