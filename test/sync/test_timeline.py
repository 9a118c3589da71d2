"""Frames meet the right joint positions whatever the clocks do. The joint here reads the true time."""

import numpy as np
import pytest
from support import traffic
from support.traffic import STEADY, TROUBLES, merged, stream

from dense_armor_ros.sync.timeline import Timeline

LATENCY = 0.02
# Camera rate, joint rate, arrival jitter, joints drained once a frame, seconds of error allowed.
RIGS = {
    "fast": (30, 100, 0.004, False, 0.015),
    "fast, batched": (30, 100, 0.004, True, 0.02),
    "10 Hz": (10, 10, 0.0, False, 0.02),
    "slow joints, batched": (30, 15, 0.004, True, 0.05),
    "2 Hz": (2, 2, 0.004, False, 0.03),
}


def clean(fps=30, rate=100, jitter=0.002, seconds=12, seed=0):
    joints = stream("joints", rate, seconds, 0.001, jitter / 4, seed=seed + 1)
    return merged(joints, stream("camera", fps, seconds, LATENCY, jitter, seed=seed))


def feed(messages, timeline=None):
    """One record a frame."""
    timeline, rows = timeline or Timeline(), []
    for m in messages:
        if m.source != "camera":
            timeline.add_joints((m.source,), [m.t], [], m.stamp, m.arrival, m.source)
            continue
        frame = timeline.place_frame(m.stamp, m.arrival)
        now, before = timeline.positions(("joints",), frame.t - LATENCY - np.array([0, 0.1]))[:, 0]
        stale = bool(timeline.stale(("joints",), m.arrival, 0.7))
        rows.append((m.t, now - m.t, (now - before) / 0.1, stale, *frame))
    return np.rec.fromrecords(rows, names="truth,error,speed,stale,t,interval,restarted,lost")


@pytest.mark.parametrize("rig", RIGS)
@pytest.mark.parametrize("trouble", TROUBLES)
def test_frames_meet_the_joints_of_their_moment(trouble, rig):
    fps, rate, jitter, in_batches, allowed = RIGS[rig]
    messages = TROUBLES[trouble](clean(fps, rate, jitter))
    frames = feed(traffic.batched(messages) if in_batches else messages)
    settled = frames[(frames.truth > 1.5) & ~frames.restarted]
    assert np.abs(settled.error).max() < allowed
    # With no stamps, slow joints that wait in a queue have no exact time.
    rough = "zero" in trouble and rig == "slow joints, batched"
    assert np.abs(settled.speed - 1).max() < (0.6 if rough else 0.12)
    assert np.nanmax(np.abs(frames.interval[1:] - np.diff(frames.truth))) < 0.012
    assert (np.diff(frames.t) > 0).all()
    assert not frames.stale.any()
    assert frames.restarted.sum() <= (trouble in ("gap in all", "camera steps 3 h back"))


@pytest.mark.parametrize("seed", range(12))
def test_random_mixtures_of_troubles_keep_time_running_forward(seed):
    rng = np.random.default_rng(seed)
    messages = clean(rng.choice([5, 15, 30]), rng.choice([10, 50]), seed=seed)
    for name in rng.choice(list(TROUBLES), 3):
        messages = TROUBLES[name](messages)
    frames = feed(messages)
    assert (np.diff(frames.t) > 0).all()
    assert np.abs(frames.error[frames.truth > 10]).max() < 0.1


@pytest.mark.parametrize("seed", range(10))
def test_garbage_neither_raises_nor_turns_time_back(seed):
    rng = np.random.default_rng(seed)
    odd = [0.0, -1.0, np.nan, np.inf, 1e300, 1e-9, 3.0, 4e9]
    timeline, arrival, last = Timeline(), 0.0, -np.inf
    for _ in range(600):
        arrival += rng.choice([0, 0, 1e-6, 0.01, 0.01, 0.3, 4, -2])
        stamp = float(rng.choice([*odd, *[arrival + 50] * 8]))
        if rng.random() < 0.7:
            names = tuple(rng.choice(list("abc"), rng.integers(4)))
            positions, velocities = (rng.choice(odd, rng.choice([len(names), 0, 2])) for _ in range(2))
            timeline.add_joints(names, positions, velocities, stamp, arrival)
            continue
        frame = timeline.place_frame(stamp, arrival)
        assert frame.t > last
        assert frame.lost >= 0
        assert np.isfinite(timeline.positions(timeline.names, frame.t - np.arange(3.0))).all()
        last = frame.t


def test_zero_stamps_are_mentioned_once():
    timeline = Timeline()
    feed(traffic.zeroed(clean(), "all"), timeline)
    assert sorted(timeline.take_notes()) == [
        "image stamps are zero or stand still: using arrival times",
        "stamps on joints are zero or stand still: using arrival times",
    ]
    assert timeline.take_notes() == []


def test_sim_time_that_starts_at_zero_is_not_mentioned():
    timeline = Timeline()
    feed(TROUBLES["sim time from zero"](clean()), timeline)
    assert timeline.take_notes() == []


