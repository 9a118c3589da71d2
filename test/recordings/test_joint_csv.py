"""Videos and image folders with a table of joints."""

from contextlib import suppress

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import cell_bags
from support.commands import refusal, rows, run
from support.heard import hear

from dense_armor_ros.errors import InputError
from dense_armor_ros.messages.topics import IMAGE, JOINT_STATE, TopicChoice
from dense_armor_ros.recordings.cell.kinematics import JOINT_NAMES
from dense_armor_ros.recordings.cell.script import SimulatedCell
from dense_armor_ros.recordings.joint_table import read_joint_table
from dense_armor_ros.recordings.playback import Playback

CLEAN = "t,elbow,wrist\n0,0.5,-1.25\n0.25,0.75,-1.5\n0.5,1,-2\n"


def table(path, times, header="t"):
    path.write_text(f"{header},elbow\n" + "".join(f"{t},{row}\n" for row, t in enumerate(times)))


def write_avi(path, images, fps):
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter_fourcc(*"MJPG"), fps, images[0].shape[1::-1])
    for image in images:
        writer.write(cv2.cvtColor(image, cv2.COLOR_RGB2BGR))
    writer.release()
    return path


@pytest.fixture
def clip(tmp_path):
    """Four seconds at 10 frames a second."""
    return write_avi(tmp_path / "run.avi", [np.full((48, 64, 3), 90, np.uint8)] * 40, 10)


