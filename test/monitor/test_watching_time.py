"""Bad clocks and odd joint messages raise no alarm, and hide no fault. Stopped inputs are never calm."""

import math
from dataclasses import replace

import numpy as np
import pytest
from support import traffic
from support.scenes import cell, held, intruder
from support.stories import LATENCY, Story, deliver, traffic_for, watch
from support.traffic import EPOCH, STEADY, TROUBLES

JAM = 9.7  # the start of a swing, after every trouble has begun


@pytest.mark.parametrize("trouble", TROUBLES)
def test_troubled_time_raises_nothing_and_a_jam_is_still_caught(monitor, trouble):
    story = watch(monitor, cell().timed(image=held(JAM)), 11.5, TROUBLES[trouble])
    story.catches("joint_mismatch", JAM)


@pytest.mark.parametrize(
    ("fps", "joint_rate", "delivery"),
    [(30, 200, traffic.batched), (15, 15, traffic.batched), (10, 10, list), (5, 50, list)],
)
def test_other_rates_than_in_learning_work_alike(monitor, fps, joint_rate, delivery):
    story = watch(monitor, cell().timed(image=held(JAM)), 11.5, delivery, fps=fps, joint_rate=joint_rate)
    story.catches("joint_mismatch", JAM)


@pytest.mark.parametrize(("fps", "joint_rate"), [(1, 50)])
def test_slow_inputs_raise_nothing_and_an_intruder_is_still_caught(monitor, fps, joint_rate):
    story = watch(monitor, cell().seen(intruder(), 12), 15, fps=fps, joint_rate=joint_rate)
    story.catches("intrusion", 12)


@pytest.mark.parametrize("delay", [0.15, 0.4])
def test_a_camera_slower_to_deliver_than_in_learning_raises_nothing(monitor, delay):
    story = watch(monitor, cell().timed(image=lambda t: min(t - delay, JAM + 8)), 20)
    story.catches("joint_mismatch", JAM + 8 + delay)
    assert story.between(17)[0].lag == pytest.approx(delay + LATENCY, abs=0.05)


@pytest.mark.parametrize("zero", ["none", "camera"])
def test_a_looped_bag_raises_nothing(monitor, zero):
    watch(monitor, cell(), 2.4, lambda m: traffic.looped(traffic.zeroed(m, zero), 4)).is_quiet()


def test_a_fault_in_a_looped_bag_is_caught_on_every_lap(monitor):
    frames = watch(monitor, cell().seen(intruder(), 2), 3, lambda m: traffic.looped(m, 3)).frames
    for lap in range(3):
        story = Story(frames[30 * lap : 30 * lap + 30])
        story.is_quiet(1, 2)
        story.holds("intrusion", 2.4)


def test_zero_stamps_are_mentioned_once_and_verdicts_carry_arrival_times(monitor):
    story = watch(monitor, cell(), 3, TROUBLES["zero camera stamps"])
    assert len([note for note in story.notes if "zero" in note]) == 1
    assert story.between(2)[0].stamp == pytest.approx(STEADY + 2 + LATENCY)


def test_lost_frames_are_counted(monitor):
    story = watch(monitor, cell(), 4, lambda m: traffic.without(m, "camera", 1.95, 2.35))
    story.is_quiet()
    assert [story.between(t)[0].dropped for t in (1.5, 3)] == [0, 4]


def test_a_stopped_camera_is_blind_within_a_second_and_recovers(monitor):
    watch(monitor, cell(), 2)
    assert monitor.silence(STEADY + 2.2) is None
    blind = monitor.silence(STEADY + 2.9)
    assert (blind.state, blind.cause, blind.alarm) == ("blind", "no_images", True)
    assert math.isnan(blind.score)
    story = watch(monitor, cell().seen(intruder(), 8), 4, start=5.8)
    story.catches("intrusion", 8)
    assert monitor.silence(STEADY + 9.9) is None


def test_a_camera_that_never_starts_is_blind(monitor):
    verdicts = [monitor.silence(STEADY + step / 2) for step in range(12)]
    assert verdicts[-1].cause == "no_images"


def test_frames_that_cannot_be_read_are_never_calm(monitor):
    story = watch(monitor, cell().seen(lambda image, since: None, 2, 5), 7)
    assert all(math.isnan(verdict.score) for verdict in story.between(2, 5))
    story.catches("no_images", 2, 5)


@pytest.mark.parametrize(
    "bad", [np.empty((0, 0), np.uint8), np.zeros(5), np.full((120, 160), np.nan, np.float32)]
)
def test_one_bad_frame_is_skipped_and_counted(monitor, bad):
    story = watch(monitor, cell().seen(lambda image, since: bad, 1.95, 2.05), 3)
    story.is_quiet()
    assert math.isnan(story.between(1.95)[0].score)
    assert story.between(2.5)[0].dropped == 1


def test_stopped_joints_are_blind_within_a_second_and_recover(monitor):
    story = watch(monitor, cell(), 8, lambda m: traffic.without(m, "joints", 1.8, 5.9))
    story.catches("no_joints", 1.8, 5.9)
    assert {verdict.cause for verdict in story.between()} == {"", "no_joints"}, story
    assert all(v.state == "blind" and math.isnan(v.score) for v in story.between(2.8, 5.9))


def test_joints_that_never_come_are_blind_and_named(monitor):
    story = watch(monitor, replace(cell(), joints=None), 5)
    story.holds("no_joints", 3)
    assert any("fr3_joint1" in note for note in story.notes)


def publish(monitor, scene, seconds, joints):
    """Watch, with `joints(t, stamp, arrival)` called at 100 Hz in place of the scene's own messages."""
    frames = []
    for m in traffic_for(seconds, joint_rate=100):
        if m.source == "camera":
            frames.append((m.t, deliver(monitor, scene, m)))
        else:
            joints(m.t, m.stamp, m.arrival)
    return Story(frames)


def test_arm_and_gripper_publishers_are_merged_in_any_order(monitor):
    scene, rng = cell().timed(image=held(JAM)), np.random.default_rng(0)

    def joints(t, stamp, arrival):
        order, q = rng.permutation(7), scene.joints(t)
        names = tuple(scene.names[i] for i in order)
        monitor.add_joints(names, q[order], [math.nan] * 7, stamp, arrival, "arm")
        if round(t * 100) % 7 == 0:
            monitor.add_joints(scene.names[7:], q[7:], (), stamp - EPOCH + 50, arrival, "gripper")
            monitor.add_joints(("conveyor",), [t], (), stamp, arrival, "gripper")

    publish(monitor, scene, 11.5, joints).catches("joint_mismatch", JAM)


def test_contradicting_publishers_are_reported_as_such(monitor):
    scene = cell()

    def joints(t, stamp, arrival):
        rival = 2 <= t < 5 and round(t * 100) % 10 == 0
        monitor.add_joints(scene.names, [0.0] * 9 if rival else scene.joints(t), (), stamp, arrival)

    story = publish(monitor, scene, 10, joints)
    assert len([note for note in story.notes if "contradict" in note]) == 1
    assert {verdict.cause for verdict in story.between()} == {"", "no_joints"}, story
    story.is_quiet(9)


@pytest.mark.parametrize("fps", [2, 10])
def test_joints_too_slow_to_judge_are_blind_and_an_intruder_is_still_caught(monitor, fps):
    story = watch(monitor, cell().seen(intruder(), 8), 10, fps=fps, joint_rate=1)
    story.holds("check_unavailable", 3.5, 8)
    assert any("joints" in reason for reason in story.between(5)[0].unavailable.values())
    story.holds("intrusion", 9)
