"""The guard in a process of its own, among real rclpy peers that stand for a robot's nodes."""

import math
import signal
from functools import partial

import numpy as np
import pytest

pytest.importorskip("rclpy")

from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from rclpy.action import ActionClient, ActionServer, CancelResponse
from std_msgs.msg import Bool, Float32
from std_srvs.srv import SetBool, Trigger
from support.live import INTRUSION, Robot, Watcher
from support.ros import ROOT

from dense_armor_ros.messages.outputs import Outputs
from dense_armor_ros.monitor.verdict import Verdict

WATCHING = Verdict(0.0, "watching", 0.3)
COVERED = Verdict(0.0, "alarm", 3.0, "camera_covered")
IN_THE_CORNER = Verdict(0.0, "alarm", 3.0, "intrusion", mask=np.pad(np.full((5, 5), 255, np.uint8), (0, 25)))
CORNER = "'corner: 0,0 0.3,0 0.3,0.3 0,0.3'"
FORWARD = Twist(linear=Vector3(x=0.4), angular=Vector3(z=-1.0))


class Guarded:
    """A guard node. Unless a real monitor runs, the peer reports `verdict` to it 20 times a second."""

    def __init__(self, ros, *files, verdict=WATCHING, report_timeout=30, **parameters):
        self.ros, self.verdict = ros, verdict
        options = ["--ros-args", *(word for file in files for word in ("--params-file", file)), "--"]
        self._start = partial(ros.start, "guard", *options, report_timeout=report_timeout, **parameters)
        self.process = self._start()
        self.statuses = ros.listen(DiagnosticArray, "guard/status")
        if verdict:
            self._reports = ros.publisher(DiagnosticArray, "dense_armor/report")
            ros.node.create_timer(0.05, self._report)

    def _report(self):
        if self.verdict:
            self._reports.publish(dict(Outputs().messages(self.verdict, None, ["report"]))["report"])

    def __getitem__(self, key):
        values = self.statuses[-1].status[0].values if self.statuses else []
        return {pair.key: pair.value for pair in values}.get(key, "")

    def reach(self, level, verdict=None):
        self.verdict = verdict or self.verdict
        self.ros.until(lambda: self["level"] == level, f"the level {level}")
        return self

    def restart(self, number):
        self.process.stop(number)
        self.ros.spin(0.1)
        self.statuses.clear()
        self.process = self._start()

    def reset(self):
        return self.ros.call(Trigger, "guard/reset")

    def release(self):
        self.verdict = WATCHING
        self.ros.until(lambda: self.reset().success, "a reset")
        self.reach("go")


class Controller:
    """An action server whose goals run until they are cancelled, and a client that sends it goals."""

    def __init__(self, ros, action):
        self._ros, self._type = ros, pytest.importorskip("test_msgs.action").Fibonacci
        self._goals = []
        self.answer = CancelResponse.ACCEPT
        self._server = ActionServer(
            ros.node,
            self._type,
            action,
            lambda goal: self._type.Result(),
            handle_accepted_callback=self._goals.append,
            cancel_callback=lambda goal: self.answer,
        )
        self._client = ActionClient(ros.node, self._type, action)

    def new_goal(self):
        self._ros.until(self._client.server_is_ready, "the action")
        before = len(self._goals)
        self._client.send_goal_async(self._type.Goal())
        return self._ros.until(lambda: self._goals[before:], "the goal")[0]


def serve(ros, kind, name, calls, failures=0):
    def answer(request, response):
        calls.append(getattr(request, "data", name))
        response.success = len(calls) > failures
        return response

    return ros.node.create_service(kind, name, answer)


