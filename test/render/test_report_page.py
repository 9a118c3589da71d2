"""The HTML report, read and clicked in a browser."""

import math
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from support.browser import DESKTOP, PHONE
from support.reports import EPOCH, GREEN, RED, mask_of, plain, run

from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.monitor.verdict import CAUSES, Verdict
from dense_armor_ros.render.report import ReplaySetup, Report
from dense_armor_ros.render.report.event_list import MOST_EVENTS

TEN_ALARMS = [(start, start + 1, 2.0) for start in range(5, 100, 10)]


def test_an_event_shows_its_cause_its_length_and_what_was_expected_beside_what_was_seen(open_report):
    page = open_report(run(60, [(20, 23, 4.0), (58, 60, 2.0)]))
    assert page.text("#summary").startswith("2 events in 0:59.9")
    assert page.text(".event h3") == "intrusion"
    assert page.text(".event .when") == "0:20.0 · 07:13:40, for 3.1 s"
    assert page.text(".cause p") == f"peak score 4.00: {CAUSES['intrusion']}"
    assert page.picture(".event img[alt=Expected]")[0, 0, ::-1] == pytest.approx(GREEN, abs=5)
    assert page.picture(".event img[alt=Seen]")[0, 0, ::-1] == pytest.approx(RED, abs=5)
    assert page.script("return lanes.map(lane => lane.name)") == [
        "score",
        "flow",
        "memory",
        "blur",
        "confidence",
    ]


@pytest.mark.parametrize(
    ("size", "screen"), [((640, 360), DESKTOP), ((360, 640), PHONE), ((320, 240), PHONE)]
)
def test_the_mask_and_the_expected_picture_have_the_shape_of_the_camera(open_report, size, screen):
    black = np.zeros((*size[::-1], 3), np.uint8)
    page = open_report(run(3, [(1, 2, 2.0, 0.5, 0.5, 0.9, 0.9)]), screen=screen, image=black)
    seen, expected = (page.screenshot(f"#moment figure:nth-child({index})") for index in (2, 1))
    assert seen.shape[1] / seen.shape[0] == pytest.approx(size[0] / size[1], rel=0.03)
    assert expected.shape == pytest.approx(seen.shape, abs=1)
    assert expected[-3, -3] == pytest.approx(GREEN, abs=5)
    rows, columns = np.nonzero((seen[..., 0] - seen[..., 1] > 50) & (seen[..., 2] < 40))
    corners = np.divide([(columns.min(), rows.min()), (columns.max(), rows.max())], seen.shape[1::-1])
    assert corners.ravel() == pytest.approx([0.5, 0.5, 0.9, 0.9], abs=0.035)
    assert page.script("return document.documentElement.scrollWidth <= innerWidth")


def test_clicking_the_timeline_shows_that_moment_also_after_zooming(open_report):
    page = open_report(run(100, [(20, 23, 4.0)]))
    page.point(0.7)
    assert page.seconds_shown() == pytest.approx(70, abs=0.5)
    assert page.text("#moment-text").startswith("watching")
    assert "blur not judged" in page.text("#scores")
    page.point(0.2, 0.3)
    page.point(0.15)
    assert page.seconds_shown() == pytest.approx(21.5, abs=0.4)
    assert page.text("#moment-text").startswith("alarm, intrusion")
    page.click("#whole")
    page.point(0.15)
    assert page.seconds_shown() == pytest.approx(15, abs=0.5)


def test_arrow_keys_start_inside_the_zoom_which_then_follows_them(open_report):
    page = open_report(run(100))
    page.point(0.6, 0.62)
    page.press("RIGHT")
    assert page.seconds_shown() == pytest.approx(60.2, abs=0.4)
    page.press(*["RIGHT"] * 12)
    start, end = page.script("return view")
    assert page.seconds_shown() > 63 and start <= page.seconds_shown() <= end
    assert end - start == pytest.approx(2, abs=0.3)


def test_tab_goes_through_every_card_and_enter_chooses_one(open_report):
    page = open_report(run(30, TEN_ALARMS))
    page.click(".event h3 button")
    page.press(*["TAB"] * 4, "ENTER")
    assert page.seconds_shown() == 15
    page.press(*["TAB"] * 8)
    assert page.browser.switch_to.active_element.get_attribute("id") == "between"


