import cv2
import numpy as np
import pytest
from support.pictures import exposed, texture

from dense_armor_ros.vision.quality.frame_quality import FrameQuality
from dense_armor_ros.vision.quality.normalizer import FrameNormalizer


def tiles(size):
    levels = np.random.default_rng(0).uniform(30, 220, (size[1] // 10, size[0] // 10))
    return np.kron(levels, np.ones((10, 10)))


def measure(picture, noise=0.0):
    return FrameQuality().transform_one(exposed(picture, noise))


@pytest.mark.parametrize("size", [(80, 60), (640, 480), (1920, 1080)])
def test_sharpness_falls_with_blur_but_not_with_dimming_or_noise(size):
    scene = tiles(size)
    sharp, *blurred = (
        measure(x, 2)["sharpness"] for x in (scene, *(cv2.GaussianBlur(scene, None, s) for s in (1, 3)))
    )
    assert sharp > 2 * blurred[0] > 4 * blurred[1]
    assert measure(scene / 4, 3)["sharpness"] == pytest.approx(sharp, rel=0.15)
    assert measure(cv2.GaussianBlur(scene, None, 3) / 4, 3)["sharpness"] < sharp / 3


@pytest.mark.parametrize("noise", [1, 3, 10])
def test_noise_is_measured_through_texture(noise):
    assert 255 * measure(texture(), noise)["noise"] == pytest.approx(noise, rel=0.12)


def test_exposure_and_clipping_are_shares():
    picture = np.full((100, 100), 102.0)
    picture[:, :10], picture[:, 70:] = 0, 255
    found = measure(picture)
    assert [found[name] for name in ("exposure", "clipped_dark", "clipped_bright")] == pytest.approx(
        [0.54, 0.1, 0.3]
    )


@pytest.mark.parametrize("size", [(80, 60), (640, 480)])
def test_a_covered_lens_is_told_from_a_dim_scene(size):
    scene = cv2.resize(tiles((160, 120)), size)
    glow = np.linspace(20, 90, size[0]) * np.ones((size[1], 1))
    assert [measure(x, 3)["covered"] for x in (glow, glow * 0, glow * 0 + 255, scene / 5, scene)] == [
        1,
        1,
        1,
        0,
        0,
    ]
    scene[:, : size[0] // 2] = 15
    assert measure(scene, 3)["flat"] == pytest.approx(0.5, abs=0.13)


def test_only_an_equal_frame_is_repeated():
    quality = FrameQuality()
    assert [quality.update(exposed(texture(), 1, seed))["repeated"] for seed in (0, 0, 1)] == [0, 1, 0]


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
@pytest.mark.parametrize("shape", [(40, 50), (480, 640)])
def test_the_stretch_agrees_with_numpy_and_ignores_invalid_pixels(dtype, shape):
    rng = np.random.default_rng(0)
    image, valid = rng.uniform(29000, 30000, shape).astype(dtype), rng.random(shape) > 0.3
    image[~valid] = 0 if dtype == np.uint16 else rng.choice([np.nan, np.inf, -np.inf], (~valid).sum())
    low, high = np.percentile(image[valid], (1, 99))
    found = FrameNormalizer().transform_one(image)
    assert np.allclose(found[valid], ((image[valid] - low) / (high - low)).clip(0, 1), atol=0.01)
    assert not found[~valid].any()


def test_one_warm_pixel_on_an_even_ground_is_not_lost():
    image = np.full((480, 640), 300.0, np.float32)
    image[101, 203] = 310
    assert np.argwhere(FrameNormalizer().transform_one(image) == 1).tolist() == [[101, 203]]


def test_smoothing_steadies_the_limits():
    ramp = np.linspace(0, 10, 100, dtype=np.float32).reshape(10, 10)
    assert FrameNormalizer(0, 100, smoothing=0.9).learn_one(ramp).learn_one(
        ramp * 2
    ).limits_ == pytest.approx((0, 11))
