import numpy as np
import pytest

from dense_armor_ros.monitor.model.lighting import (
    drifted,
    light_between,
    log_thumbnail,
    no_light,
    tint_between,
    unclipped,
)

ALL = np.arange(300)
Y, X = np.mgrid[-1:1:15j, -1:1:20j]


def test_a_thumbnail_is_the_log_of_block_means():
    picture = np.random.default_rng(0).integers(0, 256, (60, 80, 3), np.uint8)
    means = picture.reshape(15, 4, 20, 4, 3).mean(axis=(1, 3))
    assert np.exp(log_thumbnail(picture)) - 2 == pytest.approx(means, abs=1.01)


@pytest.mark.parametrize("seed", range(10))
def test_a_tint_and_a_ramp_are_found_in_spite_of_an_object(seed):
    rng = np.random.default_rng(seed)
    (across, down), (row, column) = rng.uniform(-0.1, 0.1, 2), rng.integers(0, 10, 2)
    light = (across * X + down * Y)[..., None] + rng.uniform(-0.4, 0.4, 3)
    ratio = (light + rng.normal(0, 0.005, light.shape)).astype(np.float32)
    ratio[row : row + 5, column : column + 6] += rng.choice([-0.8, 0.8], 3)
    assert light_between(ratio, ALL) == pytest.approx(light, abs=0.04)


def test_only_the_given_cells_count_however_few():
    ratio = no_light() - 0.9
    ratio[0, 7] = (0.25, 0.2, 0.1)
    assert light_between(ratio, np.array([7])) == pytest.approx(no_light() + ratio[0, 7], abs=1e-6)
    assert tint_between(ratio, np.array([7])) == pytest.approx([0.05, 0, -0.1])


def test_darkness_is_not_taken_for_light():
    assert np.exp(light_between(no_light() - 4, ALL)) == pytest.approx(1 / 3, rel=0.01)


def test_views_of_different_things_say_little_of_the_tint():
    ratio = np.random.default_rng(0).normal((0.1, 0, -0.1), 0.5, (15, 20, 3)).astype(np.float32)
    assert np.abs(tint_between(ratio, ALL)).max() < 0.01


def test_clipped_cells_are_left_out_unless_all_are():
    picture = np.full((60, 80, 3), 100, np.uint8)
    picture[:20, :, 2] = 250
    assert np.array_equal(unclipped(log_thumbnail(picture), ALL), ALL[100:])
    assert np.array_equal(unclipped(log_thumbnail(picture), ALL[:100]), ALL[:100])


def test_daylight_follows_slowly_however_large_the_error():
    error = no_light()
    error[:5] = 50
    fixed, moving = (drifted(no_light(), error, 1.0, fixed) for fixed in (True, False))
    assert 0 < fixed[:5].min() <= fixed[:5].max() < 0.01
    assert not fixed[5:].any()
    assert moving == pytest.approx(fixed.mean(), rel=1e-4)
