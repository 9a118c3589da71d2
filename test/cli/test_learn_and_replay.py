"""`learn` and `replay` on generated recordings of the simulated cell."""

import os
import pty
import subprocess
import sys
from functools import partial

import cv2
import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from support import bags, cell_bags
from support.cell_bags import bag, model
from support.commands import refusal, rows, run

from dense_armor_ros.messages.standard import read_picture
from dense_armor_ros.messages.topics import BAG_TOPICS, IMAGE, JOINT_STATE
from dense_armor_ros.monitor.model.model import Model

FRAMES = 60  # of the short recording
MOST_DELAY = 1.0  # seconds; the cell's faults take half of one to ease in


def replayed(tmp_path, messages, *options):
    """What `replay` says of these messages, and its rows."""
    path = bags.write_ros2(tmp_path / "input", sorted(messages))
    done = run("replay", path, "--model", model(), "--csv", tmp_path / "scores.csv", *options)
    assert done.status != 2, done
    return done, rows(tmp_path / "scores.csv")


def images(name="short"):
    return [message for message in cell_bags.messages(name) if message[1] == bags.CAMERA]


def joints(name="short"):
    return [message for message in cell_bags.messages(name) if message[1] != bags.CAMERA]


def test_learn_says_what_it_found():
    said = cell_bags.learn_said()
    for words in (bags.CAMERA, "/joint_states", "fixed", "lag", "explain"):
        assert words in said


def test_normal_work_raises_no_alarm(tmp_path):
    done = run("replay", bag("quiet"), "--model", model(), "--fail-on-alarm", "--csv", tmp_path / "a.csv")
    assert done.status == 0 and "no events; 360 of 360 frames judged" in done.out
    table = rows(tmp_path / "a.csv")
    assert list(table[0])[:5] == ["stamp", "state", "score", "alarm", "cause"] and "confidence" in table[0]
    assert [(row["state"], row["alarm"], row["cause"]) for row in table] == [("watching", "0", "")] * 360


def test_each_fault_is_caught_in_time_and_named(tmp_path):
    outputs = ("--events", tmp_path / "events.csv", "--report", tmp_path / "report.html")
    done = run("replay", bag("faulty"), "--model", model(), "--fail-on-alarm", *outputs)
    events = rows(tmp_path / "events.csv")
    assert done.status == 1 and [event["cause"] for event in events] == [f.cause for f in cell_bags.FAULTS]
    for event, fault in zip(events, cell_bags.FAULTS, strict=True):
        assert 0 <= float(event["start"]) - bags.EPOCH - fault.start <= MOST_DELAY
        assert cv2.imread(str(tmp_path / event["snapshot"])).shape == (240, 320, 3)
        assert fault.cause in done.out and event["recording"] == str(bag("faulty"))
    assert '"event_count":3' in (tmp_path / "report.html").read_text()


def test_each_frame_has_one_row_one_mask_and_one_video_frame_even_if_undecodable(tmp_path):
    broken = images()
    broken[20] = (*broken[20][:3], broken[20][3][:500])
    outputs = ("--bag", tmp_path / "out", "--video", tmp_path / "overlay.mp4")
    done, table = replayed(tmp_path, broken + joints(), *outputs)
    assert "skipping messages" in done.out and "no events" in done.out
    assert [index for index, row in enumerate(table) if not row["score"]] == [20] and len(table) == FRAMES
    with AnyReader([tmp_path / "out"]) as reader:
        counts = {connection.topic: connection.msgcount for connection in reader.connections}
        masks = [
            reader.deserialize(data, IMAGE) for c, _, data in reader.messages() if c.topic.endswith("/mask")
        ]
    assert counts == {f"/dense_armor/{topic}": FRAMES for topic in BAG_TOPICS}
    assert {(mask.width, mask.height, mask.header.frame_id) for mask in masks} == {(320, 240, "camera")}
    video = cv2.VideoCapture(str(tmp_path / "overlay.mp4"))
    assert video.get(cv2.CAP_PROP_FRAME_COUNT) / video.get(cv2.CAP_PROP_FPS) == pytest.approx(4, abs=0.1)


