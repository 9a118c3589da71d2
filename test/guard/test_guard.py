"""The guard's levels, zones and latch, on the reports that a monitor really writes."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dense_armor_ros.errors import InputError
from dense_armor_ros.guard.guard import Guard
from dense_armor_ros.guard.policy import Level
from dense_armor_ros.guard.report import MonitorReport
from dense_armor_ros.guard.settings import ActionSettings, GuardSettings
from dense_armor_ros.messages.outputs import outlines
from dense_armor_ros.monitor.verdict import BLIND_CAUSES, CAUSES

GO, SLOW, STOP = Level
WALKWAY, TABLE = "walkway: 0,0 0.4,0 0.4,1 0,1", "table: 0.3,0.5 0.8,0.5 0.8,1 0.3,1"
ZONES = {"slow_zones": [WALKWAY], "stop_zones": [TABLE]}
# Cells of a 40x30 mask: left, top, right, bottom.
IN_WALKWAY, AT_TABLE, IN_BOTH, ELSEWHERE = (0, 2, 8, 30), (20, 20, 24, 24), (13, 20, 15, 24), (30, 2, 34, 6)
ALARMS = [cause for cause in CAUSES if cause not in BLIND_CAUSES]
seeded = settings(max_examples=150, derandomize=True, deadline=None)


def report(state, *causes, boxes=(), score=None):
    mask = np.zeros((30, 40), np.uint8)
    for left, top, right, bottom in boxes:
        mask[top:bottom, left:right] = 255
    score = {"watching": 0.5, "alarm": 2.0}.get(state, math.nan) if score is None else score
    values = {"state": state, "causes": ",".join(causes), "score": str(score), "regions": outlines(mask)}
    return MonitorReport.of(values)


def after(*reports, **parameters):
    guard = Guard(GuardSettings(**parameters))
    for each in reports:
        guard.update("dense_armor", each, 0.0)
    return guard


def test_it_says_stop_until_every_monitor_watches_and_when_one_falls_silent():
    guard = Guard(GuardSettings(monitors=["top", "wrist"]))
    guard.update("top", report("watching"), 0.0)
    assert guard.status(0.0) == (STOP, "wrist has not reported yet", 0.0, False)
    for state, *causes in [("blind", "no_images"), ("learning",), ("a state of a later release",)]:
        guard.update("wrist", report(state, *causes), 0.1)
        assert guard.status(0.1).level == STOP
    guard.update("wrist", report("watching"), 0.5)
    assert guard.status(0.5) == (GO, "", 1.0, False)
    assert guard.status(0.9) == (STOP, "top is silent", 0.0, False)
    guard.update("top", report("watching"), 1.0)
    assert guard.status(1.0).level == GO


def test_frames_that_cannot_be_judged_count_as_silence():
    unjudged = report("watching", score=math.nan)
    assert after(unjudged).status(0.0).level == STOP
    guard = after(report("watching"))
    guard.update("dense_armor", unjudged, 0.5)
    assert guard.status(0.5).level == GO
    guard.update("dense_armor", unjudged, 0.9)
    assert guard.status(0.9)[:2] == (STOP, "dense_armor cannot judge its frames")


@pytest.mark.parametrize("cause", [*ALARMS, "a_later_cause", ""])
def test_by_default_every_alarm_stops_until_a_reset(cause):
    guard = after(report("alarm", cause), report("watching"))
    assert guard.status(0.0).level == STOP
    guard.reset(0.0)
    assert guard.status(0.0).level == GO


@pytest.mark.parametrize(
    ("last", "now"),
    [
        (report("alarm", "intrusion", boxes=[IN_WALKWAY]), 0),
        (report("blind", "no_joints"), 0),
        (report("learning"), 0),
        (report("watching"), 5),
    ],
    ids=["a slowing alarm", "blind", "learning", "silent"],
)
def test_a_reset_is_refused_unless_all_is_calm(last, now):
    guard = after(report("alarm", "joint_mismatch"), last, **ZONES)
    with pytest.raises(InputError, match="dense_armor"):
        guard.reset(now)
    guard.update("dense_armor", report("watching"), now)
    assert guard.status(now) == (STOP, "dense_armor: joint_mismatch; waiting for a reset", 0.0, True)


@pytest.mark.parametrize(
    ("boxes", "level", "place"),
    [
        ([IN_WALKWAY], SLOW, "in walkway"),
        ([AT_TABLE], STOP, "in table"),
        ([IN_BOTH], STOP, "in table"),
        ([IN_WALKWAY, AT_TABLE], STOP, "in table"),
        ([IN_WALKWAY, ELSEWHERE], STOP, "outside the zones"),
        ([], STOP, "at an unknown place"),
    ],
)
def test_the_strictest_place_decides(boxes, level, place):
    status = after(report("alarm", "intrusion", boxes=boxes), **ZONES).status(0.0)
    assert (status.level, status.reason) == (level, f"dense_armor: intrusion {place}")


def test_an_unknown_place_counts_as_the_strictest_zone_also_where_intrusions_are_let_go():
    lax = {"go_causes": ["intrusion", "camera_moved"], **ZONES}
    assert after(report("alarm", "intrusion", boxes=[ELSEWHERE]), **lax).status(0.0).level == GO
    assert after(report("alarm", "intrusion"), **lax).status(0.0).level == STOP
    moved = report("alarm", "camera_moved", "intrusion", boxes=[ELSEWHERE])
    assert after(moved, **lax).status(0.0).level == STOP


def test_a_jam_stops_although_someone_in_the_walkway_names_the_alarm():
    guard = after(report("alarm", "intrusion", "joint_mismatch", boxes=[IN_WALKWAY]), **ZONES)
    assert guard.status(0.0)[:2] == (STOP, "dense_armor: joint_mismatch")


def test_blindness_stops_without_a_latch_unless_an_alarm_stands_behind_it():
    walking = report("alarm", "intrusion", boxes=[IN_WALKWAY])
    for blind in (
        report("blind", "no_joints", "intrusion"),
        walking._replace(causes=("intrusion", "no_joints")),
    ):
        assert after(walking, blind, **ZONES).status(0.0) == (
            STOP,
            "dense_armor is blind (no_joints)",
            0.0,
            False,
        )
    assert after(report("blind", "no_joints", "intrusion")).status(0.0).latched


def test_who_leaves_the_walkway_leaves_no_stop_behind():
    fading = report("alarm", "intrusion", score=0.4)
    guard = after(report("alarm", "intrusion", boxes=[IN_WALKWAY]), fading, slow_scale=0.25, **ZONES)
    assert guard.status(0.0).speed_scale == 0.25
    guard.update("dense_armor", report("watching"), 0.0)
    assert guard.status(0.0).level == GO
    guard.update("dense_armor", fading, 0.0)  # the old place says nothing of a new alarm
    assert guard.status(0.0).level == STOP


def test_a_zone_holds_in_its_own_monitors_picture_only():
    guard = Guard(GuardSettings(monitors=["/cell/top", "wrist"], slow_zones=[f"/cell/top/{WALKWAY}"]))
    someone = report("alarm", "intrusion", boxes=[IN_WALKWAY])
    guard.update("wrist", report("watching"), 0.0)
    guard.update("/cell/top", someone, 0.0)
    assert guard.status(0.0).level == SLOW
    guard.update("wrist", someone, 0.0)
    assert guard.status(0.0).level == STOP


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"monitors": [""]}, "at least one"),
        ({"slow_causes": ["intruder"]}, "is no cause; choose from intrusion"),
        *(({"go_causes": [cause]}, "always stops") for cause in BLIND_CAUSES),
        ({"slow_zones": ["0,0 1,0 1,1"]}, "like 'table: "),
        ({"stop_zones": ["table: 0,0 640,0 640,480"]}, "stop_zones.*outside 0..1"),
        ({"stop_zones": ["dot: 0,0 0.001,0 0.001,0.001"]}, "too small"),
        ({"stop_zones": [f"tpo/{TABLE}"]}, "'dense_armor/table'"),
        ({"monitors": ["top", "wrist"], "stop_zones": [TABLE]}, "'top/table' or 'wrist/table'"),
    ],
)
def test_a_bad_parameter_is_named(parameters, words):
    with pytest.raises(InputError, match=words):
        Guard(GuardSettings(**parameters))


def test_half_a_velocity_route_is_refused():
    with pytest.raises(InputError, match="go together"):
        ActionSettings(cmd_vel_in="cmd_vel_nav")


@seeded
@given(st.integers(0, 39), st.integers(0, 29), st.integers(1, 20), st.integers(1, 20))
def test_zones_agree_with_the_arithmetic_of_rectangles(left, top, width, height):
    right, bottom = min(left + width, 40), min(top + height, 30)
    level = after(report("alarm", "intrusion", boxes=[(left, top, right, bottom)]), **ZONES).status(0.0).level
    if right > 16 or (right > 12 and bottom > 15):
        assert level == STOP
    elif right < 16 and (right < 12 or bottom < 15):  # what touches a border may count as across it
        assert level == SLOW


@seeded
@given(st.text("0123456789.,; -einfa", max_size=30), st.text(max_size=5))
def test_no_text_in_a_report_lets_an_intrusion_go(regions, score):
    values = {"state": "alarm", "cause": "intrusion", "regions": regions, "score": score}
    assert after(MonitorReport.of(values), **ZONES).status(0.0).level != GO


@seeded
@given(st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from(["watching", "alarm", "blind", "reset"]))))
def test_it_goes_exactly_when_all_watch_and_every_alarm_was_reset(steps):
    guard, states, owed = Guard(GuardSettings(monitors=["a", "b"])), {"a": "", "b": ""}, False
    for monitor, step in steps:
        if step != "reset":
            guard.update(monitor, report(step), 0.0)
            states[monitor], owed = step, owed or step == "alarm"
        elif set(states.values()) == {"watching"}:
            guard.reset(0.0)
            owed = False
        else:
            with pytest.raises(InputError):
                guard.reset(0.0)
        assert (guard.status(0.0).level == GO) == (set(states.values()) == {"watching"} and not owed)
