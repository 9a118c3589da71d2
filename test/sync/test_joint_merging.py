"""Joints as drivers really publish them."""

import math
import tracemalloc

import numpy as np
import pytest
from support.traffic import batched, merged, stepped, stream

from dense_armor_ros.errors import InputError
from dense_armor_ros.sync.joint_history import JointHistory
from dense_armor_ros.sync.joint_set import MAX_JOINTS
from dense_armor_ros.sync.timeline import ODOMETRY_JOINTS, Timeline

NAN = math.nan


def run(names, *publishers, seconds=6.0, change=lambda messages: messages):
    """Each publisher is (topic, rate, t -> (names, positions, velocities)). Frames come at 20 Hz."""
    timeline, rows = Timeline(), []
    streams = [stream(str(i), p[1], seconds, start=0.003 * i) for i, p in enumerate(publishers)]
    for m in change(merged(*streams, stream("camera", 20, seconds, start=0.01))):
        if m.source == "camera":
            frame = timeline.place_frame(m.stamp, m.arrival)
            now, before = timeline.positions(names, frame.t - np.array([0, 0.05]))
            rows.append((m.t, now, (now - before) / 0.05, timeline.conflicts))
        else:
            topic, _, say = publishers[int(m.source)]
            if message := say(m.t):
                timeline.add_joints(*message, m.stamp, m.arrival, topic)
    times, positions, speeds, conflicts = zip(*rows[20:], strict=True)
    return timeline, np.array(times), np.array(positions), np.array(speeds), conflicts


def one(position, rate=50, topic="joints"):
    return topic, rate, lambda t: (("a",), [position(t)], [])


@pytest.mark.parametrize("gripper_topic", ["joints", "gripper"])
@pytest.mark.parametrize("delivery", [list, batched])
def test_arm_and_gripper_with_their_own_clocks_are_merged(gripper_topic, delivery):
    def arm(t):
        message = [("a", math.sin(t)), ("b", -t)][:: 1 if round(t * 1000) % 3 else -1]
        return (*zip(*message, strict=True), [])

    timeline, t, positions, _, conflicts = run(
        ("finger", "b", "a"),
        ("joints", 1000, arm),
        (gripper_topic, 15, lambda t: (("finger",), [t / 10], [])),
        change=lambda messages: delivery(stepped(messages, "1", 7200)),
    )
    assert timeline.names == ("a", "b", "finger")
    assert positions == pytest.approx(np.c_[t / 10, -t, np.sin(t)], abs=0.006)
    assert not any(conflicts)


def test_each_joint_has_its_own_age():
    timeline, *_ = run(
        ("a",),
        ("joints", 50, lambda t: (("a", "b"), [t, t if t < 3 else NAN], [])),
        ("joints", 15, lambda t: t < 3 and (("finger",), [0], [])),
    )
    assert timeline.stale(("a", "b", "finger", "other"), 5006, 0.7) == ("b", "finger", "other")


@pytest.mark.parametrize("velocity", [[], [NAN], [99.0], [1.0, 2.0]])
def test_speed_comes_from_positions_whatever_the_velocity_says(velocity):
    speeds = run(("a",), ("joints", 50, lambda t: (("a",), [0.5 * t], velocity)))[3]
    assert speeds == pytest.approx(0.5, abs=1e-3)


@pytest.mark.parametrize("position", [[], [NAN], [math.inf], [1.0, 2.0]])
def test_velocity_is_integrated_where_there_is_no_position(position):
    _, t, positions, *_ = run(("a",), ("joints", 20, lambda t: (("a",), position, [math.cos(t)])))
    assert positions[:, 0] == pytest.approx(np.sin(t), abs=0.005)


def test_a_stray_nan_leaves_no_dent():
    speeds = run(("a",), one(lambda t: NAN if round(t * 50) % 31 == 30 else t))[3]
    assert speeds == pytest.approx(1, abs=1e-3)


def test_a_joint_without_any_value_is_not_listed_and_starts_without_a_jump():
    def late(t):
        return ("a", "b", "c"), [t, 2.0 if t > 3 else NAN, NAN], []

    timeline, t, _, speeds, _ = run(("a", "b", "c"), ("joints", 50, late))
    assert timeline.names == ("a", "b")
    assert speeds[t > 3.03, 1] == pytest.approx(0)
    assert np.isnan(speeds[:, 2]).all()


def test_odometry_becomes_the_integrals_of_the_twist():
    timeline = Timeline()
    for t in np.linspace(1, 3, 41):
        timeline.add_odometry(0.5, 0.0, t, t, t)
    now = timeline.place_frame(3.0, 3.0).t
    assert timeline.positions(ODOMETRY_JOINTS, np.array([now]))[0] == pytest.approx([1, 0, 4])


@pytest.mark.parametrize("rate", [10, 100])
@pytest.mark.parametrize(
    ("speed", "shown"),
    [
        pytest.param(3, lambda q: (q + math.pi) % math.tau - math.pi, id="wraps at pi"),
        pytest.param(-12, lambda q: q % math.tau, id="wraps at 2 pi, fast"),
        pytest.param(200, lambda q: (q + 180) % 360 - 180, id="wraps at 180 degrees"),
        pytest.param(20000, lambda q: (q + 32768) % 65536 - 32768, id="16-bit counter"),
        pytest.param(5, lambda q: q + 900 if q < 15 else q - 15, id="counter resets"),
    ],
)
def test_wraps_and_resets_give_no_huge_speed(speed, shown, rate):
    _, t, positions, speeds, conflicts = run(("a",), one(lambda t: shown(speed * t), rate))
    assert speeds == pytest.approx(speed, rel=0.01)
    assert np.median(np.abs(positions[:, 0] - shown_at(shown, speed * t))) < 0.01
    assert not any(conflicts)


