"""Publishers that come, go, differ and misbehave, against the real node."""

import signal
import time

import numpy as np
import pytest

pytest.importorskip("rclpy")

from diagnostic_msgs.msg import DiagnosticStatus
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CompressedImage, Image, JointState
from std_msgs.msg import Bool, Float32
from support.live import Robot, Watcher

from dense_armor_ros.messages.standard import Header, image_message, joint_state_message

CALM = ("watching", "")


def test_it_follows_publishers_that_start_first_and_restart_with_another_reliability(ros, patient):
    robot = Robot(ros, reliable=False, size=(160, 120))
    watcher = Watcher(ros, **patient)
    for reliability in ("best_effort", "reliable", "best_effort"):
        before = len(watcher.frames)

        def matched(reliability=reliability, before=before):
            camera, joints = watcher.health("/image"), watcher.health("/joint_states")
            said = (camera.message, camera.values[2].value, joints.message)
            return said == ("receiving", reliability, "receiving") and len(watcher.frames) > before + 10

        robot.work_until(matched, reliability)
        for publisher in (robot.camera, *robot.joints.values()):
            ros.node.destroy_publisher(publisher)
        t, robot = robot.t, Robot(ros, reliable=reliability != "reliable", size=(160, 120))
        ros.spin(0.5)
        robot.t = t + 1
    assert "alarm" not in {report["state"] for report in watcher.reports}


def test_when_nothing_arrives_it_is_blind_and_says_why(ros):
    ros.publisher(Image, "/camera/image_raw")
    watcher = Watcher(ros, remap={"image": "/camera/image_rw"})
    alarms = ros.listen(Bool, "/dense_armor/alarm", latched=True)
    ros.until(lambda: watcher.now == ("blind", "no_images") and alarms and alarms[-1].data, "blindness")

    def says(words):
        ros.until(lambda: words in watcher.health("/camera/image_rw").message, words)
        ros.until(lambda: words in watcher.process.output, f"{words} in the log")
        assert watcher.health("/camera/image_rw").level == DiagnosticStatus.ERROR

    says("no such topic: nobody publishes /camera/image_rw. Near ones: /camera/image_raw")
    assert "/dense_armor/overlay" not in watcher.process.output
    other = ros.python("-c", OTHER_TYPE)
    says("another type: /camera/image_rw carries sensor_msgs/msg/CompressedImage")
    other.stop()
    ros.publisher(Image, "/camera/image_rw", reliable=False)
    says("best-effort QoS")
    assert watcher.health("/odom").level == DiagnosticStatus.OK


OTHER_TYPE = """
import rclpy, sensor_msgs.msg
rclpy.init()
node = rclpy.create_node("driver")
node.create_publisher(sensor_msgs.msg.CompressedImage, "/camera/image_rw", 1)
try:
    rclpy.spin(node)
finally:
    node.destroy_node()
"""


def test_a_stopped_camera_or_joint_stream_is_blind_within_a_second_with_sim_time_paused(ros, cell_model):
    watcher, robot = Watcher(ros, model=cell_model, use_sim_time=True), Robot(ros).connect()
    scores = ros.listen(Float32, "/dense_armor/score")
    ros.publisher(Clock, "/clock").publish(Clock())
    for cause, left in (("no_images", "joints"), ("no_joints", "camera")):

        def seconds_to_blindness(cause=cause, left=left):
            robot.work(1)
            robot.work_until(lambda: watcher.now == CALM, "recovery")
            stopped = time.monotonic()
            robot.work_until(lambda: watcher.now == ("blind", cause), cause, sources=(left,), rate=1)
            return time.monotonic() - stopped

        assert any(seconds_to_blindness() < 1.1 for _ in range(5))  # a busy machine may spoil a try
        robot.work(0.4, sources=(left,), rate=1)
        assert np.isnan(scores[-1].data)
    robot.work_until(lambda: watcher.now == CALM, "recovery")
    assert "alarm" not in {report["state"] for report in watcher.reports}


