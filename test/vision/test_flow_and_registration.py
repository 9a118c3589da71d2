import numpy as np
import pytest
from support.pictures import exposed, texture, view, with_box

from dense_armor_ros.errors import InputError
from dense_armor_ros.vision.motion.alignment import estimate_shift, register
from dense_armor_ros.vision.motion.dense_flow import DenseFlow
from dense_armor_ros.vision.motion.global_motion import GlobalMotion
from dense_armor_ros.vision.motion.registration import Registration, Stabilizer

SIZE = (160, 120)
WORLD = texture((320, 240))
STILL = exposed(view(WORLD, SIZE), 2)


def moved(gain=1.0, **motion):
    return exposed(gain * view(WORLD, SIZE, **motion), 2, seed=1)


@pytest.mark.parametrize("accurate", [False, True])
@pytest.mark.parametrize("dx, dy", [(8, 0), (-0.5, 0.25), (3, -6)])
def test_dense_flow_reads_a_shift(accurate, dx, dy):
    flow = DenseFlow(accurate).learn_one(STILL).transform_one(moved(dx=dx, dy=dy))
    assert np.median(np.hypot(flow["u"] - dx, flow["v"] - dy)) < 0.2
    assert np.allclose(flow["magnitude"], np.hypot(flow["u"], flow["v"]), atol=1e-3)


def test_dense_flow_reads_a_turn_at_each_pixel():
    y, x = np.indices(SIZE[::-1]) - np.array([59.5, 79.5])[:, None, None]
    truth = (x + 1j * y) * (np.exp(1j * np.radians(3)) - 1)
    flow = DenseFlow(accurate=True).between(STILL, moved(angle=3))
    assert np.abs(flow[..., 0] + 1j * flow[..., 1] - truth)[10:-10, 10:-10].mean() < 0.2


@pytest.mark.parametrize("size", [(2, 2), (300, 5), (7, 200), (17, 16), (33, 31), (641, 479)])
def test_any_shape_of_frame_is_measured(size):
    first, second = (exposed(texture(size, seed)) for seed in (0, 1))
    for accurate in (False, True):
        flow = DenseFlow(accurate).between(first, second)
        assert flow.shape == (*size[::-1], 2) and np.isfinite(flow).all()
    for found in (estimate_shift(first, second), register(first, second)):
        assert np.isfinite(found).all() and found.confidence < 0.5


@pytest.mark.parametrize("seed", range(12))
def test_global_motion_is_right_to_a_tenth_of_a_pixel(seed):
    rng = np.random.default_rng(seed)
    dx, dy = rng.uniform(-1, 1, 2) * (3, 30)[seed % 2]
    found = GlobalMotion().learn_one(STILL).transform_one(moved(rng.choice((0.6, 1.0)), dx=dx, dy=dy))
    assert (found["dx"], found["dy"]) == pytest.approx((dx, dy), abs=0.1)
    assert found["confidence"] > 0.6


@pytest.mark.parametrize("size", [(640, 480), (1920, 1080)])
def test_global_motion_keeps_its_precision_on_large_frames(size):
    world = texture(size)
    found = (
        GlobalMotion().learn_one(exposed(world, 2)).transform_one(exposed(view(world, size, 5.3, -2.6), 2, 1))
    )
    assert (found["dx"], found["dy"]) == pytest.approx((5.3, -2.6), abs=0.1)


def test_a_moving_object_does_not_pull_the_global_motion():
    before, after = STILL.copy(), moved(dx=1.5)
    before[20:80, 20:80] = after[26:86, 14:74] = exposed(texture((60, 60), seed=5))
    assert estimate_shift(before, after)[:2] == pytest.approx((1.5, 0), abs=0.1)


def test_the_shift_of_a_lone_shape_on_a_blank_ground_is_found():
    blank = np.zeros(SIZE[::-1], np.uint8)
    found = estimate_shift(with_box(blank, (70, 30, 20, 16)), with_box(blank, (75, 33, 20, 16)))
    assert found[:2] == pytest.approx((5, 3), abs=0.1)


@pytest.mark.parametrize("other", [exposed(texture(seed=9)), np.full((120, 160), 90, np.uint8)])
def test_unrelated_pictures_have_no_confidence(other):
    assert estimate_shift(STILL, other).confidence < 0.2
    assert Registration(STILL).transform_one(other)["confidence"] == 0


@pytest.mark.parametrize(
    "motion",
    [(0.3, -0.6, 0.5, 1.0), (6, 4, -8, 1.06), (-10, 5, 40, 0.9), (3, 0, 170, 1.15), (25, -15, 0, 1.0)],
)
def test_registration_recovers_shift_turn_and_scale(motion):
    truth = dict(zip(("dx", "dy", "angle", "scale"), motion, strict=True))
    found = Registration(STILL).transform_one(moved(0.8, **truth))
    assert found.vector[:3] == pytest.approx(motion[:3], abs=0.15)
    assert found["scale"] == pytest.approx(motion[3], abs=0.004)


def test_a_blank_first_frame_does_not_become_the_reference():
    registration = Registration().learn_one(STILL * 0).learn_one(STILL)
    assert registration.transform_one(moved(dx=4))["dx"] == pytest.approx(4, abs=0.1)


def test_the_stabilizer_undoes_shake_in_colour():
    stabilizer, rng = Stabilizer(), np.random.default_rng(0)
    first = stabilizer.update(np.dstack([view(WORLD, SIZE) / 255] * 3))
    for dx, dy, angle in rng.uniform(-4, 4, (5, 3)):
        steady = stabilizer.update(np.dstack([view(WORLD, SIZE, dx, dy, angle) / 255] * 3))
        assert np.abs(steady - first)[15:-15, 15:-15].mean() < 1 / 255


def test_bad_options_are_named():
    with pytest.raises(InputError, match="reference"):
        Registration(np.zeros(5))
    with pytest.raises(InputError, match="max_side"):
        DenseFlow(max_side=3)
