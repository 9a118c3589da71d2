"""Each launch file, run by the real `launch`. test_launch_plans.py tests their logic without it."""

import os
import sys

import pytest

pytest.importorskip("launch_pytest")

import launch_pytest
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch.launch_description_sources import AnyLaunchDescriptionSource
from launch_ros.actions import PushRosNamespace
from rcl_interfaces.srv import GetParameters
from std_msgs.msg import Bool
from support.bags import cell_messages, write_ros2
from support.live import INTRUSION, SIZE, Joints, Robot, Watcher
from support.ros import ROOT

from dense_armor_ros.cli.main import COMMANDS
from dense_armor_ros.recordings.cell.script import SimulatedCell
from launch import LaunchDescription

ALARM = ("alarm", "intrusion")


@pytest.fixture
def launched(tmp_path, monkeypatch):
    """Gives the description of a launch file, in an install space that holds this checkout."""
    prefix = tmp_path / "install"
    share, executables = prefix / "share/dense_armor_ros", prefix / "lib/dense_armor_ros"
    index = prefix / "share/ament_index/resource_index/packages"
    for folder in (share, executables, index):
        folder.mkdir(parents=True)
    (index / "dense_armor_ros").touch()
    for folder in ("launch", "config"):
        (share / folder).symlink_to(ROOT / folder)
    for command in COMMANDS:
        (executables / command).write_text(
            f'#!/bin/sh\nexec "{sys.executable}" -m dense_armor_ros {command} "$@"'
        )
        (executables / command).chmod(0o755)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(prefix), prepend=os.pathsep)
    monkeypatch.setenv("PYTHONPATH", str(ROOT), prepend=os.pathsep)

    def describe(name, *, before=(), after=(), **arguments):
        included = include(share / f"launch/{name}.launch.py", **arguments)
        return LaunchDescription([*before, included, *after, launch_pytest.actions.ReadyToTest()])

    return describe


def include(file, **arguments):
    given = [(key, str(value)) for key, value in arguments.items()]
    return IncludeLaunchDescription(AnyLaunchDescriptionSource(str(file)), launch_arguments=given)


def parameter(ros, node, name):
    return ros.call(GetParameters, f"{node}/get_parameters", GetParameters.Request(names=[name])).values[0]