def test_when_behind_it_goes_to_the_newest_frame_and_counts_the_rest(ros, patient):
    watcher, robot = Watcher(ros, **patient), Robot(ros, size=(160, 120)).connect()
    robot.work(2)
    watcher.process.popen.send_signal(signal.SIGSTOP)
    robot.work(0.8, rate=1)
    watcher.process.popen.send_signal(signal.SIGCONT)
    robot.work(1)
    ros.until(lambda: watcher.frames[-1].t > robot.t - 0.1, "the newest frame")
    missed = round(robot.t * 15) - len(watcher.frames)
    assert missed > 0
    assert int(watcher.frames[-1]["dropped"]) == missed
    assert {report["state"] for report in watcher.frames} == {"watching"}


def test_large_images_go_on_after_the_queue_is_made_shorter(ros, patient):
    watcher, robot = Watcher(ros, **patient), Robot(ros, size=(1280, 960)).connect()
    robot.work_until(lambda: len(watcher.frames) > 8, "reports", rate=0.5)
    assert watcher.frames[-1]["score"] != "nan"


def test_no_message_kills_the_node(ros, patient):
    watcher, robot = Watcher(ros, **patient), Robot(ros).connect()
    (joints,), odom = robot.joints.values(), ros.publisher(Odometry, "odom")
    robot.work(1)
    for width, height, step, length in (
        (8, 0, 24, 0),
        (8, 6, 0, 144),
        (8, 6, 24, 10),
        (2**31, 2**31, 24, 144),
    ):
        robot.camera.publish(
            Image(width=width, height=height, step=step, encoding="rgb8", data=bytes(length))
        )
        robot.work(0.2)
    robot.work_until(lambda: watcher.frames[-1]["unusable"] != "0", "the count")
    assert watcher.now == CALM

    random = np.random.default_rng(0)
    names = [f"fr3_joint{i}" for i in range(1, 8)]
    for round_ in range(60):
        header = Header(int(random.integers(-(2**31), 2**31)), int(random.integers(2**32)), "x")
        wild = random.choice([np.nan, np.inf, -1e308, 1e308, 0.0], 7)
        joints.publish(joint_state_message(header, names, wild[: 7 - round_ % 2], wild))
        joints.publish(
            JointState(name=[f"j{round_}-{i}" for i in range(300 * (round_ % 2) + 1)], position=[0.0])
        )
        twist = Odometry()
        twist.twist.twist.linear.x = random.choice([np.nan, 1e300])
        odom.publish(twist)
        shape = [(1, 1), (240, 320), (3, 2000), (240, 320, 3)][round_ % 4]
        dtype = random.choice([np.uint8, np.uint16] + [np.float32] * (len(shape) == 2))
        image = bytearray(image_message(header, random.integers(0, 255, shape).astype(dtype)))
        image[random.integers(12, 48)] ^= 0xFF * (round_ % 3 == 0)
        robot.camera.publish(bytes(image))
        ros.spin(0.01)
    robot.work(2)
    robot.work_until(lambda: watcher.now == CALM and float(watcher.frames[-1]["score"]) < 1, "recovery")
    watcher.check_clean_exit()


def test_damaged_jpegs_are_counted_and_in_the_end_mean_blind(ros, cell_model):
    watcher = Watcher(ros, model=cell_model, image_transport="compressed")
    camera = ros.publisher(CompressedImage, "image/compressed")
    damaged = CompressedImage(format="jpeg", data=b"\xff\xd8" + bytes(99))
    ros.until(
        lambda: "cannot be decoded" in watcher.health("/image/compressed").message,
        each=lambda: camera.publish(damaged),
    )
    ros.until(lambda: watcher.now == ("blind", "no_images"), each=lambda: camera.publish(damaged))
    assert watcher.process.output.count("damaged") == 1


def test_another_aspect_ratio_is_blind_with_the_reason_until_the_right_camera_comes(ros, patient):
    watcher, wide = Watcher(ros, **patient), Robot(ros, size=(320, 180)).connect()
    wide.work_until(lambda: len(watcher.frames) > 5, "reports")
    assert watcher.now[0] == "blind"
    assert "320x180" in watcher.frames[-1]["problem"]
    assert watcher.process.output.count("320x180") == 1
    Robot(ros).work_until(lambda: watcher.now == CALM, "recovery")
    assert "problem" not in watcher.frames[-1]
