import itertools
import subprocess
import sys

import cv2
import numpy as np
import pytest
from support.pictures import exposed, texture, view, with_box

from benchmarks.accuracy._clear_mot import ClearMot
from dense_armor_ros.errors import InputError
from dense_armor_ros.vision.tracking.association import best_pairs
from dense_armor_ros.vision.tracking.box_filter import BoxFilter
from dense_armor_ros.vision.tracking.tracker import MovingObjectTracker

SIZE = (160, 120)
WORLD = texture((480, 240))
GROUND = view(WORLD, SIZE)


def follow(pictures):
    tracker = MovingObjectTracker()
    return [tracker.update(exposed(each, 2, i), t=i / 10) for i, each in enumerate(pictures)]


def ids(history):
    return {track.id for tracks in history for track in tracks}


@pytest.mark.parametrize("ground", [GROUND, GROUND * 0 + 40])
@pytest.mark.parametrize("speed", [1, 2, 3])
def test_an_object_in_view_from_the_first_frame_has_one_id(ground, speed):
    history = follow(with_box(ground, (10 + speed * i, 40, 16, 24)) for i in range(41))
    assert ids(history) == {1}
    assert history[-1][0].box == pytest.approx((10 + speed * 40, 40, 16, 24), abs=1)
    assert history[-1][0].velocity == pytest.approx((10 * speed, 0), abs=1)


def test_an_object_that_stops_stays_tracked_and_leaves_nothing_behind():
    path = [*range(-20, 60, 4), *[60] * 1500, *range(60, 200, 4), *[200] * 5]
    tracker = MovingObjectTracker()
    history = [tracker.update(with_box(GROUND, (x, 40, 20, 30)) / 255) for x in path]
    assert ids(history) == {1} and history[-1] == []
    assert history[1500][0].box == pytest.approx((60, 40, 20, 30), abs=1) and history[1500][0].speed < 0.01


def test_objects_keep_their_ids_through_a_crossing():
    history = follow(
        with_box(with_box(GROUND, (3 * i - 16, 40, 16, 30)), (160 - 3 * i, 48, 16, 30), 0) for i in range(50)
    )
    before, after = ({track.id: track.velocity[0] > 0 for track in history[i]} for i in (15, -1))
    assert before == after and len(ids(history)) == 2 and all(len(tracks) == 2 for tracks in history[10:])


def test_an_object_keeps_its_id_behind_a_pillar():
    pictures = (with_box(with_box(GROUND, (3 * i - 14, 40, 14, 24)), (60, 0, 30, 120), 20) for i in range(50))
    history = follow(pictures)
    assert ids(history) == {1} and history[-1][0].box[0] == pytest.approx(133, abs=2)


def test_velocity_is_against_the_scene_when_the_camera_pans():
    history = follow(with_box(view(WORLD, SIZE, -2 * i), (2 * i - 20, 40, 20, 30)) for i in range(50))
    assert ids(history) == {1} and history[-1][0].velocity == pytest.approx((40, 0), abs=4)


@pytest.mark.parametrize("angle", [-60, 0, 30])
def test_principal_axes_are_in_the_frames_pixels(angle):
    ground = np.zeros((480, 640), np.float32)
    ellipses = [
        cv2.ellipse(ground.copy(), (200 + 8 * i, 240), (80, 24), angle, 0, 360, 200, -1) for i in range(5)
    ]
    (track,) = follow([ground, *ellipses])[-1]
    assert track.angle == pytest.approx(angle, abs=1) and track.lengths == pytest.approx((80, 24), abs=2)


def test_a_flash_of_two_frames_starts_no_track():
    flash = with_box(GROUND, (50, 50, 20, 20))
    assert not ids(follow([GROUND, GROUND, flash, flash, GROUND, GROUND]))


def test_given_boxes_keep_their_ids_through_noise_gaps_and_lost_frames():
    rng, tracker, counts = np.random.default_rng(0), MovingObjectTracker(), ClearMot()
    starts, speeds = rng.uniform(0, 600, (8, 2)), rng.uniform(-4, 4, (8, 2))
    for step in (step for step in range(150) if step % 17 not in (5, 6)):
        truth = {k: (*(starts[k] + step * speeds[k]), 30, 60) for k in range(8)}
        boxes = [box + rng.normal(0, 1, 4) for box in truth.values() if rng.random() > 0.1]
        tracks = tracker.update({"boxes": rng.permutation(boxes), "t": step / 30})
        counts.add(truth, {track.id: track.box for track in tracks})
    assert len(counts.ids) == 8 and counts.switches == 0 and counts.mota > 0.95
    assert np.sort([track.speed for track in tracks]) == pytest.approx(
        np.sort(30 * np.hypot(*speeds.T)), abs=25
    )


@pytest.mark.parametrize("boxes", [[(0, 0, np.nan, 5)], [(1, 2, 3)], "boxes", None])
def test_bad_boxes_are_skipped_and_counted(boxes):
    tracker = MovingObjectTracker()
    assert tracker.update({"boxes": boxes}) == [] and tracker.n_missing_ == 1


def test_too_many_boxes_are_refused():
    with pytest.raises(InputError, match="1000"):
        MovingObjectTracker().update({"boxes": np.ones((1001, 4))})


def test_reading_boxes_changes_nothing():
    tracker = MovingObjectTracker()
    assert not any(tracker.transform_one({"boxes": [(0, 0, 9, 9)]}) for _ in range(5))


def test_the_filter_agrees_with_opencvs_kalman_filter():
    rng, ours, theirs = (
        np.random.default_rng(0),
        BoxFilter.of((-5, -5, 10, 10)),
        cv2.KalmanFilter(2, 1, 0, cv2.CV_64F),
    )
    theirs.errorCovPost = np.diag([ours.place_variance, ours.speed_variance])
    theirs.measurementMatrix, theirs.measurementNoiseCov = np.eye(1, 2), np.eye(1)
    for dt, x in zip(rng.uniform(0.5, 3, 20), rng.normal(0, 5, 20), strict=True):
        theirs.transitionMatrix = np.array([[1, dt], [0, 1]])
        theirs.processNoiseCov = 0.4**2 * np.array([[dt**3 / 3, dt**2 / 2], [dt**2 / 2, dt]])
        theirs.predict()
        ours = ours.predicted(dt).corrected((x - 5, -5, 10, 10))
        assert (ours.x, ours.vx) == pytest.approx(theirs.correct(np.array([[x]])).ravel())


@pytest.mark.parametrize("seed", range(5))
def test_matching_equals_the_best_of_all_permutations(seed):
    first, second = (
        [(x, y, 40, 40) for x, y in each] for each in np.random.default_rng(seed).uniform(0, 20, (2, 5, 2))
    )
    filters = [BoxFilter.of(box) for box in first]
    best = min(
        itertools.permutations(range(5)),
        key=lambda p: sum(filters[i].mismatch(second[p[i]]) for i in range(5)),
    )
    assert best_pairs(filters, second, [0] * 5) == dict(enumerate(best))


def test_mota_counts_misses_false_boxes_and_switches():
    counts, here, there = ClearMot(), (0, 0, 10, 10), (50, 0, 10, 10)
    for found in ({1: here}, {}, {2: (1, 0, 10, 10), 3: here}, {3: here, 4: there}):
        counts.add({7: here}, found)
    assert (counts.misses, counts.false, counts.switches, counts.mota) == (1, 2, 1, 0)


def test_importing_the_tracker_does_not_import_scipy():
    code = "import sys, dense_armor_ros.render.movers; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
