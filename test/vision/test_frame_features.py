import copy
import math

import cv2
import numpy as np
import pytest
from scipy import ndimage

from dense_armor_ros import (
    BagOfVisualWords,
    ColorPalette,
    FrameFeatures,
    IncrementalPCA,
    OnlineRobustMahalanobis,
    orientations,
)


def texture(shape, seed=0, blur=2.0):
    noise = np.random.default_rng(seed).random(shape)
    image = ndimage.gaussian_filter(noise, (blur, blur, 0)[: len(shape)])
    return (image - image.min()) / np.ptp(image)


def cells_of(shape, grid):
    for y, x in np.ndindex(*grid):
        rows = slice(y * shape[0] // grid[0], (y + 1) * shape[0] // grid[0])
        yield f"{y}_{x}", (rows, slice(x * shape[1] // grid[1], (x + 1) * shape[1] // grid[1]))


def slopes(gray):
    gy, gx = np.gradient(gray)
    gx[:, [0, -1]] = gy[[0, -1]] = 0
    return gx, gy


def oracle(before, rgb, n_bins, cells, flow_cells):
    """The definition, in float64, a cell at a time."""
    before, gray = (image @ [0.299, 0.587, 0.114] for image in (before, rgb))
    (gx, gy), values = slopes(gray), {}
    for name, cell in cells_of(gray.shape, cells):
        angles = np.degrees(np.arctan2(gy[cell], gx[cell])) % 360
        votes = np.histogram(angles, n_bins, (0, 360), weights=np.hypot(gx[cell], gy[cell]))[0]
        values |= {f"hog_{name}_{b}": vote / (np.linalg.norm(votes) + 1e-8) for b, vote in enumerate(votes)}
    y, x = np.divide(ndimage.center_of_mass(gray), np.subtract(gray.shape, 1))
    values |= {"mean": gray.mean(), "contrast": gray.std(), "centroid_x": x, "centroid_y": y}
    for i, band in enumerate("RGB"):
        values |= {f"mean_{band}": rgb[..., i].mean(), f"contrast_{band}": rgb[..., i].std()}
    gx, gy = slopes(before)
    for name, cell in cells_of(gray.shape, flow_cells):
        u, v = np.linalg.lstsq(
            np.c_[gx[cell].ravel(), gy[cell].ravel()], (before - gray)[cell].ravel(), None
        )[0]
        values |= {f"flow_u_{name}": u, f"flow_v_{name}": v, f"flow_mag_{name}": math.hypot(u, v)}
    return values


@pytest.mark.parametrize("shape", [(60, 80), (121, 163), (95, 71), (120, 160), (333, 501), (480, 640)])
@pytest.mark.parametrize("layout", [(9, (3, 4), (2, 3)), (8, (5, 2), (1, 4))])
@pytest.mark.parametrize("as_bytes", [False, True])
def test_features_match_their_definition(shape, layout, as_bytes):
    before = texture((*shape, 3))
    images = [before, ndimage.shift(before, (0.3, -0.6, 0), order=1, mode="nearest")]
    given = [np.rint(image * 255).astype(np.uint8) for image in images] if as_bytes else images
    expected = oracle(*([image / 255 for image in given] if as_bytes else images), *layout)
    values = FrameFeatures(*layout, gray=False).learn_one(given[0]).transform_one(given[1])
    assert list(values) == list(expected)
    for name, value in expected.items():
        assert values[name] == pytest.approx(value, abs=0.02 if name.startswith(("hog", "flow")) else 1e-4), (
            name
        )


def test_a_copy_of_features_at_a_large_size_has_scratch_of_its_own():
    frames = [texture((240, 320), seed).astype(np.float32) for seed in range(3)]
    features = FrameFeatures()
    features.transform_one(frames[0])
    twin = copy.deepcopy(features.learn_one(frames[0]))
    for frame in frames[1:]:
        twin.transform_one(frames[0])
        assert twin.update(frame).vector == pytest.approx(features.update(frame).vector, abs=1e-5)


@pytest.mark.parametrize("side", [30, 120])
@pytest.mark.parametrize("eighth", range(8))
def test_a_gradient_on_a_bins_edge_votes_for_the_bin_that_starts_there(eighth, side):
    y, x = np.mgrid[:side, :side]
    ramp = 0.5 + (round(math.cos(eighth * math.pi / 4)) * x + round(math.sin(eighth * math.pi / 4)) * y) / 128
    assert FrameFeatures(8, (3, 3)).transform_one(ramp)[f"hog_1_1_{eighth}"] == pytest.approx(1)


@pytest.mark.parametrize("shift", [(8, 0), (0, -8), (-5.5, 5.25), (0, 0)])
def test_four_levels_recover_eight_pixels(shift):
    scene = texture((160, 200)) + texture((160, 200), 1, blur=8)
    moved = ndimage.shift(scene, shift[::-1])
    values = (
        FrameFeatures(flow_levels=4).learn_one(scene[20:-20, 20:-20]).transform_one(moved[20:-20, 20:-20])
    )
    assert values.vector[-18:].reshape(6, 3)[:, :2] == pytest.approx(np.tile(shift, (6, 1)), abs=0.05)


def test_a_lone_edge_gives_only_the_motion_across_it():
    x = np.mgrid[:60, :80][1]
    values = FrameFeatures(flow_cells=(1, 1)).learn_one(np.sin(x / 9)).transform_one(np.sin((x - 0.5) / 9))
    assert (values["flow_u_0_0"], values["flow_v_0_0"]) == pytest.approx((0.5, 0), abs=0.02)


def test_the_chain_flags_an_object_and_passes_noise():
    rng, scene = np.random.default_rng(0), texture((60, 80))
    chain = FrameFeatures() | IncrementalPCA(6, with_error=True) | OnlineRobustMahalanobis()
    frames = scene + rng.normal(0, 0.01, (330, 60, 80))
    for frame in frames[:300]:
        chain.learn_one(frame)
    assert not any(chain.is_outlier(frame) for frame in frames[300:])
    frames[-1, 20:32, 30:42] = 0
    assert chain.is_outlier(frames[-1])


def test_visual_words_count_textures_wherever_they_lie_even_after_a_black_start():
    y, x = np.mgrid[:64, :64] / 64
    words = BagOfVisualWords(n_words=3)
    for image in [0 * x] * 20 + [x, y] * 5:
        words.learn_one(image)
    left, right = (words.transform_one(np.where(side, x, y)) for side in (x < 0.25, x >= 0.75))
    assert sorted(left.values()) == pytest.approx([0, 0.25, 0.75], abs=0.13)
    assert left.vector == pytest.approx(right.vector, abs=0.13)


def test_palette_quantises_about_as_well_as_opencvs_kmeans():
    image = texture((60, 80, 3), blur=4).astype(np.float32)
    cv2.setRNGSeed(0)
    until = (cv2.TERM_CRITERIA_MAX_ITER, 50, 0)
    best = cv2.kmeans(image.reshape(-1, 3), 8, None, until, 3, cv2.KMEANS_PP_CENTERS)[0]
    palette = ColorPalette().learn_one(image)
    seen = palette.transform_one(image)
    assert np.square(seen["distance"]).sum() < 1.15 * best
    distances = np.linalg.norm(image[:, :, None] - palette.colors_, axis=3)
    assert seen["distance"] == pytest.approx(distances.min(axis=2), abs=1e-5)
    assert seen["frame"] == pytest.approx(palette.colors_[seen["labels"]])


@pytest.mark.parametrize("angle", [-60, 0, 25, 89])
@pytest.mark.parametrize(
    "form", [lambda m: m > 0, lambda m: 220 - m // 2, lambda m: np.dstack([m / 255] * 3)]
)
def test_orientations_are_the_pca_of_each_shapes_pixels(angle, form):
    mask = cv2.ellipse(np.zeros((120, 200), np.uint8), (60, 60), (40, 12), angle, 0, 360, 255, -1)
    points = np.argwhere(mask)[:, ::-1]
    mask[5:8, 150:153] = mask[50:70, 150:170] = 255
    ellipse, square = orientations(form(mask))
    assert ellipse.center == pytest.approx(points.mean(axis=0))
    assert ellipse.eigenvalues == pytest.approx(np.linalg.eigvalsh(np.cov(points.T, ddof=0))[::-1])
    assert ellipse.angle == pytest.approx(angle, abs=1)
    assert [shape.area for shape in orientations(form(mask), area=(1, 400))] == [square.area, 9]


def test_a_blank_or_bad_picture_has_no_shapes_and_a_ring_has_its_own_area():
    assert orientations(np.full((50, 50), 7, np.uint8)) == orientations(np.zeros(0)) == []
    ring = cv2.circle(np.zeros((90, 90), np.uint8), (45, 45), 30, 255, 5)
    area = np.count_nonzero(ring)
    ring[35:55, 40:50] = 255
    assert [shape.area for shape in orientations(ring)] == [area, 200]
