"""The shipped parameter files, on the topics that those robots' drivers publish."""

import pytest
from support.live import Joints, Robot, Watcher
from support.ros import ROOT

GRIPPERS = ["franka_gripper", "fr3_gripper", "panda_gripper"]


@pytest.mark.parametrize("gripper", GRIPPERS)
def test_a_frankas_gripper_is_found_under_each_name_and_the_others_are_not_missed(ros, gripper):
    process = ros.start("monitor", "--ros-args", "--params-file", ROOT / "config/franka.yaml", "--")
    watcher = Watcher(ros, process=process)
    joints = (
        Joints("franka/joint_states", tuple(range(7))),
        Joints(f"{gripper}/joint_states", (7, 8), every=4),
    )
    robot = Robot(ros, joints=joints).connect()

    def messages():
        return {name: watcher.health(f"/{name}/joint_states").message for name in GRIPPERS}

    expected = dict.fromkeys(GRIPPERS, "silent, and not needed") | {gripper: "receiving"}
    robot.work_until(lambda: watcher.now == ("learning", "") and messages() == expected, "the gripper")
