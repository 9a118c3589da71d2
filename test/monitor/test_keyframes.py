import numpy as np
import pytest

from dense_armor_ros.monitor.inputs.preprocessor import FramePreprocessor
from dense_armor_ros.monitor.inputs.sample import Sample, to_columns
from dense_armor_ros.monitor.training import keyframes
from dense_armor_ros.monitor.training.keyframes import KeyframeBuffer
from dense_armor_ros.sync.joint_window import AGES

USUAL, RARE = (
    FramePreprocessor().measure(np.kron(blocks, np.ones((20, 20, 1))).astype(np.uint8), np.nan, False)
    for blocks in np.random.default_rng(0).integers(0, 256, (2, 6, 8, 3))
)


def sample(t, pose=(), measurements=USUAL, segment=0):
    return Sample(
        t, segment, measurements, np.array(pose, float), np.zeros((len(AGES), len(pose)), np.float32)
    )


@pytest.fixture
def small(monkeypatch):
    monkeypatch.setattr(keyframes, "CAPACITY", 200)
    return KeyframeBuffer()


@pytest.mark.parametrize("rare_at", [0, 31, 150])
def test_it_stays_bounded_and_in_order_and_keeps_a_rare_scene(small, rare_at):
    for t in np.arange(0, 240, 0.1):
        small.add(sample(t, measurements=RARE if rare_at <= t < rare_at + 3 else USUAL), ())
    kept = small.samples(())
    assert 180 <= len(kept) <= 230
    assert (np.diff([each.t for each in kept]) > 0).all()
    assert sum(each.measurements is RARE for each in kept) >= 10


def test_marked_frames_stay_whole_however_usual_they_look(small):
    for t in np.arange(0, 120, 0.1):
        small.add(sample(t, segment=int(t // 4))._replace(marked=8 <= t < 12), ())
    assert sum(each.marked for each in small.samples(())) == 40


def test_many_joints_leave_room_for_the_rest_of_a_50_mb_model():
    store, names = KeyframeBuffer(), tuple(map(str, range(200)))
    for t in np.arange(0, 60, 0.06):
        store.add(sample(t, np.zeros(200)), names)
    assert 35e6 < sum(column.nbytes for column in to_columns(store.samples(names)).values()) < 43e6


def test_joints_that_come_and_go_cost_a_bounded_search(small, monkeypatch):
    searches, make_room = [], small._make_room
    monkeypatch.setattr(small, "_make_room", lambda: searches.append(make_room()))
    monkeypatch.setattr(keyframes, "_MOST_PAIRS", 1000)
    for step in range(220):
        names = ("arm", "gripper")[: 1 + step % 2]
        small.add(sample(step / 10, np.zeros(len(names))), names)
    assert len(searches) <= 20
    assert 200 <= len(small.samples(())) <= 202


def test_the_joints_asked_for_are_given_by_name():
    store = KeyframeBuffer()
    for step in range(100):
        names = ("b",) if step < 10 else ("c", "b", "a") if step < 30 else ("b", "a")
        store.add(sample(step / 10, [ord(name) for name in names]), names)
    kept = store.samples(("a", "b"))
    assert [each.pose.tolist() for each in kept] == [[ord("a"), ord("b")]] * 90


def test_a_fast_camera_fills_it_no_faster():
    store = KeyframeBuffer()
    for t in np.arange(0, 6, 0.01):
        store.add(sample(t), ())
    assert len(store.samples(())) == 100
