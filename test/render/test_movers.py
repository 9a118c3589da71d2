import sys

import cv2
import numpy as np
import pytest
from support.pictures import exposed, texture, view, with_box

from dense_armor_ros.monitor.verdict import Verdict
from dense_armor_ros.recordings.cell.script import Fault, SimulatedCell
from dense_armor_ros.render.movers import Movers

WORLD = texture((240, 120))
GROUND = view(WORLD, (80, 60))


def verdict(picture, step, mask=None):
    return Verdict(step / 15, "watching", seen=np.dstack([exposed(picture, 1, step)] * 3), mask=mask)


def test_what_moves_is_masked_and_tracked_though_the_monitor_explains_it():
    movers = Movers()
    for step in range(25):
        mask, tracks = movers.update(verdict(with_box(GROUND, (2 * step - 10, 20, 10, 16)), step))
    assert np.mean((mask > 0) != (with_box(GROUND * 0, (38, 20, 10, 16)) > 0)) < 0.005
    assert [(track.id, round(track.velocity[0])) for track in tracks] == [(1, 30)]


@pytest.mark.parametrize("pan", [0, 1])
def test_an_intruder_that_stood_before_anyone_watched_is_tracked_but_does_not_move(pan):
    movers = Movers()
    for step in range(30):
        box = (20 + pan * step, 20, 10, 16)
        unexplained = with_box(np.zeros((60, 80), np.uint8), box, 255)
        mask, tracks = movers.update(
            verdict(with_box(view(WORLD, (80, 60), pan * step), box), step, unexplained)
        )
    assert not mask.any() and [track.id for track in tracks] == [1]
    assert tracks[0].box == pytest.approx(box, abs=1)


def test_the_cells_arm_keeps_its_id_and_an_intruder_leaves_no_track_behind(monkeypatch):
    monkeypatch.setitem(sys.modules, "scipy.optimize", None)  # the node runs without SciPy
    cell, normal = (SimulatedCell((80, 60), faults=faults) for faults in ([Fault("intrusion", 8, 13)], []))
    movers, history = Movers(), {}
    for t in np.arange(300) / 15:
        seen = cell.image(t)
        unexplained = np.uint8(cv2.absdiff(seen, normal.image(t)).max(axis=2) > 30) * 255
        history[t] = movers.update(Verdict(t, "watching", seen=seen, mask=unexplained))[1]
    assert any(track.center[0] > 60 for track in history[11]) and all(
        track.center[0] < 60 for track in history[16]
    )
    assert {track.id for track in history[4]} & {track.id for track in history[19]}


def test_a_verdict_without_a_picture_has_no_movers():
    assert Movers().update(Verdict(0.0, "blind")) == (None, [])


def test_after_a_gap_the_old_scene_is_forgotten_and_ids_go_on():
    movers, found = Movers(), []
    for start, ground in ((0, GROUND), (300, GROUND[::-1])):
        for step in range(15):
            _, tracks = movers.update(verdict(with_box(ground, (2 * step - 10, 20, 10, 16)), start + step))
        found += [track.id for track in tracks]
    assert found == [1, 2]
