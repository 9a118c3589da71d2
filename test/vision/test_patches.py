import math

import cv2
import numpy as np
import pytest

from dense_armor_ros.errors import InputError
from dense_armor_ros.vision.patches import posed_patches
from dense_armor_ros.vision.patches.patch_features import PatchFeatures
from dense_armor_ros.vision.patches.patch_memory import PatchMemory
from dense_armor_ros.vision.patches.patch_search import _as_queries, _nearest_around
from dense_armor_ros.vision.patches.posed_patches import PosedPatchMemory


def cloth(rng, tint=(1.0, 0.8, 0.6)):
    grain = cv2.GaussianBlur(rng.normal(size=(96, 128)), (0, 0), 1.5)
    return (rng.uniform(0.85, 1.15) * (130 + 80 * grain)[..., None] * tint).astype(np.uint8)


def taught(pictures, **options):
    memory = PatchMemory(**options)
    for picture in pictures:
        memory.learn_one(picture)
    return memory


def test_features_follow_direction_and_not_the_light():
    y, x = np.mgrid[:64, :64]
    for index, angle in enumerate(np.radians([0, 45, 90, 135])):
        waves = (0.4 + 0.2 * np.sin(0.5 * (x * np.cos(angle) + y * np.sin(angle)))).astype(np.float32)
        bright, dim = (PatchFeatures().transform_one(waves * gain) for gain in (1, 0.5))
        assert bright[3, 3, :4].argmax() == bright[3, 3, 4:8].argmax() == index
        assert np.allclose(bright[..., :11], dim[..., :11], atol=0.02)


def test_the_search_by_place_agrees_with_brute_force():
    rng = np.random.default_rng(0)
    slots, patches = rng.normal(size=(4, 5, 6, 3)).astype("f4"), rng.normal(size=(4, 5, 3)).astype("f4")
    bank = np.concatenate([slots, (slots**2).sum(-1, keepdims=True)], -1)
    found = _nearest_around(bank, _as_queries(patches)) + (patches**2).sum(-1)
    for y, x in np.ndindex(4, 5):
        near = slots[max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2]
        assert found[y, x] == pytest.approx(((near - patches[y, x]) ** 2).sum(-1).min(), abs=1e-4)


@pytest.mark.parametrize("by_place", [True, False])
def test_the_threshold_passes_good_cloth_and_the_heat_map_finds_a_stain(by_place):
    rng = np.random.default_rng(1)
    memory = taught((cloth(rng) for _ in range(30)), by_place=by_place)
    assert sum(memory.is_outlier(cloth(rng)) for _ in range(60)) <= 3
    for x, y in rng.integers((12, 12), (116, 84), (10, 2)).tolist():
        stained = cv2.circle(cloth(rng), (x, y), 5, (60, 60, 70), -1)
        heat = memory.heat_map(stained)
        assert heat[y, x] > 1 and math.dist(np.argwhere(heat > heat.max() / 2).mean(axis=0), (y, x)) < 6


def test_only_a_memory_by_place_minds_where_a_thing_is():
    rng = np.random.default_rng(2)
    good = [cv2.circle(cloth(rng), (24, 48), 8, (0, 0, 200), -1) for _ in range(12)]
    moved = cv2.circle(cloth(rng), (104, 48), 8, (0, 0, 200), -1)
    assert taught(good).is_outlier(moved) and not taught(good, by_place=False).is_outlier(moved)


def test_a_wholly_wrong_colour_or_a_black_picture_is_not_put_down_to_the_light():
    rng = np.random.default_rng(3)
    memory = taught(cloth(rng) for _ in range(12))
    assert memory.is_outlier(cloth(rng, (0.6, 0.8, 1.0))) and memory.is_outlier(0 * cloth(rng))


def test_a_rare_good_kind_is_remembered_in_a_memory_that_stops_growing():
    rng = np.random.default_rng(4)

    def marked():
        return cv2.circle(cloth(rng), (64, 48), 8, (0, 0, 200), -1)

    memory = taught(marked() if number in (40, 41, 42) else cloth(rng) for number in range(100))
    size = sum(array.nbytes for array in memory.to_arrays().values())
    for _ in range(300):
        memory.learn_one(cloth(rng))
    assert sum(array.nbytes for array in memory.to_arrays().values()) == size
    assert memory.score_one(marked()) < taught(cloth(rng) for _ in range(100)).score_one(marked()) / 10
    memory.calibrate()
    picture = cloth(rng)
    assert PatchMemory.from_arrays(memory.to_arrays()).score_one(picture) == memory.score_one(picture)


def test_identical_examples_leave_room_for_light_and_noise():
    rng = np.random.default_rng(5)
    picture = cloth(rng)
    assert not taught([picture] * 6).is_outlier(
        cv2.convertScaleAbs(picture + rng.normal(0, 1, picture.shape), alpha=1.1)
    )


def test_what_cannot_be_judged_is_nan_and_an_outlier():
    rng = np.random.default_rng(6)
    memory = taught(cloth(rng) for _ in range(3))
    for judge, picture in ((PatchMemory(), cloth(rng)), (memory, None), (memory, cloth(rng)[:50])):
        assert np.isnan(judge.heat_map(picture)).all() and judge.is_outlier(picture)


def test_a_shifted_part_passes_and_its_defect_is_shown_where_it_lies():
    rng = np.random.default_rng(7)
    scene = cv2.resize(cloth(rng), (256, 192))

    def view(x, y):
        return scene[16 + y : 176 + y, 16 + x : 240 + x] + rng.integers(0, 4, (160, 224, 3), np.uint8)

    memory = PosedPatchMemory()
    for x, y in rng.integers(-4, 5, (8, 2)):
        memory.learn_one(view(x, y), [0.5, 1.0])
    assert memory.score_one(view(11, -9), [0.51, 1.0]) < 1
    heat = memory.heat_map(cv2.circle(view(11, -9), (150, 60), 6, (40, 40, 40), -1), [0.5, 1.0])
    assert heat.max() > 1 and math.dist(cv2.minMaxLoc(heat)[3], (150, 60)) < 8
    assert math.isnan(memory.score_one(view(0, 0), [0.5, math.nan]))


def test_poses_past_the_limit_are_refused(monkeypatch):
    monkeypatch.setattr(posed_patches, "MAX_POSES", 2)
    picture = cloth(np.random.default_rng(8))
    memory = PosedPatchMemory().learn_one(picture, [0]).learn_one(picture, [1]).learn_one(picture, [1.01])
    with pytest.raises(InputError, match="2 poses"):
        memory.learn_one(picture, [2])
