"""One model serves its view in any size and encoding, and says what differs where it cannot."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from support import scenes
from support.scenes import cell, held, intruder
from support.stories import learn, watch

from dense_armor_ros.errors import InputError
from dense_armor_ros.monitor.monitor import Monitor


def resized(size):
    return lambda image, since: cv2.resize(image, size, interpolation=cv2.INTER_AREA)


def jpeg(image, since):
    return cv2.imdecode(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 80])[1], cv2.IMREAD_COLOR)


@pytest.fixture(scope="module")
def large_model():
    return learn(cell(0, size=(320, 240)))


@pytest.mark.parametrize(
    "encode",
    [
        pytest.param(resized((160, 120)), id="half the size"),
        pytest.param(resized((212, 160)), id="a size that rounds"),
        pytest.param(
            lambda image, since: cv2.resize(image, (640, 480), interpolation=cv2.INTER_CUBIC), id="twice"
        ),
        pytest.param(lambda image, since: image.astype(np.uint16) * 257, id="16 bits"),
        pytest.param(lambda image, since: image / np.float32(255), id="float"),
        pytest.param(jpeg, id="jpeg"),
        pytest.param(scenes.grey, id="grey"),
        pytest.param(lambda image, since: scenes.grey(image, 0).astype(np.uint16) * 257, id="grey, 16 bits"),
    ],
)
def test_the_same_view_in_another_form_works_alike(large_model, encode):
    scene = cell(size=(320, 240)).seen(intruder((20, 30, 90)), 4.5).seen(encode)
    watch(Monitor(large_model), scene, 6).catches("intrusion", 4.5)


def test_images_too_small_for_a_check_are_never_calm_about_blur(large_model):
    scene = cell(size=(320, 240)).seen(scenes.blurred, 2).seen(resized((96, 72)))
    assert all(verdict.alarm for verdict in watch(Monitor(large_model), scene, 5).between(3.5))


def test_a_sharper_camera_on_the_same_view_works_alike(monitor):
    watch(monitor, cell(size=(640, 480)).seen(intruder(), 4.5), 6).catches("intrusion", 4.5)


def test_the_size_may_change_while_running(large_model):
    watch(Monitor(large_model), cell(size=(320, 240)).seen(resized((160, 120)), 2, 4), 6).is_quiet()


def test_another_aspect_ratio_is_refused_and_named(monitor):
    with pytest.raises(InputError, match=r"aspect ratio.*160x90"):
        watch(monitor, cell().seen(resized((160, 90))), 1)


def test_other_joint_names_are_refused_with_both(monitor):
    scene = cell()
    panda = replace(scene, names=tuple(name.replace("fr3", "panda") for name in scene.names))
    with pytest.raises(InputError, match=r"(?=.*panda_joint1)(?=.*fr3_joint1)"):
        watch(monitor, panda, 5)


def test_the_callers_buffer_may_be_refilled(cell_model):
    buffer = np.empty((120, 160, 3), np.uint8)

    def refill(image, since):
        buffer[:] = image
        return buffer

    fresh, reused = (
        watch(Monitor(cell_model), scene, 2).between(0.5) for scene in (cell(), cell().seen(refill))
    )
    assert [verdict.score for verdict in reused] == [verdict.score for verdict in fresh]
    assert np.array_equal(reused[0].seen, fresh[0].seen)


def as_depth(scene):
    """Bright things are near. A few pixels, other ones in each frame, have no reading."""
    rng = np.random.default_rng(0)

    def metres(image, since):
        depth = 2.5 - scenes.grey(image, since) / np.float32(170)
        depth[rng.random(depth.shape) < 0.01] = np.nan
        depth[:, :6] = np.nan
        return depth

    return replace(scene.seen(metres), depth=True)


@pytest.fixture(scope="module")
def depth_model():
    return learn(as_depth(cell(0)))


def test_an_intruder_in_depth_images_is_caught(depth_model):
    scene = as_depth(cell().seen(intruder((255, 255, 255)), 5, 7))
    watch(Monitor(depth_model), scene, 9).catches("intrusion", 5, 7)


def test_a_jam_in_depth_images_is_caught(depth_model):
    watch(Monitor(depth_model), as_depth(cell().timed(image=held(1.7))), 4).catches("joint_mismatch", 1.7)


def test_a_depth_camera_without_any_reading_is_not_calm(depth_model):
    scene = as_depth(cell()).seen(lambda depth, since: depth * np.nan, 2)
    assert all(verdict.alarm for verdict in watch(Monitor(depth_model), scene, 4).between(3))


def test_depth_and_colour_are_not_mixed_up(monitor, depth_model):
    with pytest.raises(InputError, match="depth"):
        watch(monitor, as_depth(cell()), 1)
    with pytest.raises(InputError, match="depth"):
        watch(Monitor(depth_model), cell(), 1)


def test_a_thermal_camera_that_uses_few_of_its_16_bits_works():
    def thermal(image, since):
        return 29000 + 4 * scenes.grey(image, since).astype(np.uint16)

    scene = cell().seen(intruder((255, 255, 255)), 5, 7).seen(thermal)
    watch(Monitor(learn(cell(0).seen(thermal))), scene, 9).catches("intrusion", 5, 7)
