import numpy as np
import pytest
from support.pictures import exposed, texture, view, with_box

from dense_armor_ros.errors import InputError
from dense_armor_ros.vision.motion.difference_image import DifferenceImage
from dense_armor_ros.vision.motion.event_frame import EventFrame
from dense_armor_ros.vision.motion.frame_window import FrameWindow
from dense_armor_ros.vision.motion.motion_energy import MotionEnergy
from dense_armor_ros.vision.motion.scene_change import SceneChange

SIZE = (160, 120)


@pytest.mark.parametrize("dtype, white", [(np.uint8, 255), (np.uint16, 65535), (np.float32, 1)])
@pytest.mark.parametrize("shape", [(120, 160), (480, 640)])
def test_motion_energy_agrees_with_numpy(dtype, white, shape):
    first, second = (np.random.default_rng(0).random((2, *shape)) * white).astype(dtype)
    difference = np.abs(first.astype(float) - second) / white
    found = MotionEnergy().learn_one(first).transform_one(second)
    assert found["quantile"] == pytest.approx(np.quantile(difference, 0.95), abs=0.01)
    exact = [found[name] for name in ("mean", "max", "sum")]
    assert exact == pytest.approx([difference.mean(), difference.max(), difference.sum()], rel=1e-5)


def cuts(pictures, noise=2):
    detector = SceneChange()
    return [i for i, x in enumerate(pictures) if detector.update(exposed(x, noise, i)) > detector.threshold]


def test_every_cut_is_found_between_shots_of_like_brightness_and_texture():
    assert cuts(texture(seed=i // 4) for i in range(80)) == list(range(4, 80, 4))


def test_a_single_foreign_frame_is_two_cuts():
    assert cuts(texture(seed=int(i == 5)) for i in range(10)) == [5, 6]


def test_pans_turns_zooms_exposure_steps_and_intruders_are_not_cuts():
    world = texture((480, 240))
    pan = [view(world, SIZE, dx) for dx in (0, 0, 1, 6, 31, 66, 40, 15, 0)]
    turn = [view(world, SIZE, angle=8 * i, scale=1.15**i) for i in (0, 1, 2, 1, 0)]
    light = [gain * pan[0] for gain in (1, 0.3, 1, 1.8, 1)]
    assert cuts([*pan, *turn, *light, with_box(pan[0], (30, 20, 50, 70))]) == []


def test_covering_the_lens_is_one_cut_and_its_noise_is_none():
    assert cuts([texture()] * 3 + [texture() * 0 + 20] * 10, noise=5) == [3]


def test_the_window_agrees_with_numpy():
    frames = np.random.default_rng(0).integers(0, 256, (12, 20, 30), np.uint8)
    window = FrameWindow(n=5)
    values = [window.update(frame) for frame in frames][-1]
    last = frames[-5:] / 255
    motion = np.abs(np.diff(last, axis=0))
    assert np.allclose(window.mean(), last.mean(axis=0)) and np.allclose(window.motion(), motion.mean(axis=0))
    assert np.allclose(window.deviation(), last.std(axis=0), atol=1e-6)
    assert np.allclose(window.quantile(0.25), np.quantile(last, 0.25, axis=0))
    expected = (5, last.mean(), np.sqrt(last.var(axis=0).mean()), motion.mean())
    assert values.vector[:4] == pytest.approx(expected, rel=1e-5)
    assert values["motion_high"] == pytest.approx(motion.mean(axis=(1, 2)).max())


def test_a_window_in_seconds_follows_the_clock_also_backwards():
    window, frame = FrameWindow(seconds=1.0), np.zeros((4, 4))
    assert [window.update(frame, t)["frames"] for t in (5, 5.4, 5.8, 6.0, 9, 0, 0.1)] == [1, 2, 3, 3, 1, 1, 2]
    with pytest.raises(InputError, match="time"):
        window.update(frame)


def test_the_background_follows_daylight_but_not_an_object():
    ground, difference = texture() / 255, DifferenceImage()
    difference.learn_one(ground)
    for step in range(100):
        found = difference.update(with_box(ground + step / 1000, (20, 20, 10, 10), 1.5))
    assert found[20:30, 20:30].min() > 0.5 and found[40:].max() < 0.025


def test_an_object_that_stays_joins_the_background_at_last():
    difference = DifferenceImage(rate=0.5).learn_one(np.zeros((4, 4)))
    assert [difference.update(np.ones((4, 4))) for _ in range(300)][-1].max() < 0.01


def test_events_add_up_as_one_by_one_however_they_are_batched():
    rng = np.random.default_rng(0)
    events = np.column_stack([*rng.integers(0, (8, 6, 2), (500, 3)).T, 1.7e9 + np.sort(rng.random(500))])
    expected = np.zeros((6, 8))
    for x, y, polarity, t in events:
        expected[int(y), int(x)] += (2 * polarity - 1) * np.exp((t - events[-1, 3]) / 0.2)
    for batches in (1, 7):
        frame = EventFrame((8, 6), decay_s=0.2)
        found = [frame.update(batch) for batch in np.array_split(events, batches)][-1]
        assert np.allclose(found, expected, atol=1e-5)
    assert np.allclose(frame.transform_one([], t=events[-1, 3] + 0.2), expected / np.e, atol=1e-5)


def test_stray_and_broken_events_are_counted():
    frame = EventFrame((4, 4))
    picture = frame.update({"x": [-1, 4, 2], "y": [0, 0, 3], "polarity": [1, 1, 1], "t": [0, 0, 0]})
    assert frame.n_outside_ == 2 and np.argwhere(picture).tolist() == [[3, 2]]
    assert not frame.update([(0, 0, 1, np.nan)]).any() and frame.n_missing_ == 1