@launch_pytest.fixture
def monitor(ros, launched, tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text("dense_armor:\n  ros__parameters:\n    sensitivity: 3\n    learn_seconds: 30\n")
    return launched("mobile", params_file=file, sensitivity=2)


@pytest.mark.launch(fixture=monitor)
def test_arguments_override_the_users_file_which_overrides_the_robots(ros):
    assert parameter(ros, "/dense_armor", "sensitivity").double_value == 2
    assert parameter(ros, "/dense_armor", "learn_seconds").double_value == 30


@launch_pytest.fixture
def franka(ros, launched, patient):
    return launched("franka", namespace="left", guard="franka", rviz="true", **patient)


@pytest.mark.launch(fixture=franka)
def test_franka_merges_arm_and_gripper_in_a_namespace_and_stops(ros):
    stops = ros.listen(Bool, "/left/guard/stop")
    watcher = Watcher(ros, name="/left/dense_armor", process=None)
    arm = Joints("/left/franka/joint_states", tuple(range(7)))
    gripper = Joints("/left/franka_gripper/joint_states", (7, 8), every=4)
    robot = Robot(ros, INTRUSION, image="/camera/camera/color/image_raw", joints=(arm, gripper)).connect()
    robot.t = 3.0
    robot.work_until(lambda: watcher.now == ALARM, "the alarm")
    assert watcher.frames[-1].t > INTRUSION.start
    assert watcher.frames[-1]["confidence"] != "nan"
    ros.until(lambda: stops and stops[-1].data, "the stop")
    actions = parameter(ros, "/left/guard", "cancel_actions").string_array_value
    assert actions == ["fr3_arm_controller/follow_joint_trajectory"]


@launch_pytest.fixture
def mobile(ros, launched, cell_model):
    return launched("mobile", namespace="tb", image="front,/rear", model=f"{cell_model},", input_timeout=10)


@pytest.mark.launch(fixture=mobile)
def test_each_camera_gets_its_own_node_and_model(ros):
    for number, image, state in ((1, "/tb/front", "watching"), (2, "/rear", "learning")):
        watcher = Watcher(ros, name=f"/tb/dense_armor_{number}", process=None)
        robot = Robot(ros, image=image, joints=(Joints("/tb/joint_states"),)).connect()
        robot.work_until(lambda watcher=watcher: watcher.frames, "a report")
        assert watcher.frames[0]["state"] == state
    assert ros.node.count_subscribers("/tb/odom") == 2


@launch_pytest.fixture
def replay(ros, launched, patient, tmp_path):
    bag = write_ros2(tmp_path / "bag", cell_messages(SimulatedCell(SIZE, faults=[INTRUSION]), 2, 8))
    return launched("replay", recording=bag, rate=2, loop=True, **patient)


@pytest.mark.launch(fixture=replay)
def test_replay_plays_a_bag_into_the_monitor(ros):
    watcher = Watcher(ros, process=None)
    ros.until(lambda: watcher.now == ALARM, "the alarm")
    assert watcher.frames[-1].t > INTRUSION.start


@launch_pytest.fixture
def demo(ros, launched):
    return launched("demo", domain=os.environ["ROS_DOMAIN_ID"])


@pytest.mark.launch(fixture=demo)
def test_the_demo_learns_from_the_cell(ros):
    watcher = Watcher(ros, process=None)
    ros.until(lambda: watcher.now == ("learning", ""), "learning")
    ros.until(lambda: watcher.health("/joint_states").message == "receiving", "the joints")


@launch_pytest.fixture
def inspector(ros, launched):
    return launched("inspector", namespace="cell", image="wrist")


@pytest.mark.launch(fixture=inspector)
def test_the_inspector_starts_on_its_camera(ros):
    ros.until(lambda: ros.node.count_subscribers("/cell/wrist"), "its subscription")


@launch_pytest.fixture
def pipeline(ros, launched):
    return launched("pipeline", pipeline="flow", namespace="cell", image="wrist", rviz="true")


@pytest.mark.launch(fixture=pipeline)
def test_an_example_pipeline_starts_by_its_name(ros):
    ros.until(lambda: ros.node.count_subscribers("/cell/wrist"), "its subscription")
    ros.until(lambda: ros.node.count_publishers("/cell/pipeline/mask"), "its mask")


@launch_pytest.fixture(params=["", "left"])
def guarded(request, ros, launched, tmp_path):
    file = tmp_path / "mine.yaml"
    file.write_text("/**/guard:\n  ros__parameters:\n    monitors: [/far]\n    cmd_vel_out: base\n")
    return launched("mobile", namespace=request.param, params_file=file, guard="nav2"), request.param


@pytest.mark.launch(fixture=guarded)
def test_the_guard_takes_the_users_file_over_ours_and_keeps_the_launched_monitor(ros, guarded):
    guard = f"/{guarded[1]}/guard".replace("//", "/")
    assert parameter(ros, guard, "monitors").string_array_value == ["dense_armor", "/far"]
    assert parameter(ros, guard, "cmd_vel_out").string_value == "base"


def robot_arguments():
    """As a TurtleBot 4's and Nav2's bringups declare them."""
    return [
        DeclareLaunchArgument("model", default_value="lite", choices=["standard", "lite"]),
        DeclareLaunchArgument("use_sim_time", default_value="true", choices=["true", "false"]),
        DeclareLaunchArgument("params_file", default_value="/opt/nav2_params.yaml"),
        DeclareLaunchArgument("autostart", default_value="false"),
        DeclareLaunchArgument("namespace", default_value="theirs"),
    ]


@pytest.fixture
def configurations():
    return {}


@launch_pytest.fixture(params=["before", "after"])
def bringup(request, ros, launched, cell_model, configurations):
    parts = {"before": [], "after": [], request.param: robot_arguments()}
    parts["after"].append(
        OpaqueFunction(function=lambda context: configurations.update(context.launch_configurations))
    )
    return launched("mobile", model=cell_model, **parts)


@pytest.mark.launch(fixture=bringup)
def test_in_a_robots_bringup_values_are_neither_taken_nor_leaked(ros, cell_model, configurations):
    assert parameter(ros, "/dense_armor", "model").string_value == str(cell_model)
    assert parameter(ros, "/dense_armor", "autostart").bool_value
    assert not parameter(ros, "/dense_armor", "use_sim_time").bool_value
    assert configurations == {each.name: each.default_value[0].text for each in robot_arguments()}


@launch_pytest.fixture
def xml_bringup(ros, launched, tmp_path):
    pytest.importorskip("launch_xml")
    ours = "$(find-pkg-share dense_armor_ros)/launch/monitor.launch.py"
    (tmp_path / "robot.launch.xml").write_text(
        f"""<launch>
          <arg name="model" default="lite"/>
          <include file="{ours}">
            <arg name="name" value="$(var model)"/>
            <arg name="sensitivity" value="3"/>
          </include>
          <include file="{ours}"/>
        </launch>"""
    )
    robot = include(tmp_path / "robot.launch.xml", sensitivity=5)
    return LaunchDescription([PushRosNamespace("tb"), robot, launch_pytest.actions.ReadyToTest()])


@pytest.mark.launch(fixture=xml_bringup)
def test_two_includes_keep_their_values_apart_and_follow_a_pushed_namespace(ros):
    assert parameter(ros, "/tb/lite", "sensitivity").double_value == 3
    assert parameter(ros, "/tb/dense_armor", "sensitivity").double_value == 1