@pytest.mark.parametrize("first", ["joints", "camera"])
@pytest.mark.parametrize("zero", ["none", "joints", "camera"])
def test_a_loop_restarts_and_forgets_the_joints_past(first, zero):
    messages = traffic.without(clean(rate=20, seconds=6), "joints", 0, 0.09 if first == "camera" else 0)
    frames = feed(traffic.looped(traffic.zeroed(messages, zero), 3))
    assert 2 <= frames.restarted.sum() <= 8
    if (first, zero) in (("camera", "camera"), ("camera", "joints")):
        frames = frames[frames.truth > 0.25]  # the stream that could tell has not spoken yet
    later = frames[~frames.restarted][4:]
    assert (frames.truth[frames.restarted] < 0.2).all()
    assert np.abs(later.error).max() < 0.1
    assert np.abs(later.speed).max() < 1.3


def test_a_seek_restarts():
    messages = clean(seconds=12)
    again = [m for m in traffic.paused(messages, 0, 8) if m.t >= 4]
    frames = feed(messages + again)
    assert frames.truth[frames.restarted].tolist() == [4.0]


def test_one_wild_stamp_keeps_the_history():
    frames = feed(traffic.stepped(clean(), "camera", -5, at=8, until=8.02))
    assert not frames.restarted.any()
    assert np.abs(frames.error[30:]).max() < 0.01


def test_lost_frames_are_counted():
    messages = clean()
    kept = [m for m in messages if m.source != "camera" or round(m.t * 30) not in (50, 100, 101, 102, 200)]
    assert feed(messages).lost.sum() == 0
    assert feed(kept).lost.sum() == 5


def test_frames_that_come_late_for_a_while_keep_their_place():
    frames = [
        traffic.Message(m.source, m.t, m.stamp, max(m.arrival, STEADY + 7) if m.t > 5 else m.arrival)
        for m in stream("camera", 30, 12, LATENCY)
    ]
    assert np.abs(feed(merged(stream("joints", 100, 12), frames)).error[30:]).max() < 0.02


@pytest.mark.parametrize(
    "stamp",
    [lambda m: traffic.EPOCH + np.floor(m.t * 10 + 1e-6) / 10, lambda m: 5.0],
    ids=["a sim clock of 10 Hz", "a clock that stands still"],
)
def test_many_messages_with_one_stamp_are_spread_out(stamp):
    frames = feed(traffic.restamped(clean(), "all", stamp))[60:]
    assert np.abs(frames.error).max() < 0.02
    assert frames.speed == pytest.approx(1, abs=0.1)
    assert frames.interval == pytest.approx(1 / 30, abs=0.01)


def test_a_lost_joint_message_does_not_look_like_a_stop():
    frames = feed(traffic.without(clean(rate=10), "joints", 4.95, 5.05))[30:]
    assert frames.speed == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("after", [0.001, 0.02, 0.04, 0.06])
@pytest.mark.parametrize("stamp", [lambda m: 0.0, lambda m: m.stamp], ids=["unstamped", "a copy"])
def test_an_extra_frame_leaves_the_others_in_place(after, stamp):
    messages = clean(fps=15, jitter=0)
    extras = [m for m in messages if m.source == "camera"][30::20]
    extras = [traffic.Message("camera", -1, stamp(m), m.arrival + after) for m in extras]
    frames = feed(merged(messages, extras))
    assert np.abs(frames.error[frames.truth > 1]).max() < 0.005
    assert (np.diff(frames.t) > 0).all()


def test_a_change_of_playback_rate_is_followed():
    messages = [
        traffic.Message(m.source, m.t, m.stamp, min(m.arrival, STEADY + 5 + (m.arrival - STEADY - 5) / 4))
        for m in clean()
    ]
    frames = feed(messages)
    assert np.abs(frames.error[30:]).max() < 0.02
    assert not frames.restarted.any()


def test_stopped_joints_go_stale_and_recover():
    frames = feed(traffic.without(clean(), "joints", 4, 8))
    assert frames.truth[frames.stale][[0, -1]] == pytest.approx([4.7, 7.97], abs=0.05)
    assert np.abs(frames.error[frames.truth > 8.1]).max() < 0.01


def test_joints_that_stop_with_the_camera_and_stay_away_go_stale():
    frames = feed(traffic.without(traffic.without(clean(), "joints", 4), "camera", 4, 8))
    assert frames.stale[frames.truth > 8.8].all()


@pytest.mark.parametrize("rate", [1, 2])
def test_slow_streams_are_not_taken_for_stopped(rate):
    timeline = Timeline()
    for m in clean(rate, rate):
        assert not timeline.images_stopped(m.arrival, 0.7)
        assert m.t == 0 or not timeline.stale(("joints",), m.arrival, 0.7)
        feed([m], timeline) if m.source == "camera" else timeline.add_joints(
            ("joints",), [0], [], m.stamp, m.arrival
        )
    assert timeline.images_stopped(m.arrival + 3 / rate, 0.7)


def test_a_stopped_camera_is_noticed_after_the_timeout():
    timeline, messages = Timeline(), stream("camera", 30, 2)
    feed(messages, timeline)
    assert [timeline.images_stopped(messages[-1].arrival + s, 0.7) for s in (0.6, 0.8)] == [False, True]


def test_without_joints_frames_keep_their_stamps():
    timeline, messages = Timeline(), stream("camera", 10, 3, jitter=0.01)
    frames = feed(messages, timeline)
    assert frames.t.tolist() == [m.stamp for m in messages]
    assert timeline.names == ()
    assert np.isnan(frames.error).all()
    assert frames.stale.all()
