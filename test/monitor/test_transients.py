"""A camera's passing moments raise no alarm, and delay none."""

import cv2
import numpy as np
import pytest
from support import scenes
from support.scenes import cell, intruder, lit
from support.stories import watch

from dense_armor_ros.monitor.inputs.camera import Camera
from dense_armor_ros.vision.quality.frame_quality import sharpness

DAMAGES = {
    "black": lambda image, since: image * 0,
    "noise": lambda image, since: np.random.default_rng(0).integers(0, 256, image.shape, np.uint8),
    "green half": lambda image, since: np.vstack([image[:60], image[60:] * 0 + np.uint8([0, 135, 0])]),
    "rolled": lambda image, since: np.roll(image, 40, axis=1),
}


@pytest.mark.parametrize("fps", [10, 30])
@pytest.mark.parametrize("damage", DAMAGES)
def test_lone_corrupt_frames_raise_nothing(monitor, damage, fps):
    scene = cell().seen(intruder(), 3)
    for t in (1.0, 2.0, 2.5):
        scene = scene.seen(DAMAGES[damage], t - 0.5 / fps, t + 0.5 / fps)
    watch(monitor, scene, 3.6, fps=fps).catches("intrusion", 3)


def test_an_abrupt_fault_alarms_no_later_for_its_first_frame_being_held_back(monitor):
    watch(monitor, cell().seen(scenes.covered, 1), 2).catches("camera_covered", 1, within=0.11)


@pytest.mark.parametrize(
    "gain",
    [
        lambda s: min(1, 0.05 + 0.95 * (s / 0.6) ** 2),
        lambda s: np.clip(s - 0.3, 0, 1),
        lambda s: max(1, 6 - 6 * s),
    ],
    ids=["coming up", "black at first", "coming down"],
)
def test_auto_exposure_may_settle_at_the_start(monitor, gain):
    watch(monitor, cell().seen(intruder(), 2.5).seen(lit(gain)), 3.2, fps=15).catches("intrusion", 2.5)


def test_a_camera_that_stays_dark_is_not_waited_for(monitor):
    story = watch(monitor, cell().seen(DAMAGES["black"]), 1.5)
    assert np.isnan(story.between()[0].score)
    story.holds("camera_covered", 0.7)


@pytest.mark.parametrize("width", [360, 400, 480, 600, 1440, 1600])
def test_sharpness_hardly_depends_on_the_resolution(width):
    image = cell(size=(320, 240), noise=0).image(1.0)
    camera, other = (
        Camera.of(image, False),
        cv2.resize(image, (width, width * 3 // 4), interpolation=cv2.INTER_LANCZOS4),
    )
    usual, found = (sharpness(scenes.grey(camera.picture(each, False), 0), 0.5) for each in (image, other))
    assert found == pytest.approx(usual, rel=0.16)