def folder_of(path, names):
    path.mkdir()
    for name in names:
        cv2.imwrite(str(path / f"{name}.png"), np.full((48, 64, 3), 90, np.uint8))
    return path


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace("-", "\N{MINUS SIGN}"),
        "Arm 2, Monday\n\n# " + CLEAN.replace("\n0.25", "\n,,\n# paused\n0.25"),
        "Time (ms),elbow,wrist\n0,0.5,-1.25\n250,0.75,-1.5\n500,1,-2\n",
        "elbow,wrist,timestamp\n1,-2,0.5\n0.75,-1.5,0.25\n0.5,-1.25,0\n",
        ",frame,t,elbow,elbow_vel,mode,wrist,x\n0,0,0,0.5,1,a,-1.25,\n1,1,0.25,0.75,1,,-1.5,\n2,2,0.5,1,1,b,-2,",
        "%time,elbow,wrist\n1700000000000000000,.5,-1.25\n1700000000250000000,.75,-1.5\n1700000000500000000,1,-2",
        "time,elbow,wrist\n2026-03-01 09:00:00,.5,-1.25\n2026-03-01 09:00:00.250,.75,-1.5\n"
        "2026-03-01T09:00:00.500Z,1,-2",
    ],
)
def test_tables_as_they_are_saved_give_the_same_joints(text, tmp_path):
    (tmp_path / "run.csv").write_bytes(text.encode())
    read = read_joint_table(tmp_path / "run.csv", print)
    assert read.names == ("elbow", "wrist") and read.positions.tolist() == [
        [0.5, -1.25],
        [0.75, -1.5],
        [1, -2],
    ]
    assert np.allclose(read.times - read.times[0], [0, 0.25, 0.5], atol=1e-6)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("elbow,wrist\n1,2\n3,4\n", "no header that names the time"),
        ("t,elbow\n", "no joint positions"),
        (CLEAN.replace("0.75", "0.7x"), "line 3: elbow is '0.7x'"),
        (CLEAN.replace("0,0.5", "0,O.5"), "line 2: elbow is 'O.5'"),
        ("t,elbow,wrist\n0,1,(0.5)\n1,2,(0.6)\n", "line 2: wrist is"),
        (CLEAN.replace("0.25,", "#DIV/0!,"), "line 3: t is '#DIV/0!'"),
        (CLEAN.replace("0.25,", ","), "line 3: t is ''"),
        (CLEAN + "3,1,1\n0,1,1\n4,1,1\n", "runs backwards"),
        ("stamp,state,score,alarm,cause\n0,watching,0.1,0,\n1,watching,0.1,0,\n", "an output of replay"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(text, cause, tmp_path):
    (tmp_path / "run.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_joint_table(tmp_path / "run.csv", print)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.integers(0, len(CLEAN)), st.integers(0, 9), st.text('t,;"\n\r\0 .:-e#19naif', max_size=8))
def test_a_damaged_table_is_read_in_order_or_refused(tmp_path_factory, at, length, junk):
    path = tmp_path_factory.getbasetemp() / "fuzzed.csv"
    path.write_text(CLEAN[:at] + junk + CLEAN[at + length :])
    with suppress(InputError):
        read = read_joint_table(path, lambda _: None)
        assert (np.diff(read.times) >= 0).all() and read.positions.shape == (len(read.times), len(read.names))


@pytest.mark.parametrize("start", [0, 1234.5, 1.7e9])
def test_the_table_is_put_on_the_videos_clock(start, clip):
    table(clip.with_suffix(".csv"), start + np.arange(80) / 20)
    heard = hear(clip, joint_csv=True)
    assert heard.joints == [(row / 20, {"elbow": row}) for row in range(79)] and not heard.problems
    assert ("first row is taken as the first frame" in heard.notes) == bool(start)


@pytest.mark.parametrize("start", [0, -3])
def test_a_logger_may_run_longer_than_the_camera(start, clip):
    table(clip.with_suffix(".csv"), start + np.arange(200) / 20)
    heard = hear(clip, joint_csv=True)
    assert heard.joints[-1] == (3.9, {"elbow": 78 - 20 * start}) and "longer than the video" in heard.notes


def test_a_table_that_ends_early_makes_the_recording_partial(clip):
    table(clip.with_suffix(".csv"), np.arange(41) / 20)
    assert hear(clip, joint_csv=True).problems == ["run.csv covers only 0.0 to 2.0 s of its 3.9 s"]


@pytest.mark.parametrize("count", [40, 80])
def test_milliseconds_are_not_taken_for_seconds(count, clip):
    table(clip.with_suffix(".csv"), np.arange(count) * 4000 // count)
    assert "t_ms" in refusal("replay", clip, "--joint-csv")


def test_a_row_for_each_image_gives_the_images_their_times(tmp_path):
    table(tmp_path / "run.1.csv", [50, 50.1, 50.3, 50.35])
    heard = hear(folder_of(tmp_path / "run.1", range(4)), joint_csv=True)
    assert heard.stamps == [stamp for stamp, _ in heard.joints] == [0, 0.1, 0.3, 0.35]


def test_images_named_by_their_stamps_are_placed_by_them(tmp_path):
    folder = folder_of(tmp_path / "run", [1700000002 * 10**9 + step * 10**8 for step in (0, 1, 3)])
    table(folder / "run.csv", 1700000000 + np.arange(100) / 20)
    heard = hear(folder, joint_csv=True)
    assert heard.stamps == [0, 0.1, 0.3] and heard.joints[-1] == (0.3, {"elbow": 46})


def test_a_folder_at_the_wrong_rate_is_refused(tmp_path):
    folder = folder_of(tmp_path / "run", range(40))
    table(tmp_path / "run.csv", np.arange(80) / 20)
    assert "Set --fps" in refusal("replay", folder, "--joint-csv")
    assert len(hear(folder, fps=10, joint_csv=True).joints) == 79


def test_a_missing_table_is_named_and_an_unread_one_is_pointed_out(clip):
    assert "finds no " + str(clip.with_suffix(".csv")) in refusal("replay", clip, "--joint-csv")
    table(clip.with_suffix(".csv"), range(4))
    assert "--joint-csv" in hear(clip).notes


def test_no_output_replaces_the_table(clip):
    table(clip.with_suffix(".csv"), range(4))
    assert "would replace part of a recording" in refusal("replay", clip, "--csv", clip.with_suffix(".csv"))


def test_the_player_sends_each_frame_after_its_joints(clip):
    table(clip.with_suffix(".csv"), np.arange(40) / 10)
    played = Playback(str(clip), TopicChoice(joint_csv=True), 30, pytest.fail).messages()
    assert [message.type for message in played] == [JOINT_STATE, IMAGE] * 40


def test_a_jam_is_caught_in_a_video_with_its_table(tmp_path):
    cell, times = SimulatedCell(faults=cell_bags.FAULTS), np.arange(56, 61, 1 / 60)
    clip = write_avi(tmp_path / "run.avi", [cell.image(t) for t in times[::4]], 15)
    values = [[t - 56, *cell.joints(t)[0]] for t in times]
    np.savetxt(tmp_path / "run.csv", values, delimiter=",", header=",".join(["t", *JOINT_NAMES]))
    run("replay", clip, "--joint-csv", "--model", cell_bags.model(), "--csv", tmp_path / "scores.csv")
    first = next(row for row in rows(tmp_path / "scores.csv") if row["alarm"] == "1")
    assert first["cause"] == "joint_mismatch" and 2 < float(first["stamp"]) < 4
