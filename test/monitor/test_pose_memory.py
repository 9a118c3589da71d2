import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

from dense_armor_ros.monitor.model.appearance_index import AppearanceIndex, look_axes
from dense_armor_ros.monitor.model.lighting import log_thumbnail, no_light
from dense_armor_ros.monitor.model.pose_memory import PoseMemory, unexplained


def pictures(seed, count):
    blocks = np.random.default_rng(seed).integers(60, 190, (count, 15, 20, 3), np.uint8)
    return blocks.repeat(4, axis=1).repeat(4, axis=2)


def opponent(picture):
    red, green, blue = np.moveaxis(picture.astype(float), -1, 0)
    luma = 0.15 * red + 0.29 * green + 0.06 * blue
    return np.stack([luma, 0.7 * (red - green), 0.7 * ((red + green) / 2 - blue)], axis=-1)


@pytest.mark.parametrize("seed", range(5))
def test_unexplained_agrees_with_the_definition_in_floats(seed):
    seen, *remembered = pictures(seed, 2 + seed)
    distances = []
    for each in remembered:
        padded = np.pad(opponent(each), ((1, 1), (1, 1), (0, 0)), "edge")
        around = sliding_window_view(padded, (3, 3), (0, 1))
        nearest = opponent(seen).clip(around.min(axis=(3, 4)), around.max(axis=(3, 4)))
        distances.append(np.abs(opponent(seen) - nearest) @ (1, 1.5, 1.5))
    found, wanted = unexplained(seen, np.array(remembered)), np.min(distances, axis=0).clip(max=255)
    assert np.abs(found - wanted)[1:-1].max() <= 4.5
    # The pictures are filtered as one stack, so its seams may excuse more, but never less.
    assert (found <= wanted + 4.5).all()


def test_a_shift_of_a_pixel_and_a_mix_of_two_memories_are_explained_and_a_new_thing_is_not():
    remembered = pictures(0, 2)
    seen = remembered[0].copy()
    seen[1:, 41:] = remembered[1, :-1, 40:-1]
    seen[20:30, 10:20] = (255, 0, 255)
    wanted = np.zeros((60, 80), bool)
    wanted[20:30, 10:20] = True
    assert np.array_equal(unexplained(seen, remembered) > 0, wanted)


@pytest.mark.parametrize(("pose", "row"), [(4.2, 4), (-3, 0), (1e9, None)])
def test_recall_finds_a_picture_by_its_look_and_one_by_any_pose(pose, row):
    known = pictures(0, 12)
    thumbnails = np.array([log_thumbnail(each) for each in known])
    looks = AppearanceIndex(thumbnails, look_axes(thumbnails), np.ones((15, 20)))
    memory = PoseMemory(known, thumbnails, looks, np.arange(12.0)[:, None], np.arange(12), True)
    recall = memory.recall(
        (known[7] * 0.8).astype(np.uint8), memory.pose_distances(np.array([pose])), no_light()
    )
    assert recall.residual.max() <= 4
    assert recall.similar_poses[0, 0] == 7
    assert recall.pose_distance == pytest.approx(np.abs(np.arange(12) - pose).min(), rel=1e-5)
    assert row is None or np.array_equal(recall.expected, known[row])