@pytest.mark.parametrize(
    ("kept", "with_joints"),
    [([*range(15), *range(45, 60)], True), ([*range(15), *range(45, 60)], False), (range(30), True)],
    ids=["a gap", "a gap in everything", "an early end"],
)
def test_a_camera_that_stops_is_a_blind_event(kept, with_joints, tmp_path):
    others = [m for m in joints() if with_joints or not 49 < m[0] / 1e9 - bags.EPOCH < 51]
    done, table = replayed(tmp_path, [images()[index] for index in kept] + others, "--fail-on-alarm")
    assert done.status == 1 and "no_images" in done.out and "1 event;" in done.out and len(table) == 30


def test_a_camera_that_starts_late_is_blind_only_past_the_recorders_own_delay(tmp_path):
    for name, first, status in (("soon", 30, 0), ("late", 120, 1)):
        (tmp_path / name).mkdir()
        messages = images("quiet")[first:135] + joints("quiet")[: 9 * 60]
        assert replayed(tmp_path / name, messages, "--fail-on-alarm")[0].status == status


def test_a_recording_without_the_models_joints_is_blind(tmp_path):
    done, table = replayed(tmp_path, images(), "--fail-on-alarm")
    assert done.status == 1 and (table[-1]["cause"], table[-1]["score"]) == ("no_joints", "")


def test_joints_on_two_topics_are_merged(tmp_path):
    split = []
    for time, _, _, data in joints():
        state = bags.TYPES.deserialize_cdr(data, JOINT_STATE)
        for topic, part in (("/arm", slice(7)), ("/hand", slice(7, None))):
            fields = state.name[part], state.position[part], state.velocity[part], state.header
            split.append((time, topic, JOINT_STATE, bags.joint_state(*fields)))
    done, _ = replayed(tmp_path, images() + split, "--joint-topic", "/arm", "--joint-topic", "hand")
    assert "joints /arm /hand" in done.out and "no events" in done.out
    assert "/arm, /hand" in refusal("replay", tmp_path / "input", "--model", model())