@pytest.mark.parametrize("screen", [DESKTOP, PHONE, (1024, 600)])
def test_choosing_an_event_keeps_it_the_controls_and_the_pictures_in_sight(open_report, screen):
    page = open_report(run(100, TEN_ALARMS), screen=screen)
    page.click(".event h3 button", 9)
    assert page.seconds_shown() == 95
    assert page.in_sight("#controls") and page.in_sight("#moment")
    for _ in range(3):
        page.all("#previous")[0].click()
    assert page.seconds_shown() == 65
    assert all(map(page.in_sight, ["#controls", "#moment", ".event[aria-current=true]"]))


def test_each_cause_of_an_event_has_its_own_peak_and_picture(open_report):
    frames = [
        ("intrusion", 9.0, RED),
        ("camera_covered", 2.0, 0),
        ("camera_covered", 3.0, 90),
        ("camera_covered", 2.5, 0),
    ]
    page = open_report(
        Verdict(t, "alarm", score, cause, seen=plain(colour))
        for t, (cause, score, colour) in enumerate(frames)
    )
    assert page.text(".event h3") == "intrusion, then camera_covered"
    peaks = [text.partition(":")[0] for text in page.texts(".cause p")]
    assert peaks == ["intrusion, peak score 9.00", "camera_covered, peak score 3.00"]
    assert page.picture(".cause img", 0)[0, 0, ::-1] == pytest.approx(RED, abs=5)
    assert page.picture(".cause img", 1)[0, 0] == pytest.approx([90] * 3, abs=5)
    page.click(".cause", 1)
    assert page.seconds_shown() == 2


def test_a_second_cause_the_joint_at_fault_and_a_check_that_cannot_run_are_named(open_report):
    causes, why = ("joint_mismatch", "intrusion"), {"blur": "the picture is too small"}
    named = {"channels": {"blur": math.nan}, "causes": causes, "joint": "elbow", "unavailable": why}
    page = open_report([Verdict(0.0, "alarm", 2.0, causes[0], **named)])
    assert page.text(".event h3") == "joint_mismatch, with intrusion"
    assert page.text(".cause").endswith("(elbow)")
    assert "blur not judged (the picture is too small)" in page.text("#scores")


def test_unjudged_frames_do_not_count_as_watching_and_a_lone_score_is_drawn(open_report):
    scores = [0.2] * 10 + [math.nan] * 10 + [0.5] + [math.nan] * 20
    page = open_report(Verdict(t, "watching", score) for t, score in enumerate(scores))
    assert "0:11.0 watching, 0:29.0 not judged" in page.text("#summary")
    lane = page.lane("score")
    inked = np.flatnonzero((lane[..., 2] - lane[..., 0] > 90).any(axis=0)) / lane.shape[1]
    assert inked[inked > 0.3].mean() == pytest.approx(0.5, abs=0.01)
    key = page.all("#state-key li")[page.texts("#state-key li").index("not judged")]
    tint = key.find_element("css selector", "i").value_of_css_property("background-color")
    assert tint == "rgba({}, {}, {}, 1)".format(*lane[3, -20])
    page.point(0.8)
    assert page.text("#moment-text").startswith("not judged")


@pytest.mark.parametrize(("state", "cause"), [("blind", "no_joints"), ("alarm", "camera_frozen")])
def test_a_long_outage_leaves_the_pictures_of_an_alarm(open_report, state, cause):
    outage = (Verdict(EPOCH + t, state, cause=cause, seen=plain(0)) for t in range(20, 3600))
    page = open_report([*run(20, [(5, 10, 2.0)]), *outage])
    page.click(".event h3 button")
    page.press(*["RIGHT"] * 12)
    assert 7 < page.seconds_shown() < 9
    assert page.picture("#moment img[alt=Seen]")[0, 0, ::-1] == pytest.approx(RED, abs=5)


def test_many_outages_do_not_push_a_faint_alarm_off_the_list(open_report):
    outages = [
        Verdict(EPOCH + t, "blind", cause="no_images") if t % 10 else Verdict(EPOCH + t, "watching", 0.1)
        for t in range(10, 4010, 5)
    ]
    page = open_report([*run(10, [(5, 6, 1.1)]), *outages])
    assert page.text("#events-text").startswith(f"The {MOST_EVENTS['blind'] + 1} most severe of 401.")
    assert page.text(".event h3") == "intrusion"


def test_the_page_has_a_colour_key_the_time_of_day_the_model_and_the_settings(open_report):
    setup = {"model": Path("/cells/three.npz"), "model_summary": ("mount: fixed camera",)}
    page = open_report(run(5), settings=Settings(sensitivity=1.5, mute=("operator",)), **setup)
    assert {"alarm", "blind", "learning", "threshold"} <= set(page.texts("#state-key li"))
    assert "Starts 15 Nov 2023, 07:13:20 GMT+9" in page.text("#summary")
    assert page.text("#setup-line") == "Model: three.npz. Sensitivity 1.5; also set: mute."
    page.click("#setup-line")
    assert {"model /cells/three.npz\nmount: fixed camera", "release_seconds 0.5", "mute operator"} <= {
        row.replace("\n", " ", 1) for row in page.texts("#setup-table tr")
    }


