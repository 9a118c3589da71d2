"""The pipeline node as a real process."""

import itertools
import math

import numpy as np
import pytest

pytest.importorskip("rclpy")

from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Bool, Float32
from std_srvs.srv import Trigger
from support.pipelines import view

from dense_armor_ros.messages.standard import Header, image_message, joint_state_message


def state(reports):
    return reports and reports[-1].status[0].values[0].value


def camera(ros, scene):
    publisher, count = ros.publisher(Image, "/image"), itertools.count()

    def publish():
        i = next(count)
        publisher.publish(
            image_message(Header.at(100 + i / 30, "eye"), view(i / 30, block=scene.get("block")))
        )

    return publish


def test_it_learns_saves_alarms_and_starts_frozen_from_that_model(ros, tmp_path):
    scene, model = {}, tmp_path / "chain.npz"
    node = ros.start("pipeline", pipeline="chain", save_path=model, learn_seconds=1000, input_timeout=30)
    reports, features = (
        ros.listen(DiagnosticArray, "/pipeline/report"),
        ros.listen(JointState, "/pipeline/features"),
    )
    overlays = ros.listen(Image, "/pipeline/overlay")
    assert "not learned enough" in ros.call(Trigger, "/pipeline/save").message
    publish = camera(ros, scene)
    ros.until(lambda: len(reports) > 120 and overlays and features, "learning", each=publish)
    assert state(reports) == "learning" and len(features[-1].name) == len(features[-1].position) == 130
    assert overlays[0].header in [each.header for each in reports] and overlays[0].header.frame_id == "eye"
    assert ros.call(Trigger, "/pipeline/save").success
    ros.until(lambda: state(reports) == "running", "the end of learning", each=publish)
    alarms = ros.listen(Bool, "/pipeline/alarm", latched=True)
    ros.until(lambda: alarms and not alarms[-1].data, "the latched calm", each=publish)
    assert node.stop() == 0 and "Traceback" not in node.output

    scene["block"] = (60, 30)
    ros.start("pipeline", remap={"__node": "again"}, pipeline="chain", save_path=model, input_timeout=30)
    reports = ros.listen(DiagnosticArray, "/again/report")
    ros.until(lambda: state(reports) == "alarm", "the alarm", each=publish)
    assert ros.call(Trigger, "/again/relearn").success
    ros.until(lambda: state(reports) == "learning", "learning anew", each=publish)


def test_joints_alone_are_scored_and_their_silence_is_explained(ros):
    node = ros.start("pipeline", pipeline="joints", learn_seconds=0.5, input_timeout=0.5)
    reports, scores = ros.listen(DiagnosticArray, "/pipeline/report"), ros.listen(Float32, "/pipeline/score")
    ros.until(lambda: "no such topic: nobody publishes /joint_states" in node.output, "the explanation")
    publisher, count, rng = (
        ros.publisher(JointState, "/joint_states"),
        itertools.count(),
        np.random.default_rng(0),
    )

    def publish():
        header = Header.at(100 + next(count) / 50, "base")
        publisher.publish(joint_state_message(header, ["a", "b"], rng.normal(size=2), rng.normal(size=2)))

    ros.until(
        lambda: state(reports) == "running" and scores and math.isfinite(scores[-1].data),
        "a score",
        each=publish,
    )
    assert "base" in {each.header.frame_id for each in reports}
    ros.until(lambda: state(reports) == "blind", "blindness")


def test_a_wrong_file_ends_it_with_one_line(ros, tmp_path):
    (tmp_path / "a.yaml").write_text("steps: {a: DenseFlo}\npublish: a")
    node = ros.start("pipeline", pipeline=tmp_path / "a.yaml")
    assert (
        node.wait() == 2 and len(node.output.splitlines()) == 1 and "did you mean DenseFlow?" in node.output
    )
