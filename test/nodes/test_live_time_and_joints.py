"""Faulty clocks and awkward joint topics raise no alarm live, and hide none."""

import pytest

pytest.importorskip("rclpy")

from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState
from support import traffic as trouble
from support.live import INTRUSION, Joints, Robot, Watcher, traffic

ARM, FINGERS = tuple(range(7)), (7, 8)


def check_calm_then_alarm(watcher, robot, messages):
    """Normal work up to the intrusion must be judged and quiet, and the intrusion caught."""
    split = max(i for i, message in enumerate(messages) if message.t < INTRUSION.start)
    robot.play(messages[:split])
    calm = list(watcher.frames)
    robot.play(messages[split:])
    assert {report["state"] for report in calm} == {"watching"}
    assert sum(report["confidence"] != "nan" for report in calm) > len(calm) / 2
    robot.ros.until(lambda: any(report["cause"] == "intrusion" for report in watcher.frames), "an alarm")
    watcher.check_clean_exit()


CLOCKS = {
    "zero": lambda m: trouble.zeroed(m, "all"),
    "400 ms off, and frames lost": lambda m: trouble.lossy(trouble.stepped(m, "camera", 0.4), "camera", 0.2),
    "3 h off, repeated and backward": lambda m: trouble.stuttering(
        trouble.stuttering(trouble.stepped(m, "camera", 10800), "camera", 17), "joints", 23, back=0.3
    ),
    "looped": lambda m: trouble.played([each for each in m if each.t < 4], 1) + trouble.paused(m, 0, 2.01),
}


@pytest.mark.parametrize("clock", CLOCKS)
def test_stamps(ros, patient, clock):
    watcher, robot = Watcher(ros, **patient), Robot(ros, INTRUSION).connect()
    check_calm_then_alarm(watcher, robot, CLOCKS[clock](traffic(2, 8)))
    if clock == "zero":
        assert watcher.process.output.count("image stamps are zero") == 1
    if "lost" in clock:
        assert int(watcher.frames[-1]["dropped"]) > 5


def test_a_frankas_arm_and_gripper_are_merged_without_velocities(ros, patient):
    topics = ["franka/joint_states", "franka_gripper/joint_states"]
    watcher = Watcher(ros, joint_topics=topics, **patient)
    joints = (Joints(topics[0], ARM, "empty"), Joints(topics[1], FINGERS, "nan", every=33))
    check_calm_then_alarm(
        watcher, Robot(ros, INTRUSION, joints=joints).connect(), traffic(2, 8, joint_rate=500)
    )


def test_publishers_on_one_topic_are_merged_by_name_in_any_order(ros, patient):
    joints = (Joints(indices=(6, 2, 0, 4)), Joints(indices=(8, 7, 5, 3, 1), every=2), Joints(indices=(0, 6)))
    watcher = Watcher(ros, **patient)
    check_calm_then_alarm(watcher, Robot(ros, INTRUSION, joints=joints).connect(), traffic(2, 8))


def test_contradicting_publishers_are_reported_as_a_conflict(ros, patient):
    watcher = Watcher(ros, **patient)
    robot = Robot(ros, joints=(Joints(), Joints(offset=0.7))).connect()
    robot.work_until(lambda: "contradict" in watcher.process.output, "the conflict")
    assert "joint_mismatch" not in {report["cause"] for report in watcher.frames}


def test_another_robots_joint_names_are_blind_with_what_differs(ros, cell_model):
    watcher, robot = Watcher(ros, model=cell_model), Robot(ros, joints=()).connect()
    joints = ros.publisher(JointState, "joint_states")

    def told():
        joints.publish(JointState(name=["panda_joint1"], position=[0.0]))
        return watcher.frames and watcher.frames[-1].get("problem")

    problem = robot.work_until(told, "the reason")
    assert "panda_joint1" in problem
    assert "fr3_joint1" in problem
    assert watcher.frames[-1]["state"] == "blind"


def test_odometry_alone_reaches_the_model(ros):
    watcher = Watcher(ros, learn_seconds=8, input_timeout=10)
    robot, odom = Robot(ros, joints=()).connect(), ros.publisher(Odometry, "odom", reliable=False)
    ros.until(odom.get_subscription_count, "a best-effort subscription")
    send_image = robot.send

    def send(message):
        if message.source == "camera":
            return send_image(message)
        odometry = Odometry()
        odometry.header.stamp.sec, odometry.header.stamp.nanosec = divmod(round(message.stamp * 1e9), 10**9)
        odometry.twist.twist.angular.z = float(robot.cell.joints(message.t)[1][0])
        return odom.publish(odometry)

    robot.send = send
    robot.work_until(lambda: "odom_turn" in watcher.process.output, "a model with odometry", rate=4)