def shown_at(shown, values):
    return np.array([shown(value) for value in values])


@pytest.mark.parametrize(
    "position",
    [
        pytest.param(lambda t: 90 * math.sin(2 * t), id="degrees through zero"),
        pytest.param(lambda t: 3000 * math.sin(t), id="ticks"),
        pytest.param(lambda t: 20 * max(t - 3, 0), id="wheel starts at once"),
        pytest.param(lambda t: 0.6 * math.sin(12 * t), id="fast shaking"),
    ],
)
@pytest.mark.parametrize("rate", [20, 100])
def test_fast_real_motion_is_kept(position, rate):
    _, t, _, speeds, conflicts = run(("a",), one(position, rate))
    truth = (shown_at(position, t) - shown_at(position, t - 0.05)) / 0.05
    assert np.abs(speeds[:, 0] - truth).max() < 0.25 * np.abs(truth).max()
    assert not any(conflicts)


@pytest.mark.parametrize(
    "position",
    [
        pytest.param(lambda t: 2048 + round(t * 50) % 2, id="ticks flicker"),
        pytest.param(lambda t: 3.141 * (-1) ** round(t * 50), id="rests on its wrap"),
        pytest.param(lambda t: int(2 * t) % 2, id="gripper snaps"),
    ],
)
def test_one_publishers_flicker_is_no_conflict(position):
    assert not any(run(("a",), one(position))[4])


@pytest.mark.parametrize(("rate", "rival_rate"), [(30, 30), (100, 10), (1000, 33), (50, 2)])
@pytest.mark.parametrize("rival_topic", ["joints", "other"])
@pytest.mark.parametrize("rival_clock", [0, 7200])
def test_contradicting_publishers_are_reported_without_huge_speeds(
    rate, rival_rate, rival_topic, rival_clock
):
    timeline, t, _, speeds, conflicts = run(
        ("a",),
        one(lambda t: 1.5 + 0.3 * math.sin(t), rate),
        ("x", rival_rate, lambda t: None),
        (rival_topic, rival_rate, lambda t: t < 5 and (("a",), [0.0], [])),
        seconds=9,
        change=lambda messages: stepped(messages, "2", rival_clock),
    )
    assert {c for c, at in zip(conflicts, t, strict=True) if 2 < at < 5} == {("a",)}
    assert conflicts[-1] == ()
    assert np.abs(speeds).max() < 1
    assert [note for note in timeline.take_notes() if "contradict each other on a:" in note]


def test_a_slower_delayed_copy_is_no_conflict_and_is_not_read():
    _, t, positions, _, conflicts = run(
        ("a",), one(lambda t: math.sin(3 * (t - 0.06)), 30, "copy"), one(lambda t: math.sin(3 * t), 200)
    )
    assert positions[:, 0] == pytest.approx(np.sin(3 * t), abs=0.005)
    assert not any(conflicts)


def test_a_publisher_that_comes_back_with_more_joints_takes_over():
    def say(t):
        return (("a",), [t], []) if t < 3 else (("b", "a"), [0, t], [])

    _, t, positions, *_ = run(("a",), ("joints", 50, say))
    assert positions[t > 3.2, 0] == pytest.approx(t[t > 3.2], abs=0.005)


def test_too_many_joints_are_refused_and_the_rest_stay():
    timeline = Timeline()
    names = tuple(map(str, range(MAX_JOINTS)))
    timeline.add_joints(names, [0.0] * MAX_JOINTS, [], 1.0, 1.0)
    with pytest.raises(InputError, match=f"more than {MAX_JOINTS} joints"):
        timeline.add_joints(("one more",), [0.0], [], 1.0, 1.0)
    assert len(timeline.names) == MAX_JOINTS


def test_memory_stays_flat_with_ever_new_orders_and_subsets():
    timeline, rng, names = Timeline(), np.random.default_rng(0), [f"j{i}" for i in range(12)]
    used = []
    tracemalloc.start()
    for step in range(1500):
        some = tuple(names[i] for i in rng.permutation(12)[:6])
        timeline.add_joints(some, [0.0] * 6, [], 1 + step / 100, step / 100)
        used.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert max(used[750:]) < 1.05 * max(used[:750])


@pytest.mark.parametrize("seed", range(5))
def test_history_agrees_with_numpy_over_the_last_five_seconds(seed):
    rng, history = np.random.default_rng(seed), JointHistory(2)
    times = np.cumsum(rng.uniform(0.0046, 0.006, rng.integers(1500, 6000)))
    values = rng.normal(size=(len(times), 2))
    for t, row in zip(times, values, strict=True):
        history.add(t, row)
    asked = times[-1] - rng.uniform(0, 5, 50)
    assert history.at(asked) == pytest.approx(np.transpose([np.interp(asked, times, v) for v in values.T]))


def test_velocities_are_integrated_where_the_positions_are_only_zeros():
    timeline = Timeline()
    for step in range(1, 101):
        timeline.add_joints(("left", "right"), [0.0, 0.0], [2.0 * (step < 90), 0.0], step / 50, step / 50)
    t = timeline.place_frame(2.0, 2.0).t
    positions = timeline.positions(("left", "right"), t - np.array([1.5, 0.5, 0.1, 0.0]))
    assert np.diff(positions, axis=0) == pytest.approx(np.array([[2, 0], [0.58, 0], [0, 0]]), abs=0.01)
