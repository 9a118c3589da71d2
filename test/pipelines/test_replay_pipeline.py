import contextlib
import random

import cv2
import numpy as np
import pytest
from support import bags
from support.commands import refusal, rows, run
from support.pipelines import bag, images, joints, point_cloud, pose_array, read_bag, view

from dense_armor_ros import InputError, Named, VideoWriter
from dense_armor_ros.messages import points
from dense_armor_ros.messages.standard import Header
from dense_armor_ros.messages.topics import JOINT_STATE


@pytest.fixture(scope="module")
def short(tmp_path_factory):
    return bag(
        tmp_path_factory.mktemp("short") / "bag", images(view, 2), joints(lambda t: ([0, t], [], []), 2)
    )


def test_a_model_from_two_videos_judges_a_bag(tmp_path):
    for name, start in (("a", 0), ("b", 10)):
        with VideoWriter(tmp_path / f"{name}.avi", 10) as video:
            for i in range(40):
                video.write(view(start + i / 10))
    model = tmp_path / "model.npz"
    assert (
        run("replay", tmp_path / "a.avi", tmp_path / "b.avi", "--pipeline", "patches", "--save", model).status
        == 0
    )
    judge = ["--pipeline", "patches", "--model", model, "--fail-on-alarm"]
    assert run("replay", tmp_path / "a.avi", *judge).status == 0
    done = run("replay", bag(tmp_path / "bag", images(lambda t: view(t, block=(60, 30)), 0.5)), *judge)
    assert done.status == 1 and "0.00 to 0.40 s  alarm: score above the threshold" in done.out


def test_what_was_not_judged_does_not_pass(short, tmp_path):
    done = run("replay", short, "--pipeline", "chain", "--fail-on-alarm")
    assert done.status == 1 and "ended while the pipeline was learning" in done.out
    gap = bag(tmp_path / "gap", images(view, 1), images(view, 1, start=9))
    done = run("replay", gap, "--pipeline", "flow", "--fail-on-alarm")
    assert done.status == 1 and "blind: nothing arrives for the input image" in done.out
    stops = bag(tmp_path / "stops", images(view, 6), joints(lambda t: ([0, t], [], []), 2))
    assert "blind: nothing arrives for the input joints" in run("replay", stops, "--pipeline", "joints").out


def test_several_recordings_get_an_output_each(short, tmp_path):
    other = bag(tmp_path / "other", images(view, 0.3))
    assert run("replay", short, other, "--pipeline", "cuts", "--csv", tmp_path / "out").status == 0
    assert [len(rows(tmp_path / "out" / name)) for name in ("bag.csv", "other.csv")] == [20, 3]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["chian"], "one of the examples: chain, cuts"),
        (["efforts"], "leave the input efforts empty. They fill: joints, velocities"),
        (["fusion", "--no-joints"], "reads joints, and nothing came for it"),
        (["flow", "--report", "a.html"], "--report is for the monitor"),
        (["flow", "--save", "a.npz"], "no step of this pipeline learns"),
        (["chain", "--save", "a.npz"], "has not learned enough"),
        (["chain", "--model", "none.npz"], "cannot read none.npz"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(short, tmp_path, monkeypatch, options, words):
    monkeypatch.chdir(tmp_path)
    assert words in refusal("replay", short, "--csv", "a.csv", "--pipeline", *options)
    assert not list(tmp_path.iterdir())


def test_a_wrong_value_name_lists_the_right_ones_and_the_file_is_never_an_output(short, pipeline_file):
    file = pipeline_file("steps: {e: MotionEnergy}\npublish: e.maen")
    assert "The choices are mean, quantile, max, sum" in refusal("replay", short, "--pipeline", file)
    assert "would replace an input" in refusal("replay", short, "--pipeline", file, "--csv", file)


def test_a_video_of_a_pipeline_without_a_picture_shows_the_camera(short, tmp_path):
    assert run("replay", short, "--pipeline", "joints", "--video", tmp_path / "a.avi").status == 0
    picture = cv2.VideoCapture(str(tmp_path / "a.avi")).read()[1]
    assert cv2.absdiff(picture[20:, :, ::-1], view()[20:]).mean() < 8


def test_landmarks_and_events_come_from_their_topics_with_their_headers(tmp_path, pipeline_file):
    file = pipeline_file(
        "steps:\n  limb: {use: Kinematics, reads: landmarks, angles: [[0, 1, 2]]}\n"
        "  frame: {use: EventFrame, reads: events, size: [8, 4], decay_s: 1}\npublish: [limb, frame]"
    )
    poses = pose_array(0.123456789, [(1, 0, 0), (0, 0, 0), (1, 0, 1)])
    cloud = point_cloud(0.2, [(1, 2, 1, 5.0), (7, 0, -1, 6.0)], ">")
    messages = [
        (bags.nanoseconds(0.2), "/body", points.POSE_ARRAY, poses),
        (bags.nanoseconds(0.3), "/dvs", points.POINT_CLOUD, cloud),
    ]
    done = run(
        "replay",
        bag(tmp_path / "in", messages),
        "--pipeline",
        file,
        "--bag",
        tmp_path / "out",
        "--csv",
        tmp_path / "a.csv",
    )
    assert done.status == 0, done
    (limb,), (frame,) = (read_bag(tmp_path / "out")[f"/pipeline/{name}"] for name in ("limb", "frame"))
    assert (limb.header.stamp.nanosec, limb.name[0], limb.position[0]) == (
        123456789,
        "angle_0_1_2",
        pytest.approx(45),
    )
    picture = frame.data.view("<f4").reshape(4, 8)
    assert (picture[2, 1], picture[0, 7], np.count_nonzero(picture)) == pytest.approx((np.exp(-1), -1, 2))
    assert [row["input"] for row in rows(tmp_path / "a.csv")] == ["landmarks", "events"]


@pytest.mark.parametrize("length", range(9))
def test_named_values_are_a_joint_state_whatever_the_frames_name(length):
    data = points.values_message(Header(1, 2, "c" * length), Named(("u", "é" * length), [1.5, -2]))
    message = bags.TYPES.deserialize_cdr(data, JOINT_STATE)
    assert (message.name, message.position.tolist(), len(message.effort)) == (
        ["u", "é" * length],
        [1.5, -2],
        0,
    )


def test_damaged_points_are_read_or_refused():
    dice = random.Random(0)
    samples = {
        points.read_events: point_cloud(0, [(1, 2, 1, 5.0)] * 3),
        points.read_landmarks: pose_array(0, [(1, 2, 3)]),
    }
    for read, whole in samples.items():
        with pytest.raises(InputError):
            read(whole[:-9])
        for _ in range(1500):
            data = bytearray(whole)
            data[dice.randrange(len(data))] = dice.choice([0, 1, 9, 128, 255])
            with contextlib.suppress(InputError):
                assert len(read(bytes(data))) <= 3