def test_the_lock_is_steady_latches_and_closes_when_the_monitor_or_the_guard_ends(ros):
    stops, scales = ros.listen(Bool, "guard/stop"), ros.listen(Float32, "guard/speed_scale")
    guard = Guarded(ros, verdict=Verdict(0.0, "learning"), report_timeout=0.8, use_sim_time=True)
    ros.until(lambda: guard["reason"] == "dense_armor is learning" and len(stops) > 10, "a steady stop")
    assert all(each.data for each in stops)
    guard.reach("go", WATCHING).reach("stop", COVERED)
    ros.until(lambda: guard["latched"] == "true", "the latch")
    assert not (refusal := guard.reset()).success
    assert "dense_armor" in refusal.message
    guard.verdict = WATCHING
    ros.until(lambda: "waiting for a reset" in guard["reason"], "calm")
    assert (stops[-1].data, scales[-1].data) == (True, 0.0)
    guard.release()
    ros.until(lambda: (stops[-1].data, scales[-1].data) == (False, 1.0), "the release")
    guard.verdict = None
    ros.until(lambda: guard["reason"] == "dense_armor is silent" and stops[-1].data, "the stop")
    guard.reach("go", WATCHING)
    assert guard.process.stop(signal.SIGTERM) == 0
    ros.until(lambda: guard["reason"] == "the guard has ended" and stops[-1].data, "a last stop")
    assert "Traceback" not in guard.process.output


def test_a_latch_outlasts_a_kill_and_a_restart_and_so_does_its_reset(ros):
    guard = Guarded(ros, verdict=COVERED)
    ros.until(lambda: "camera_covered" in guard.process.output, "the stop")
    guard.verdict = WATCHING
    for number in (signal.SIGKILL, signal.SIGTERM):
        guard.restart(number)
        ros.until(lambda: guard["reason"] == "dense_armor: camera_covered; waiting for a reset", "the latch")
        assert ": go" not in guard.process.output
    guard.release()
    guard.restart(signal.SIGKILL)
    guard.reach("go")


def test_a_guard_that_cannot_keep_its_latch_says_so_starts_latched_and_works(ros, tmp_path):
    (tmp_path / "ros_home").write_text("no folder")
    guard = Guarded(ros)
    ros.until(lambda: "waiting for a reset" in guard["reason"] and "ROS_HOME" in guard["problem"], "a latch")
    guard.release()
    guard.reach("stop", COVERED)
    (tmp_path / "ros_home").unlink()
    ros.until(lambda: not guard["problem"], "another try")
    assert "camera_covered" in next(tmp_path.rglob("guard.latch")).read_text()


@pytest.mark.parametrize(("kind", "reliable"), [(Twist, True), (TwistStamped, False)])
def test_nav2_is_slowed_stopped_and_cancelled(ros, kind, reliable):
    navigator = Controller(ros, "navigate_to_pose")
    nav2, base = ros.publisher(kind, "cmd_vel_unguarded", reliable=reliable), ros.listen(kind, "cmd_vel")
    guard = Guarded(ros, ROOT / "config/guard/nav2.yaml", slow_zones=f"[{CORNER}]", slow_scale=0.5)

    def speeds():
        return [(twist.linear.x, twist.angular.z) for twist in (getattr(m, "twist", m) for m in base)]

    def drive(expected, twist=FORWARD):
        command = twist if kind is Twist else TwistStamped(twist=twist)
        if kind is TwistStamped:
            command.header.frame_id, command.header.stamp.sec = "base_link", 100
        base.clear()
        ros.until(lambda: speeds()[-1:] == [expected], str(expected), each=lambda: nav2.publish(command))

    guard.reach("go")
    ros.until(lambda: "navigate_to_pose" not in guard["problem"], "the action to be found")
    drive((0.4, -1.0))
    assert "no server offers the action /follow_waypoints" in guard["problem"]
    goal = navigator.new_goal()
    drive((0.0, 0.0), Twist(linear=Vector3(x=math.nan)))
    guard.reach("slow", IN_THE_CORNER)
    drive((0.2, -0.5))
    assert not goal.is_cancel_requested
    guard.verdict = COVERED
    ros.until(lambda: speeds()[-1] == (0.0, 0.0) and goal.is_cancel_requested, "a zero, unasked")
    if kind is TwistStamped:
        assert base[-1].header.frame_id == "base_link"
        assert (100, 0) < (base[-1].header.stamp.sec, base[-1].header.stamp.nanosec) < (200, 0)
    drive((0.0, 0.0))
    ros.spin(0.3)
    guard.release()
    assert set(speeds()) == {(0.0, 0.0)}
    drive((0.4, -1.0))


