"""Marking events and drawing regions in the report, and the files that it saves."""

import itertools
import shlex
from pathlib import Path

import numpy as np
import pytest
import yaml
from support.browser import DESKTOP, PHONE
from support.reports import EPOCH, run

from dense_armor_ros.events.labelled import read_labelled
from dense_armor_ros.monitor.inputs.regions import watched_area
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.parameters.definition import describe, from_values
from dense_armor_ros.parameters.file import read_params_file

FOUR_ALARMS = [(start, start + 1, 2.0) for start in (2, 6, 10, 14)]


def gathered(count, seed=0):
    """Alarms within the upper right, from (0.7, 0) to (1, 0.3), and a last one in the lower left."""
    corners = np.random.default_rng(seed).uniform((0.7, 0), (0.9, 0.2), (count, 2))
    boxes = [*((*corner, *(corner + 0.1)) for corner in corners), (0.1, 0.6, 0.3, 0.9)]
    return [(2 * index + 1, 2 * index + 1.5, 2.0, *box) for index, box in enumerate(boxes)]


def saved_settings(page):
    return from_values(Settings, read_params_file(page.download("#save-regions"), describe(Settings)))


def test_marks_and_regions_survive_a_reload_and_stay_with_their_recording(open_report):
    page = open_report(run(20, FOUR_ALARMS))
    for index, label in enumerate(["normal", "real", "fork lift", "real"]):
        page.mark(index, label)
    page.mark(3, "real")
    page.drag("#region-picture", (0.6, 0.6), (0.9, 0.9))
    page.browser.refresh()
    assert page.marks() == ["normal", "real", "fork lift", ""]
    assert page.text("#tally") == "1 normal, 2 real, 1 unmarked; 1 new region."
    assert open_report(run(20, FOUR_ALARMS), "another.mcap").marks() == [""] * 4
    assert open_report(run(20, [(1, 3, 2.0), *FOUR_ALARMS[1:]])).marks() == ["", "real", "fork lift", ""]


def test_keys_mark_one_event_after_another_but_not_while_a_class_is_typed(open_report):
    page = open_report(run(20, FOUR_ALARMS))
    page.press("n", "r", "n")
    page.mark(3, "runner")
    assert page.marks() == ["normal", "real", "normal", "runner"]


def test_a_class_that_teach_would_refuse_is_refused_at_once(open_report):
    page = open_report(run(20, FOUR_ALARMS))
    page.mark(0, "Intrusion")
    assert "own causes" in page.all(".event input")[0].get_attribute("validationMessage")
    page.mark(1, " Normal")
    assert page.marks()[:2] == ["", "normal"]


def test_the_saved_marks_read_back_and_hold_no_formula(open_report, tmp_path):
    name, label = 'night, "B"; $(x) é', '=cmd|"é", 1'
    page = open_report(run(20, FOUR_ALARMS), name, model=Path("/my cell.npz"), input_options=("--fps=5.0",))
    for index, mark in enumerate(["normal", "real", label]):
        page.mark(index, mark)
    page.click("#between")
    file = page.download("#save-marks")
    events = read_labelled([file])
    assert [event.label for event in events] == ["normal", "real", label, "normal"]
    assert {event.recording for event in events} == {tmp_path / name}
    assert [(e.start - EPOCH, e.end - EPOCH) for e in events[:3]] == [
        pytest.approx(alarm[:2], abs=0.002) for alarm in FOUR_ALARMS[:3]
    ]
    assert "\"'=cmd" in file.read_text("utf-8")
    learn, teach, _ = map(shlex.split, page.text("#commands").split("\n\n"))
    assert learn[1:] == [
        "learn",
        file.name,
        "--extend",
        "/my cell.npz",
        "--output",
        "/my cell-2.npz",
        "--fps=5.0",
    ]
    assert teach[1:] == ["teach", file.name, "--model", "/my cell-2.npz", "--fps=5.0"]


@pytest.mark.parametrize(("size", "screen"), [((640, 360), DESKTOP), ((360, 640), PHONE)])
def test_a_drawn_region_is_saved_as_a_parameter_file_with_the_settings_of_the_replay(
    open_report, size, screen
):
    settings = Settings(sensitivity=2, mute=("no", 'a: "b" #é'), ignore=("0,0 1,0 1,0.1 0,0.1",))
    page = open_report(run(3), screen=screen, image=np.zeros((*size[::-1], 3), np.uint8), settings=settings)
    page.drag("#region-picture", (0.1, 0.2), (0.3, 0.4))
    page.drag("#region-picture", (0.9, 0.8), (0.5, 0.5))
    page.drag("#region-picture", (0.2, 0.9))  # a click is no region
    page.click("#region-list button")
    saved = saved_settings(page)
    wanted = np.ones((10, 10), bool)
    wanted[0] = wanted[5:8, 5:9] = False
    assert np.array_equal(watched_area((), saved.ignore, (10, 10)), wanted)
    assert (saved.sensitivity, saved.mute) == (2, settings.mute)
    typed = yaml.safe_load(page.download("#save-regions").read_bytes())["/**"]["ros__parameters"]
    assert isinstance(typed["sensitivity"], float)


def test_the_saved_regions_repeat_those_that_the_model_learned_with(open_report):
    ignores = ~watched_area(["0.1,0.1 0.9,0.2 0.8,0.9 0.1,0.8"], ["0.2,0.3 0.4,0.3 0.3,0.6"], (80, 60))
    page = open_report(run(3), model_ignores=ignores)
    page.drag("#region-picture", (0.5, 0.5), (0.7, 0.7))
    ignores[30:42, 40:56] = True
    assert np.count_nonzero(watched_area((), saved_settings(page).ignore, (80, 60)) == ignores) < 20


def test_the_page_suggests_the_region_in_which_alarms_gather(open_report):
    page = open_report(run(42, gathered(19)))
    [suggestion] = page.texts("#suggestions span")
    assert "upper right" in suggestion and "holds 19 of 20 alarms" in suggestion
    page.click("#suggestions button")
    assert not page.all("#suggestions button")
    rows, columns = np.nonzero(~watched_area((), saved_settings(page).ignore, (100, 100)))
    assert (columns.min(), rows.min(), columns.max(), rows.max()) == pytest.approx((70, 0, 99, 29), abs=4)


def test_no_region_is_suggested_over_a_real_event_and_a_drawn_one_warns(open_report):
    page = open_report(run(20, [(*alarm, 0.1, 0.1, 0.3, 0.3) for alarm in FOUR_ALARMS]))
    assert len(page.all("#suggestions button")) == 1
    page.mark(1, "operator")
    assert not page.all("#suggestions button")
    page.drag("#region-picture", (0.05, 0.05), (0.25, 0.4))
    assert page.text("#region-list .warning") == "It may hide 1 event marked real, the first at 0:06.0."


@pytest.mark.parametrize("across", [3, 10])
def test_alarms_all_over_the_picture_suggest_nothing(open_report, across):
    corners = list(itertools.product(np.linspace(0, 0.9, across), repeat=2))
    alarms = [(index, index + 0.3, 2.0, x, y, x + 0.1, y + 0.1) for index, (x, y) in enumerate(corners)]
    page = open_report(run(len(alarms), alarms))
    assert len(page.all("#boxes .unmarked")) == len(alarms) and not page.all("#suggestions button")
