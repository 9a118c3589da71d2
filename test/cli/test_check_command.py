"""`check`, and the end of `learn`, on bags of the simulated cell."""

import json
import shutil
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from support import cell_bags
from support.bags import CAMERA
from support.cell_bags import bag, model
from support.commands import refusal, run

from dense_armor_ros import Model
from dense_armor_ros.messages.standard import read_picture
from dense_armor_ros.recordings.cell.kinematics import JOINT_NAMES
from dense_armor_ros.recordings.cell.script import SimulatedCell

PLAIN_CAUSES = ("intrusion", "joint_mismatch", "camera_frozen", "camera_covered", "camera_moved")


@pytest.fixture
def check(tmp_path, monkeypatch):
    monkeypatch.setattr("dense_armor_ros.checking.recorded.TRIALS_PER_CAUSE", 12)

    def checked(*arguments, path=None):
        done = run("check", "--model", path or model(), *arguments, "--json", tmp_path / "check.json")
        assert done.status == 0, done
        return json.loads((tmp_path / "check.json").read_text()), done.out

    return checked


def as_video(name, folder, seconds=4):
    """The start of a bag, as a video with its table of joints."""
    images = [data for _, topic, _, data in cell_bags.messages(name) if topic == CAMERA][: 15 * seconds]
    path, start = folder / f"{name}.mp4", 0 if name == "normal" else cell_bags.START
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"mp4v"), 15, (320, 240))
    for data in images:
        video.write(read_picture(data, True).pixels[..., ::-1].copy())
    video.release()
    table = [[t, *SimulatedCell().joints(start + t)[0]] for t in np.arange(0, seconds, 1 / 60)]
    np.savetxt(
        path.with_suffix(".csv"), table, delimiter=",", header=",".join(["t", *JOINT_NAMES]), comments=""
    )
    return path


@cache
def jointless():
    path = model().with_name("jointless.npz")
    return path, run("learn", bag("short"), "--no-joints", "--output", path).out


def test_learn_ends_with_the_figures_that_check_gives_without_recordings(check):
    found, said = check()
    assert found["basis"] == "held_out" and found["minutes"] == pytest.approx(48 / 60, abs=0.05)
    assert all(found["caught"][cause] >= 0.5 for cause in PLAIN_CAUSES), said
    assert "unusual_scene" in found["not_measured"] and not found["caught"].keys() & found["not_measured"]
    for text in (said, cell_bags.learn_said()):
        assert "other work may give more" in text and "at most" not in text
    assert f"intrusion {found['caught']['intrusion']:.0%}," in cell_bags.learn_said()


def test_quiet_work_gives_a_bound_and_a_recording_that_was_learned_is_left_out(check, tmp_path):
    copy = shutil.copytree(bag("normal"), tmp_path / "renamed")
    found, said = check(copy, bag("quiet"), bag("quiet"))
    assert found["learned"] == [str(copy)] and f"left out {copy}" in said
    assert (found["basis"], found["false_alarms"], found["unlike"]) == ("recordings", 0, {})
    assert found["minutes"] == pytest.approx(24 / 60, abs=0.01)
    assert found["hourly_bound"] == pytest.approx(3 * 3600 / 24, rel=0.03)
    assert all(found["caught"][cause] >= 0.7 for cause in PLAIN_CAUSES), said
    assert all(0 < found["causes"][cause]["delay"] <= 1 for cause in PLAIN_CAUSES)
    dull, keen = found["trade_off"][0], found["trade_off"][-1]
    assert dull["caught"]["joint_mismatch"] < keen["caught"]["joint_mismatch"]


def test_a_video_of_a_learned_bag_is_left_out_and_two_copies_of_new_work_count_once(check, tmp_path):
    found, said = check(
        as_video("normal", tmp_path), bag("short"), as_video("short", tmp_path), "--joint-csv"
    )
    assert found["learned"] == [str(tmp_path / "normal.mp4")]
    assert "short.mp4: it is a copy of another" in said and found["minutes"] == pytest.approx(
        4 / 60, abs=0.01
    )


def test_recordings_that_were_all_learned_fall_back_on_the_held_out_passes(check):
    found, _ = check(bag("normal"))
    assert found == check()[0] | {"learned": [str(bag("normal"))]}


def test_false_alarms_are_the_events_of_replay_and_hide_the_faults_during_them(check):
    found, said = check(bag("faulty"))
    assert [each["cause"] for each in found["alarms"]] == [fault.cause for fault in cell_bags.FAULTS]
    assert [each["start"] for each in found["alarms"]] == pytest.approx([3.5, 10.5, 17.5], abs=0.7)
    assert found["false_alarms"] == 3 and "learn --extend" in said
    assert sum(found["caught"][cause] for cause in PLAIN_CAUSES) < 0.85 * len(PLAIN_CAUSES)


def test_a_model_without_joints_shows_that_it_cannot_catch_a_jam(check):
    path, learned = jointless()
    found, said = check(path=path)
    assert found["caught"]["joint_mismatch"] == 0 and "joint_mismatch" in found["dead"]
    assert "cannot catch a jam" in said and "cannot catch a jam" in learned


def test_a_model_that_a_node_learned_is_fitted_again(check, tmp_path):
    replace(Model.load(jointless()[0]), trials=None).save(tmp_path / "live.npz")
    found, said = check(path=tmp_path / "live.npz")
    assert "fitted again" in said and found["caught"] == check(path=jointless()[0])[0]["caught"]


def test_settings_apply_to_the_stored_trials(check):
    assert not any(check("--trigger-seconds", 2)[0]["caught"].values())


def test_what_cannot_be_checked_is_refused_and_leaves_no_file(tmp_path):
    command = "check", "--model", model(), "--json", tmp_path / "check.json"
    assert "give some" in refusal(*command, "--ignore", "0,0 0.5,0 0.5,1")
    for timeout in (0.05, 0.7):  # within the longer one, the first frames are judged
        assert "blind (no_joints)" in refusal(
            *command, bag("short"), "--no-joints", "--input-timeout", timeout
        )
    assert "absent" in refusal(*command, tmp_path / "absent")
    assert "would replace an input" in refusal("check", "--model", model(), "--report", model())
    assert not list(tmp_path.iterdir())
