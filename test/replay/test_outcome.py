"""An event as the console and the events CSV tell it."""

import csv
import math

import pytest

from dense_armor_ros.events.log import COLUMNS, event_row
from dense_armor_ros.monitor.events import EventFinder
from dense_armor_ros.monitor.verdict import Verdict
from dense_armor_ros.render.report.event_list import EventList
from dense_armor_ros.replay.outcome import Outcome, ReplayEvent
from dense_armor_ros.replay.summary import write_summary


@pytest.mark.parametrize(
    ("state", "frames", "words", "cells"),
    [
        ("alarm", [("intrusion", 2.5)], "intrusion, peak score 2.5", ("intrusion", "2.50")),
        (
            "alarm",
            [("intrusion", 2.0), ("intrusion", 3.5), ("camera_covered", 9.0)],
            "intrusion, then camera_covered, peak score 3.5, then 9.0",
            ("intrusion", "3.50"),
        ),
        ("blind", [("no_images", math.nan)], "no_images", ("no_images", "")),
    ],
)
def test_a_peak_is_never_put_down_to_another_cause(state, frames, words, cells):
    finder = EventFinder()
    for stamp, (cause, score) in enumerate(frames):
        finder.add(Verdict(stamp, state, score, cause))
    assert str(ReplayEvent(finder.current, 1.0, 2.0)) == f"{state} at 1.00 s for 2.00 s: {words}"
    row = dict(zip(COLUMNS, event_row(finder.current, "bag"), strict=True))
    assert (row["cause"], row["peak"]) == cells


def test_the_console_and_the_report_name_the_same_joints():
    finder, listed = EventFinder(), EventList()
    for stamp, (score, joint) in enumerate([(2.0, "elbow"), (1.5, ""), (9.0, "wrist")]):
        verdict = Verdict(stamp, "alarm", score, "joint_mismatch", joint=joint)
        finder.add(verdict)
        listed.add(stamp, verdict, None)
    assert str(ReplayEvent(finder.current, 0.0, 2.0)).endswith("; elbow, wrist")
    assert listed.for_page()[0][0]["joints"] == ["elbow", "wrist"]


def test_the_summary_lists_a_cause_that_only_began_an_event(tmp_path):
    finder = EventFinder()
    for stamp, cause in enumerate(["intrusion", "camera_covered", "camera_covered"]):
        finder.add(Verdict(stamp, "alarm", 2.0, cause))
    write_summary(tmp_path / "summary.csv", [Outcome(tmp_path, findings=[ReplayEvent(finder.current, 0, 2)])])
    (row,) = csv.DictReader((tmp_path / "summary.csv").read_text().splitlines())
    assert row["causes"] == "intrusion camera_covered"