def test_a_cut_off_bag_is_scored_and_called_partial(tmp_path):
    whole = next(bag("short").glob("*.mcap")).read_bytes()
    (tmp_path / "cut").write_bytes(whole[: len(whole) // 2])
    done = run("replay", tmp_path / "cut", "--model", model(), "--csv", tmp_path / "a.csv")
    assert done.status == 0 and "partial" in done.out and 25 < len(rows(tmp_path / "a.csv")) < 35


def test_a_recording_that_was_not_judged_whole_fails_a_ci(tmp_path):
    spoilt = [(*m[:3], m[3][:500]) if number % 4 else m for number, m in enumerate(images())]
    late = images("quiet")[66:90] + joints("quiet")[: 6 * 60]
    whole = next(bag("short").glob("*.mcap")).read_bytes()
    (tmp_path / "cut").write_bytes(whole[: len(whole) // 2])
    for recording, words in (
        (tmp_path / "cut", "cut off"),
        (bags.write_ros2(tmp_path / "spoilt", sorted(spoilt + joints())), "of 60 frames"),
        (bags.write_ros2(tmp_path / "late", sorted(late)), "no images in its first 4.4 s"),
    ):
        done = run("replay", recording, "--model", model(), "--fail-on-alarm", "--junit", tmp_path / "a.xml")
        assert done.status == 2 and words in done.err and "cannot tell" in done.out
        assert '<error type="partial"' in (tmp_path / "a.xml").read_text()


@pytest.mark.parametrize("seconds", [300, 10**8])
def test_all_of_a_long_silence_is_blind(tmp_path, seconds):
    later = [(time + seconds * 10**9, *rest) for time, *rest in cell_bags.messages("short")[150:]]
    replayed(tmp_path, cell_bags.messages("short")[:150] + later, "--events", tmp_path / "events.csv")
    blind = rows(tmp_path / "events.csv")[0]
    assert float(blind["end"]) - float(blind["start"]) == pytest.approx(seconds - 0.7, abs=0.3)


@pytest.mark.parametrize(
    "write", [bags.write_ros1, bags.write_ros2, partial(bags.write_ros2, storage="SQLITE3")]
)
@pytest.mark.parametrize("kept", [slice(30), slice(105, 135)], ids=["dies", "starts late"])
def test_topics_that_are_not_read_show_that_the_camera_was_silent(tmp_path, write, kept):
    path = write(tmp_path / "in", sorted(images("quiet")[kept] + joints("quiet")[: 9 * 60]))
    done = run("replay", path, "--no-joints", "--fail-on-alarm")
    assert done.status == 1 and "no_images" in done.out


def test_a_run_that_only_learned_does_not_read_as_fine(tmp_path):
    done = run("replay", bag("short"), "--csv", tmp_path / "a.csv")
    assert "nothing was judged" in done.out and "no events" not in done.out
    assert {(row["state"], row["score"]) for row in rows(tmp_path / "a.csv")} == {("learning", "")}
    assert "--learn-seconds" in refusal("replay", bag("short"), "--fail-on-alarm")


def test_an_option_wins_over_the_parameter_file_which_can_name_the_model(tmp_path):
    file = tmp_path / "node.yaml"
    file.write_text(
        f"/**:\n  ros__parameters:\n    sensitivity: 2\n    model: {model()}\n    autostart: true\n"
    )

    def scores(*options):
        run("replay", bag("short"), "--params-file", file, "--csv", tmp_path / "a.csv", *options)
        return np.array([float(row["score"]) for row in rows(tmp_path / "a.csv")])

    np.testing.assert_allclose(scores()[:3], 4 * scores("--sensitivity", "0.5")[:3], rtol=1e-4)


def test_extend_adds_to_a_model(tmp_path):
    assert run("learn", bag("short"), "--extend", model(), "--output", tmp_path / "more.npz").status == 0
    assert Model.load(tmp_path / "more.npz").seconds == pytest.approx(
        Model.load(model()).seconds + 4, abs=0.2
    )


def test_learn_says_what_it_used_of_each_recording_and_keeps_its_topics_and_regions(tmp_path):
    path, bare = tmp_path / "model.npz", bags.write_ros2(tmp_path / "bare", images("quiet")[100:130])
    said = run("learn", bag("short"), bag("short"), bare, "--ignore", "0,0 0.5,0 0.5,1 0,1", "-o", path).out
    for words in ("used 4 of 4 s", "learned already", "lack of joints", "regions: 50%"):
        assert words in said
    assert (Model.load(path).topics.image, Model.load(path).topics.joints) == (
        bags.CAMERA,
        ("/joint_states",),
    )
    assert "--sensitivity" in refusal("learn", bag("short"), "-o", path, "--sensitivity", "2")


def test_joints_that_the_recorder_finds_late_are_blind_only_past_its_own_delay(tmp_path):
    for name, first, status in (("soon", 2, 0), ("late", 7, 1)):
        (tmp_path / name).mkdir()
        messages = images("quiet")[:135] + joints("quiet")[first * 60 : 9 * 60]
        done = replayed(tmp_path / name, messages, "--fail-on-alarm")[0]
        assert done.status == status and "unchecked until then" in done.out


def test_a_model_learned_without_joints_ignores_them_and_scores_videos_and_folders(tmp_path):
    path, folder = tmp_path / "sight.npz", tmp_path / "frames"
    assert "joints none" in run("learn", bag("short"), "--no-joints", "--output", path).out
    assert "joints none" in run("replay", bag("short"), "--model", path).out
    folder.mkdir()
    video = cv2.VideoWriter(str(tmp_path / "a.avi"), cv2.VideoWriter_fourcc(*"MJPG"), 15, (320, 240))
    for index, message in enumerate(images()[:20]):
        bgr = read_picture(message[3], True).pixels[..., ::-1].copy()
        cv2.imwrite(str(folder / f"{index}.png"), bgr)
        video.write(bgr)
    video.release()
    for recording in (folder, tmp_path / "a.avi"):
        done = run("replay", recording, "--model", path, "--fps", 15, "--csv", tmp_path / "a.csv")
        assert "20 of 20 frames judged" in done.out and "partial" not in done.out
        assert [float(row["stamp"]) for row in rows(tmp_path / "a.csv")] == pytest.approx(
            np.arange(20) / 15, abs=1e-3
        )
    (folder / "7.png").write_bytes(b"damaged")
    assert "19 of 20 frames judged" in run("replay", folder, "--model", path).out
    whole = (tmp_path / "a.avi").read_bytes()
    (tmp_path / "a.avi").write_bytes(whole[: len(whole) // 2])
    assert "partial" in run("replay", tmp_path / "a.avi", "--model", path).out


def test_a_terminal_gets_a_progress_bar():
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "dense_armor_ros", "replay", bag("short"), "--model", model()]
    environment = os.environ | {"TQDM_NCOLS": "80", "TQDM_NROWS": "24"}
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=theirs, env=environment, check=True)
    os.close(theirs)
    assert f"/{FRAMES}" in os.read(ours, 4096).decode(errors="replace")
    os.close(ours)