def test_a_frankas_trajectory_is_cancelled_and_so_is_one_that_is_sent_during_the_stop(ros):
    arm = Controller(ros, "fr3_arm_controller/follow_joint_trajectory")
    guard = Guarded(ros, ROOT / "config/guard/franka.yaml").reach("go")
    ros.until(lambda: not guard["problem"], "the controller to be found")
    ros.spin(0.3)
    first = arm.new_goal()
    ros.spin(0.3)
    assert not first.is_cancel_requested
    guard.reach("stop", COVERED)
    ros.until(lambda: first.is_cancel_requested, "the cancel")
    arm.answer = CancelResponse.REJECT
    second = arm.new_goal()
    ros.until(lambda: "refuses to cancel" in guard["problem"], "word of the refusal")
    arm.answer = CancelResponse.ACCEPT
    ros.until(lambda: second.is_cancel_requested, "the second cancel")
    guard.release()
    third = arm.new_goal()
    ros.spin(0.5)
    assert not third.is_cancel_requested


def test_servo_is_paused_and_resumed_by_either_kind_of_service(ros):
    jazzy, humble = [], []
    serve(ros, Trigger, "old/pause_servo", humble)
    serve(ros, Trigger, "old/unpause_servo", humble)
    services = {"pause_services": "[old/pause_servo, pause_servo]", "resume_services": "old/unpause_servo"}
    guard = Guarded(ros, verdict=COVERED, **services)
    ros.until(
        lambda: "no server offers /pause_servo" in guard["problem"] and humble, "word of the absent one"
    )
    serve(ros, SetBool, "pause_servo", jazzy, failures=1)
    ros.until(lambda: len(jazzy) > 1 and not guard["problem"], "a second try")
    assert (set(jazzy), set(humble)) == ({True}, {"old/pause_servo"})
    guard.release()
    ros.until(lambda: (jazzy[-1], humble[-1]) == (False, "old/unpause_servo"), "the resume")
    calls = len(jazzy), len(humble)
    ros.spin(1.3)
    assert (len(jazzy), len(humble)) == calls
    guard.verdict = COVERED
    ros.until(lambda: (jazzy[-1], humble[-1]) == (True, "old/pause_servo"), "the next pause")


def test_a_real_monitors_intrusion_stops_it_in_a_zone(ros, patient, tmp_path):
    shared = tmp_path / "cell.yaml"
    shared.write_text(
        "/**:\n  ros__parameters:\n    input_timeout: 10\n"
        "guard:\n  ros__parameters:\n    go_causes: [intrusion]\n"
        "    stop_zones: ['table: 0.3,0.3 1,0.3 1,1 0.3,1']\n"
    )
    guard = Guarded(ros, shared, verdict=None)
    watcher, robot = Watcher(ros, **patient), Robot(ros, INTRUSION).connect()
    robot.t = 3.0
    robot.work_until(lambda: guard["latched"] == "true", "the stop")
    assert "dense_armor: intrusion in table" in guard["reason"]
    assert watcher.frames[-1].t > INTRUSION.start
    robot.work_until(lambda: guard.reset().success, "a reset")
    assert watcher.frames[-1].t > INTRUSION.end - 0.5
    assert "unknown parameter" not in guard.process.output


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-p", "cmd_vel_in:=cmd_vel", "-p", "cmd_vel_out:=/cmd_vel"], "both /cmd_vel"),
        (["-p", "cancel_actions:=no such"], "no such"),
        (["-r", "__ns:=/left", "--params-file", "guard.yaml"], "not for /left/guard"),
    ],
)
def test_a_configuration_that_could_not_work_ends_it_with_one_line(ros, tmp_path, arguments, words):
    (tmp_path / "guard.yaml").write_text("guard:\n  ros__parameters:\n    cancel_actions: [arm]\n")
    process = ros.python("-m", "dense_armor_ros", "guard", "--ros-args", *arguments)
    assert process.wait() == 2
    assert words in process.output
    assert "Traceback" not in process.output
