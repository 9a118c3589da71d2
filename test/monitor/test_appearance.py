"""The parts that set a picture beside keyframes and the last moments, each against a known answer."""

import cv2
import numpy as np
import pytest
from support import scenes

from dense_armor_ros.learning.mlp import MLP
from dense_armor_ros.monitor.channels.outline import region_peaks
from dense_armor_ros.monitor.channels.sustained import SustainedMinimum
from dense_armor_ros.monitor.model.appearance.cascade import LEAST_LOGIT, Cascade, with_surroundings
from dense_armor_ros.monitor.model.appearance.egomotion import egomotion, warped
from dense_armor_ros.monitor.model.appearance.history import FrameHistory
from dense_armor_ros.monitor.model.appearance.log_colour import packed
from dense_armor_ros.monitor.model.appearance.references import ReferenceIndex
from dense_armor_ros.monitor.model.appearance.residuals import by_cell, match_light, residuals
from dense_armor_ros.monitor.training.passes import FOLDS, Passes


def floor(x=100, y=100, angle=0.0):
    return cv2.resize(scenes._view(x, y, angle, 1.0), (80, 60), interpolation=cv2.INTER_AREA)


def shift(x, y=0):
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1.0]])


@pytest.mark.parametrize("seed", range(5))
def test_egomotion_finds_the_cameras_motion_although_a_thing_keeps_its_place(seed):
    rng = np.random.default_rng(seed)
    truth = np.vstack(
        [cv2.getRotationMatrix2D((40, 30), rng.uniform(-2, 2), rng.uniform(0.97, 1.03)), (0, 0, 1)]
    )
    truth[:2, 2] += rng.uniform(1, 2, 2)
    old = floor()
    new = warped(old, truth)
    old[20:35, 10:25] = new[20:35, 10:25] = floor(300, 300)[:15, :15] // 2
    corners = np.array([[10, 70, 10, 70], [10, 10, 50, 50], [1, 1, 1, 1]])
    assert np.abs((egomotion(packed(new), packed(old)).matrix - truth) @ corners).max() < 1  # half a cell


def test_light_and_a_pixels_shift_leave_no_residual_and_a_thing_does():
    seen = np.roll(np.rint(floor() * (0.8, 0.7, 0.6)).astype(np.uint8), 1, axis=1)
    seen[30:40, 40:50] = (20, 20, 120)
    stack = np.array([packed(floor()), packed(seen)])
    match_light(stack)
    cells = by_cell(residuals(stack).beyond)[0]
    assert cells[16:19, 21:24].min() > 60 and cells[:12, 2:].max() < 5


def test_references_are_the_same_view_in_other_light_and_never_excluded_rows():
    pictures = np.array([packed(floor(12 * row)) for row in range(40)])
    index = ReferenceIndex(pictures, 2.0 * np.arange(40), np.ones((60, 80), bool))
    seen = packed(floor(12 * 17) // 2)
    assert index.nearest(seen)[0] == 17
    assert min(index.nearest(seen, (np.arange(40) < 30) * np.float32(1e6))) >= 30


def test_the_history_chains_motions_through_a_zoom_without_end():
    history, zoom = FrameHistory(), np.diag([1.1, 1.1, 1])
    for step in range(9000):  # 1.1 to this power is past the largest float
        frames = history.triple(step / 4, floor() if step == 0 else None)
        history.add(step / 4, frames.present, zoom)
    assert frames.ages == (0, 0.25, 0.75) and np.allclose(frames.shift, zoom @ zoom)


@pytest.mark.parametrize("held", [False, True])
def test_a_thing_that_stays_enters_the_earlier_picture_unless_it_is_held_out(held):
    history, empty, occupied = FrameHistory(), floor(), floor()
    occupied[20:30, 20:30] = 255
    mask = (occupied != empty).any(axis=2) * np.uint8(255)
    for step in range(40):
        frames = history.triple(step / 10, occupied if step > 5 else empty)
        history.add(step / 10, frames.present, None, mask if held and step > 7 else None)
    assert (frames.earlier == (empty if held else occupied)).all()


def test_after_a_gap_the_history_starts_anew():
    history = FrameHistory()
    history.add(0, history.triple(0, floor()).present, shift(3))
    frames = history.triple(5, later := floor(200))
    assert frames.previous is later and frames.earlier is later


@pytest.mark.parametrize("lengths", [[600], [100] * 9, [500, 3, 1, 80], [12]])
def test_every_fold_gets_passes_and_no_keyframe_sees_its_own(lengths):
    segments = np.repeat(np.arange(len(lengths)), lengths)
    passes = Passes({"segment": segments}, np.arange(len(segments)) / 5)
    assert set(passes.folds) == set(range(FOLDS))
    for row in range(0, len(segments), 7):
        own, barred = passes.numbers == passes.numbers[row], passes.exclusion(row) > 0
        assert barred[own].all() and not barred.all() and len(set(segments[own])) == 1


def test_a_cascade_tells_a_bar_from_specks_that_look_the_same_cell_by_cell():
    rng = np.random.default_rng(0)

    def picture():
        bar = np.zeros((30, 40), bool)
        bar[rng.integers(27) :][:3, rng.integers(25) :][:, :15] = True
        return (bar | (rng.random(bar.shape) < 0.03)).reshape(-1, 1) * np.uint8(200), bar.reshape(-1, 1)

    cells, bars = zip(*(picture() for _ in range(12)), strict=True)
    screen = MLP.fit(np.vstack(cells), np.vstack(bars), steps=300)
    seen = np.vstack([with_surroundings(each, screen(each), np.arange(1200)) for each in cells])
    cascade = Cascade(screen, MLP.fit(seen, np.vstack(bars), steps=500))
    new, bar = picture()
    specks, logits = (new > 0) & ~bar, cascade(new)
    assert (screen(new)[specks] > 0).all() and (logits[specks] > 0).mean() < 0.15
    assert (logits[bar] > 0).mean() > 0.9 and np.median(logits) <= LEAST_LOGIT


def test_a_sustained_minimum_is_that_of_its_window():
    values, sustained = np.random.default_rng(0).random(50), SustainedMinimum(3)
    found = [sustained(t, value) for t, value in enumerate(values)]
    assert found == [0, 0, 0, *(values[t - 3 : t + 1].min() for t in range(3, 50))]


def test_a_region_shrinks_to_the_things_edges_and_never_vanishes():
    picture, logits = np.full((60, 80, 3), 120, np.uint8), np.full((30, 40), -3, np.float32)
    picture[21:29, 21:49] = (200, 60, 60)
    logits[10:15, 10:25], logits[11:14, 11:24], logits[25, 5] = 6, 12, 9  # the last shows nothing
    coarse, fitted = (region_peaks(logits, logits, 1.0, guide) > 0 for guide in (None, picture))
    thing = picture[..., 0] == 200
    assert (fitted != thing)[:40].sum() <= 8 < (coarse != thing)[:40].sum() / 4 and fitted[48:54, 8:14].any()
