"""Wrong pictures among the taught ones, regions, light and sizes, on small pictures that fit quickly."""

import cv2
import numpy as np
import pytest

from dense_armor_ros.errors import InputError
from dense_armor_ros.inspection.inspector import Inspector
from dense_armor_ros.inspection.region import Region
from dense_armor_ros.inspection.settings import InspectorSettings


class Plate:
    """A light, printed plate in the left half of the view, on a grainy table."""

    def __init__(self):
        self.rng = np.random.default_rng(0)
        self.empty = np.dstack([cv2.blur(self.rng.uniform(60, 140, (96, 128)), (3, 3))] * 3)
        self.good = self.empty.copy()
        self.good[20:76, 10:54] = cv2.blur(self.rng.uniform(170, 255, (56, 44, 3)), (3, 3))
        self.good[28:34, 16:44] = (40, 40, 120)
        self.stained = cv2.circle(self.good.copy(), (32, 56), 5, (150, 110, 70), -1)

    def __call__(self, scene, light=1.0):
        shift = np.c_[np.eye(2), self.rng.normal(0, 0.7, 2)]
        moved = cv2.warpAffine(scene, shift, (128, 96), borderMode=cv2.BORDER_REFLECT)
        lit = moved * light * self.rng.normal(1, 0.02) + self.rng.normal(0, 2, scene.shape)
        return lit.clip(0, 255).astype(np.uint8)


def taught(pictures, **settings):
    inspector = Inspector(InspectorSettings(**settings))
    for picture in pictures:
        inspector.teach(picture, {})
    inspector.fit(0)
    return inspector


def results(inspector, *pictures):
    return [inspector.check(picture, {}).result for picture in pictures]


@pytest.fixture
def plate():
    return Plate()


def test_dark_empty_and_stained_pictures_are_set_aside_and_named_even_when_first(plate):
    wrong = [plate(plate.good, 0.02), plate(plate.empty), plate(plate.empty), plate(plate.stained)]
    inspector = taught(wrong + [plate(plate.good) for _ in range(10)])
    assert [line.split(": ")[1] for line in inspector.summary()[2:]] == [f"picture {n}" for n in (1, 2, 3, 4)]
    assert "has 10 good parts" in inspector.standing(0)
    blank = np.full((96, 128, 3), 128, np.uint8)
    assert results(inspector, plate(plate.good)) == ["pass"]
    assert results(inspector, plate(plate.stained), plate(plate.empty), blank, 0 * blank) == ["fail"] * 4


def test_a_pose_of_dark_frames_is_never_judged(plate):
    inspector = taught([plate(plate.good, 0.02) for _ in range(6)])
    assert results(inspector, plate(plate.good, 0.02)) == ["unknown"]
    assert len(inspector.summary()) == 2 + 6


def test_more_light_never_fails_a_good_part_nor_passes_a_stain_and_another_colour_fails(plate):
    inspector = taught([plate(plate.good) for _ in range(8)])
    assert "fail" not in results(inspector, *(plate(plate.good, light) for light in (0.8, 1.1, 1.2, 1.3)))
    assert "pass" not in results(inspector, plate(plate.stained, 1.2), plate(plate.good, 5))
    assert "overexposed" in inspector.check(plate(plate.good, 2), {}).reason
    assert results(inspector, plate(plate.good * (1, 0.6, 0.3))) == ["fail"]


def test_what_lies_outside_the_region_changes_nothing(plate, tmp_path):
    regions = {"watch": "0,0.1 0.5,0.1 0.5,0.9 0,0.9", "ignore": "0.4,0.8 1,0.8 1,1 0.4,1"}
    taught([plate(plate.good) for _ in range(8)], **regions).save(tmp_path / "parts.npz")
    inspector, picture = Inspector.load(tmp_path / "parts.npz"), plate(plate.good)
    cluttered = picture.copy()
    cluttered[:, 65:], cluttered[80:, 54:] = 255, 0
    assert inspector.check(cluttered, {}).score == inspector.check(picture, {}).score < 1
    heat = inspector.check(plate(plate.stained), {}).heat
    assert heat.shape == (96, 128) and heat[56, 32] > 1 and not heat[:, 65:].any()
    with pytest.raises(InputError, match="another region"):
        inspector.teach(picture, {}, region=Region.of())


def test_pictures_of_differing_sizes_and_shapes_are_taught_and_checked(plate):
    sizes = [(128, 96), (160, 100), (256, 192), (130, 120)]
    inspector = taught([cv2.resize(plate(plate.good), size) for size in sizes * 3])
    assert "has 12 good parts" in inspector.standing(0)
    checked = [cv2.resize(plate(scene), (150, 110)) for scene in (plate.good, plate.stained)]
    assert results(inspector, *checked) == ["pass", "fail"]


def test_a_crack_fails_in_a_grey_texture_that_never_repeats_from_a_12_bit_camera():
    rng = np.random.default_rng(2)
    cloth = [cv2.blur(rng.uniform(1000, 3000, (96, 96)), (1, 5)).astype(np.uint16) for _ in range(30)]
    inspector = taught(cloth[:20])
    assert inspector.model.poses[0].model.reference == -1
    assert results(inspector, *cloth[20:]).count("pass") >= 9
    cracked = [cv2.line(each.copy(), (20, 30), (60, 50), 900, 1) for each in cloth[20:]]
    assert results(inspector, *cracked) == ["fail"] * 10


def test_a_hairline_along_the_grain_of_a_ground_surface_fails():
    rng = np.random.default_rng(4)

    def ground():
        streaks = cv2.blur(rng.exponential(25, (96, 96)), (1, 25)) - 25
        return 110 + streaks + rng.normal(0, 2, (96, 96))

    def failed(surfaces):
        return results(inspector, *(each.clip(0, 255).astype(np.uint8) for each in surfaces)).count("fail")

    inspector = taught([ground().astype(np.uint8) for _ in range(20)])
    hairline = np.ones((96, 96))
    hairline[56:, 40] = 0.6
    assert failed(ground() for _ in range(10)) <= 1
    assert failed(ground() * hairline for _ in range(10)) >= 9


def test_a_blank_picture_is_set_aside_and_fails_where_good_parts_vary_widely():
    rng = np.random.default_rng(3)
    shaded = [cv2.resize(rng.uniform(30, 200, (3, 3)), (96, 96)) for _ in range(12)]
    surfaces = [(each * rng.normal(1, 0.1, each.shape)).clip(0, 255).astype(np.uint8) for each in shaded]
    blank = rng.normal(110, 1, (96, 96)).astype(np.uint8)
    inspector = taught([*surfaces, blank])
    assert inspector.latest_is_set_aside(0)
    assert results(inspector, blank, shaded[0].astype(np.uint8)) == ["fail", "fail"]


def test_a_picture_that_would_fail_is_fitted_at_once_and_one_that_passes_waits(plate, tmp_path):
    inspector = taught([plate(plate.good) for _ in range(12)])
    inspector.teach(plate(plate.good), {})
    inspector.save(tmp_path / "parts.npz")
    inspector = Inspector.load(tmp_path / "parts.npz")
    assert not inspector.model.poses[0].due and "has 13 good parts" in inspector.standing(0)
    inspector.fit(inspector.teach(plate(plate.empty), {}), if_due=True)
    assert inspector.latest_is_set_aside(0) and "has 13 good parts" in inspector.standing(0)


def test_the_same_pictures_give_the_same_model(plate):
    pictures = [plate(plate.good)[:48, :64] for _ in range(6)]
    first, second = (taught(pictures[:5]).check(pictures[5], {}).score for _ in range(2))
    assert first == second
