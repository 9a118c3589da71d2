"""Which frames a CSV of marks makes normal, and which verdicts count as a catch."""

import numpy as np
import pytest

from dense_armor_ros.errors import InputError
from dense_armor_ros.events.marks import GUARD_SECONDS, LEAD_SECONDS, read_marks
from dense_armor_ros.monitor.verdict import Verdict
from dense_armor_ros.recordings.recording import Step

STAMPS = np.arange(0.05, 100, 0.1)


@pytest.fixture
def marks_of(tmp_path):
    def marks_of(*rows):
        lines = [f"shift,{','.join(map(str, row))}" for row in rows]
        (tmp_path / "marks.csv").write_text("\n".join(["recording,label,start,end,cause", *lines]))
        return read_marks([tmp_path / "marks.csv"])[tmp_path / "shift"]

    return marks_of


def normal_spans(marks):
    normal = [bool(marks.normal_at(stamp)) for stamp in STAMPS]
    return (np.flatnonzero(np.diff(normal, prepend=False, append=False)) / 10).reshape(-1, 2).tolist()


def test_a_normal_event_is_learned_with_the_frames_that_raised_it_and_no_other(marks_of):
    marks = marks_of(("Normal ", "10.000", "12.000"), ("", "30.000", "31.000"), ("REAL", "50.000", "51.000"))
    assert normal_spans(marks) == [[9.5, 12]]
    assert [event.label for event in marks.real] == ["real"]


def test_the_rest_of_a_recording_keeps_clear_of_every_event_that_is_not_normal(marks_of):
    rows = (
        ("normal", "", ""),
        ("", "30.000", "31.000"),
        ("normal", "31.500", "32.000"),
        ("cart", "50.000", "51.000"),
    )
    assert normal_spans(marks_of(*rows)) == [[0, 28], [31.5, 32], [33, 48], [53, 100]]


@pytest.mark.parametrize("seed", range(10))
def test_no_frame_near_a_real_event_or_far_from_a_normal_one_is_learned(marks_of, seed):
    rng = np.random.default_rng(seed)
    starts = rng.uniform(0, 95, 20).round(3)
    rows = [(rng.choice(["normal", "real", "cart", ""]), start, start + rng.integers(5)) for start in starts]
    marks = marks_of(*((label, f"{start:.3f}", f"{end:.3f}") for label, start, end in rows))
    for stamp in filter(marks.normal_at, STAMPS):
        away = [(label, max(start - stamp, stamp - end)) for label, start, end in rows]
        assert all(gap > GUARD_SECONDS for label, gap in away if label in ("real", "cart"))
        assert any(gap < LEAD_SECONDS + 0.01 for label, gap in away if label == "normal")


def test_a_spreadsheet_that_rounds_the_stamps_still_gives_the_whole_event(tmp_path):
    (tmp_path / "marks.csv").write_text("Label;Recording;Start;End\r\nNORMAL;shift;10;12\r\n", "utf-8-sig")
    assert normal_spans(read_marks([tmp_path / "marks.csv"])[tmp_path / "shift"]) == [[9, 12.5]]


def test_renamed_stamp_columns_do_not_make_a_whole_recording_normal(tmp_path):
    (tmp_path / "marks.csv").write_text("label,recording,from,to\nnormal,shift,10,12\n")
    with pytest.raises(InputError, match="start and end"):
        read_marks([tmp_path / "marks.csv"])


def test_only_an_alarm_during_a_real_event_catches_it(marks_of):
    marks = marks_of(*(("real", f"{start}.0", f"{start + 2}.0", "intrusion") for start in (10, 20, 30)))
    verdicts = [
        Verdict(11, "alarm", 2.0, "intrusion"),
        Verdict(21, "blind", cause="no_joints"),
        Verdict(31, "watching", 0.9),
        Verdict(33, "alarm", 2.0, "intrusion"),
    ]
    assert marks.alarming(Step(verdict, None, verdict.stamp) for verdict in verdicts) == {marks.real[0]}


def test_stamps_that_loop_are_refused_and_those_that_jitter_are_not(marks_of):
    loops = marks_of(("normal", "10.000", "12.000")).loop_check()
    for arrival, stamp in enumerate([9.9, 10.1, 9.9, 11, 12.1, 11.9, 13, 14, 15]):
        loops.add(stamp, arrival)
    with pytest.raises(InputError, match="line 2 fits two stretches"):
        loops.add(10.5, 10)
