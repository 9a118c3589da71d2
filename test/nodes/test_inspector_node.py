import math

import numpy as np
import pytest

from benchmarks.part_views import JOINTS, Part
from dense_armor_ros.inspection.inspector import Inspector
from dense_armor_ros.messages.standard import Header, image_message, joint_state_message, jpeg_message

pytest.importorskip("rclpy")

from sensor_msgs.msg import CompressedImage, Image, JointState
from std_msgs.msg import Float32, String
from std_srvs.srv import Trigger


class Wrist:
    """A camera and two joint publishers that send the present view twenty times a second."""

    def __init__(self, ros, compressed=False):
        self.part, self.picture, self.joints, self.speed = Part(1), None, None, 0.0
        self._encode = jpeg_message if compressed else image_message
        kind, topic = (CompressedImage, "camera/compressed") if compressed else (Image, "camera")
        self._images = ros.publisher(kind, topic, reliable=not compressed)
        self._joints = ros.publisher(JointState, "joint_states")
        ros.node.create_timer(0.05, self._send)

    def look(self, pose, defect=""):
        self.picture, self.joints, self.mask = self.part.photograph(pose, defect)

    def _send(self):
        header = Header(7, 0, "wrist")
        if self.joints is not None:
            self.joints = self.joints + self.speed
            self._joints.publish(joint_state_message(header, JOINTS[:2], self.joints[:2]))
            self._joints.publish(joint_state_message(header, JOINTS[2:], self.joints[2:]))
        if self.picture is not None:
            self._images.publish(self._encode(header, self.picture))


def ask(ros, service):
    answer = ros.call(Trigger, f"inspector/{service}")
    return answer.success, answer.message


def test_parts_are_taught_checked_and_remembered_after_a_restart(ros, tmp_path):
    model, wrist = tmp_path / "parts.npz", Wrist(ros)
    node = ros.start(
        "inspector", remap={"image": "camera"}, model=model, input_timeout=30, fit_wait_seconds=0
    )
    topics = {"score": Float32, "result": String, "heat_map": Image, "overlay": Image}
    heard = {name: ros.listen(kind, f"inspector/{name}") for name, kind in topics.items()}
    wrist.look(0)
    ros.until(lambda: ask(ros, "check") and heard["overlay"] and heard["score"] and heard["result"])
    assert heard["result"][-1].data == "unknown" and math.isnan(heard["score"][-1].data)
    for count in range(1, 8):
        wrist.look(0)
        taught, words = ask(ros, "teach")
        assert taught and words.startswith(f"pose 1 has {count} good part")
        assert ("still being fitted" in words) == (count >= 5)
    assert Inspector.load(model).model.poses[0].count == 7
    assert ask(ros, "check")[1].startswith("pass") and "fitted: pose 1 has 7 good parts" in node.output

    assert ros.set_parameter("inspector", "fit_wait_seconds", 60).successful
    wrist.picture = 0 * wrist.picture
    teacher = ros.node.create_client(Trigger, "inspector/teach")
    ros.until(teacher.service_is_ready, "the service")
    teaching = teacher.call_async(Trigger.Request())
    ros.until(lambda: Inspector.load(model).model.poses[0].due, "the fit to begin", period=0.1)
    assert "still being fitted" in ask(ros, "check")[1] and not teaching.done()
    ros.until(teaching.done, "the end of the fit")
    taught, words = teaching.result().success, teaching.result().message
    assert not taught and "set aside" in words and "has 7 good parts" in words
    wrist.look(0, "hole")
    taught, words = ask(ros, "teach_bad")
    assert taught and "1 of 1 (100%) bad parts" in words

    heard["heat_map"].clear()
    wrist.look(0, "hole")
    passed, words = ask(ros, "check")
    assert not passed and words.startswith("fail")
    ros.until(
        lambda: heard["heat_map"] and heard["score"][-1].data > 1 and heard["result"][-1].data == "fail"
    )
    heat, overlay = heard["heat_map"][0], heard["overlay"][-1]
    assert (heat.encoding, heat.header.frame_id, overlay.encoding, overlay.width) == (
        "32FC1",
        "wrist",
        "rgb8",
        320,
    )
    assert np.frombuffer(heat.data, np.float32).reshape(240, 320)[wrist.mask].mean() > 1
    wrist.look(5)
    passed, words = ask(ros, "check")
    assert not passed and words.startswith("unknown: this pose has not been taught")
    assert node.stop() == 0 and "Traceback" not in node.output

    ros.start("inspector", remap={"image": "camera", "__node": "again"}, model=model, input_timeout=30)
    wrist.look(0)
    assert ros.call(Trigger, "again/check").success
    assert ros.set_parameter("again", "sensitivity", 10).successful
    assert ros.call(Trigger, "again/check").message.startswith("fail")
    assert ros.call(Trigger, "again/forget").success
    assert Inspector.load(model).model.poses == []
    model.write_text("written by another program")
    assert "not saved" in ros.call(Trigger, "again/teach").message
    assert model.read_text() == "written by another program"


def test_a_stopped_camera_lost_joints_or_a_moving_arm_give_unknown(ros):
    wrist = Wrist(ros, compressed=True)
    options = {"image_transport": "compressed", "least_parts": 1, "input_timeout": 30, "settle_seconds": 1}
    ros.start("inspector", remap={"image": "camera"}, **options)
    wrist.look(0)
    taught, words = ask(ros, "teach")
    assert taught and "Not saved" in words
    assert ask(ros, "check")[0]

    assert ros.set_parameter("inspector", "input_timeout", 1.0).successful
    picture, joints = wrist.picture, wrist.joints
    for wrist.picture, wrist.joints, wrist.speed, reason in (
        (None, joints, 0.0, "unknown: no picture"),
        (picture, None, 0.0, "unknown: no joints"),
        (picture, joints, 0.02, "keeps moving"),
    ):
        ros.spin(0.5)
        passed, words = ask(ros, "check")
        assert not passed and reason in words
        assert not ask(ros, "teach")[0]


def test_a_foreign_model_gives_one_line_and_is_left_alone(ros, tmp_path):
    (tmp_path / "notes.npz").write_text("mine")
    node = ros.start("inspector", model=tmp_path / "notes.npz")
    assert node.wait() == 2
    assert len(node.output.splitlines()) == 1 and "no inspector model" in node.output
    assert (tmp_path / "notes.npz").read_text() == "mine"