def test_the_joints_are_plotted_and_a_moment_gives_their_positions(open_report):
    page = open_report(run(10), joints=lambda t: {"elbow": t, "wrist": -1.0})
    lane = page.lane("joints")
    elbow = lane[..., 2] - lane[..., 0] > 80
    heights = [1 - np.flatnonzero(elbow[:, round(x * lane.shape[1])]).mean() / len(lane) for x in (0.2, 0.8)]
    assert heights == pytest.approx([0.2, 0.8], abs=0.05)
    page.point(0.3)
    assert page.texts("#joint-key li") == [f"elbow {page.seconds_shown():.2f}", "wrist -1.00"]


def test_in_a_long_recording_a_working_joint_does_not_look_still(open_report):
    page = open_report(run(7200, rate=1), joints=lambda t: {"elbow": math.sin(t) if t < 3600 else 0.0})
    lane = page.lane("joints")
    inked = (lane[..., 2] - lane[..., 0] > 40).mean(axis=0)
    assert inked[len(inked) // 4] > 0.8 and inked[-len(inked) // 4] < 0.1


def test_an_hour_keeps_a_one_frame_event_within_reach_of_a_click(open_report):
    page = open_report(run(3600, [(100, 110, 2.0), (1800, 1800, 9.0)], rate=5))
    assert page.script("return Math.max(...data.score)") == 9.0
    page.point(0.9)
    assert page.seconds_shown() == pytest.approx(3240, abs=12)
    page.point(0.502)
    assert (page.seconds_shown(), page.text("#scores .over")) == (1800, "score 9.00")


def test_users_text_stays_text(open_report):
    text = "<!--<script><img src=x onerror=alert(1)> $data & 'é"
    note = f"</script>{text}"
    page = open_report(
        [*run(3, [(1, 2, 2.0)], label=text), Verdict(EPOCH + 3, "watching", notes=(note,))], text
    )
    assert page.text("h1") == page.browser.title == text
    assert page.text("#notes li") == note
    assert page.text(".event h3").endswith(f"({text})")


@pytest.mark.parametrize("frames", [0, 1, 50])
def test_a_recording_that_was_only_learned_from_does_not_read_as_calm(open_report, frames):
    page = open_report(Verdict(index / 10, "learning") for index in range(frames))
    assert page.text("#summary").startswith("Nothing was judged")
    assert page.text("#summary").endswith("no time of day.")


def test_a_stopped_camera_is_an_event_without_a_picture_however_long_it_lasts(open_report):
    blind = [Verdict(EPOCH + t, "blind", cause="no_images") for t in (5, 6, 7205)]
    page = open_report([*run(5), *blind])
    assert "2:00:00.0 blind" in page.text("#summary")
    assert page.text(".cause") == CAUSES["no_images"]
    assert page.text("#moment .absent") == "No picture"


def test_stamps_that_loop_or_jump_give_one_forward_timeline_that_keeps_the_time_of_day(open_report):
    stamps = [*range(100, 111), *range(100, 111), *range(7200, 7211)]
    page = open_report(Verdict(EPOCH + stamp, "watching", score=0.1) for stamp in stamps)
    assert page.text("#summary").startswith("0 events in 0:30.0")
    page.point(0.9)
    assert page.text("#moment-title") == "At 0:27.0 · 09:13:27"


def test_of_too_many_events_the_most_severe_stay_and_the_page_says_so(open_report):
    most = MOST_EVENTS["alarm"]
    alarms = [(start, start, 9.0 if start % 2 else 2.0) for start in range(2 * most)]
    page = open_report(run(2 * most, alarms, rate=2))
    assert page.text("#events-text").startswith(f"The {most} most severe of {2 * most}.")
    assert page.script("return byId('events').textContent").count("peak score 9.00") == most
    assert not page.all("#between")[0].is_enabled()


def test_a_recording_ten_times_as_long_takes_no_more_memory():
    def memory(seconds):
        tracemalloc.start()
        report = Report(ReplaySetup(Path("shift")))
        for t in range(seconds):
            report.add(Verdict(t, "watching", 0.1, seen=plain(GREEN), mask=mask_of(0, 0, 1, 1)))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak

    assert memory(10000) < 1.1 * memory(1000)
