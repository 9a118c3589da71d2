"""Faults and nuisances that learning makes up for itself, drawn here in other ways."""

import cv2
import numpy as np
import pytest
from support import scenes
from support.scenes import cell, intruder, lit
from support.stories import learned_once, watch

from dense_armor_ros.monitor.monitor import Monitor
from dense_armor_ros.monitor.settings import Settings

Y, X = np.indices(scenes.SIZE[::-1])[..., None] / scenes.SIZE[0]


def spot(x, y, radius, edge):
    return np.clip((radius - np.hypot(X - x, Y - y)) / edge + 0.5, 0, 1)


def mixed(share, other):
    return lambda image, since: np.rint(image + share * (other(image) - image.astype(float))).astype(np.uint8)


@pytest.mark.parametrize("colour", [(20, 20, 20), (240, 240, 240), (40, 90, 200)])
def test_a_thing_of_a_seventh_of_a_percent_is_caught(monitor, colour):
    def bolt(image, since):
        return cv2.rectangle(image.copy(), (31, 91), (37, 94), colour, -1)

    watch(monitor, cell().seen(bolt, 2, 6), 8).catches("intrusion", 2, 6)


@pytest.mark.parametrize(
    ("cause", "change"),
    [
        ("camera_covered", mixed(spot(0, 0.4, 0.45, 0.1), lambda image: np.array([60, 25, 20]))),
        ("camera_blurred", mixed(spot(0.5, 0.45, 0.28, 0.1), lambda image: cv2.blur(image, (13, 13)))),
    ],
    ids=["a finger", "a drop"],
)
def test_a_fault_on_part_of_the_lens_is_named(monitor, cause, change):
    watch(monitor, cell().seen(change, 2, 5), 7).catches(cause, 2, 5)


def test_a_cover_over_a_small_watched_region_is_caught(cell_model):
    monitor = Monitor(cell_model, Settings(watch=("0.2,0.5 0.3,0.5 0.3,0.66 0.2,0.66",)))
    finger = mixed(spot(0, 0.4, 0.5, 0.1), lambda image: np.array([60, 25, 20]))
    watch(monitor, cell().seen(finger, 2), 4).catches("camera_covered", 2)


@pytest.mark.parametrize(
    "gain",
    [
        pytest.param(lambda s: 1 - 0.3 * spot(0.3 * s - 0.3, 0.4, 0.2, 0.15), id="a passing shadow"),
        pytest.param(lambda s: 1 + min(s / 2, 1) * spot(0.4, 0.4, 0.2, 0.08) * (0.4, 0.35, 0.25), id="sun"),
        pytest.param(lambda s: 1 + 0.08 * np.sin(30 * Y + 7 * s), id="mains bands"),
    ],
)
def test_local_light_raises_nothing_and_hides_no_intruder(monitor, gain):
    watch(monitor, cell().seen(intruder(), 6).seen(lit(gain), 1), 8).catches("intrusion", 6)


def test_a_stain_that_darkens_over_minutes_is_not_taken_for_daylight(monitor):
    stain = lit(lambda s: 1 - min(s / 240, 1) * spot(0.25, 0.5, 0.05, 0.01) * (0.45, 0.55, 0.7))
    scene = cell().timed(scenes.held(0), scenes.held(0)).seen(stain)
    watch(monitor, scene, 260, fps=1, joint_rate=5).holds("intrusion", 240)


def carrying(lost_at=np.inf):
    """The wrist camera, with a part in the gripper for half of every 4 s."""
    arm = scenes.wrist(0)

    def closed(t):
        return np.clip(4 * np.sin(np.pi * t / 2) + 0.5, 0, 1)

    def image(t):
        picture = arm.image(1.7 + 0.2 * np.cos(np.pi * t / 2))
        if closed(t) > 0.5 and t < lost_at:
            cv2.rectangle(picture, (60, 92), (100, 119), (40, 130, 60), -1)
        return picture

    def joints(t):
        return np.append(arm.joints(1.7 + 0.2 * np.cos(np.pi * t / 2))[:7], 0.04 - 0.02 * closed(t))

    return scenes.Scene(image, joints, (*arm.names[:7], "finger"))


def test_a_dropped_part_is_missing_and_an_open_gripper_is_not():
    model = learned_once("carrying", carrying(), 32)
    story = watch(Monitor(model), carrying(lost_at=4.7), 5.8)
    story.catches("part_missing", 4.7, within=0.5)
    rows, columns = np.nonzero(story.between()[-1].mask)
    assert rows.min() >= 43 and 27 <= columns.min() < columns.max() <= 53


def test_the_chain_names_a_camera_that_has_rolled_onto_its_side():
    grain = scenes._grain(0)

    def planks(t, roll=0.0):
        x = 20 * np.sin(t / 2)
        across = scenes.SIZE[0] * (X * np.cos(roll) - Y * np.sin(roll)) + x
        return grain(cv2.convertScaleAbs(scenes._view(x, 100, roll, 1.0) * (1 + 0.3 * np.sin(across / 3))))

    model = learned_once("planks", scenes.Scene(planks), 24)
    story = watch(Monitor(model), scenes.Scene(lambda t: planks(t, np.pi / 2 * np.clip(t - 2, 0, 1))), 7)
    story.is_quiet(end=2)
    story.holds("unusual_scene", 5)  # every colour and patch is familiar, but not the edges' directions
    assert story.between()[-1].channels["scene"] > 1


def test_a_jam_is_caught_at_a_low_sensitivity_too(cell_model):
    story = watch(Monitor(cell_model, Settings(sensitivity=0.5)), cell().timed(image=scenes.held(1.7)), 5)
    assert "joint_mismatch" in {cause for verdict in story.between() for cause in verdict.causes}, story


def test_a_codec_that_came_after_learning_is_no_frozen_camera_when_the_arm_stops(monitor):
    sent = {}

    def coded(image, since):
        """As between keyframes: what has hardly changed is seldom sent again, and least of all at rest."""
        last = sent.setdefault("image", image)
        changed = cv2.blur(cv2.absdiff(image, last).max(axis=2), (5, 5)) > 6
        refreshed = np.random.default_rng(round(since * 100)).random(changed.shape) < (
            0.2 if since < 4 else 0.05
        )
        sent["image"] = np.where((changed | refreshed)[..., None], image, last)
        return sent["image"]

    watch(monitor, cell().timed(scenes.held(4), scenes.held(4)).seen(coded), 7).is_quiet()
