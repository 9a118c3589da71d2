"""A simulated TurtleBot 4, whose joint_state_publisher sends zeros on the topic of the true wheels."""

import pytest
from support import scenes
from support.ros import ROOT
from support.stories import Story, deliver, traffic_for

from dense_armor_ros.monitor.monitor import Monitor
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.monitor.training.learner import Learner
from dense_armor_ros.nodes.settings import NodeSettings
from dense_armor_ros.parameters.definition import describe, from_values
from dense_armor_ros.parameters.file import read_params_file

KNOWN = [*describe(Settings), *describe(NodeSettings)]
SETTINGS = from_values(Settings, read_params_file(ROOT / "config/mobile.yaml", KNOWN), KNOWN)
WHEEL_DROPS = ("wheel_drop_left_joint", "wheel_drop_right_joint")


def drive(sink, seed, seconds, more_joints):
    scene, frames = scenes.mobile(seed, odometry=True), []
    names = (*scene.names, *more_joints)
    for message in traffic_for(seconds):
        verdict = deliver(sink, scene, message)
        if message.source == "camera":
            frames.append((message.t, verdict))
        elif round(message.t * 50) % 5 == 0:
            sink.add_joints(
                names, [0.0] * len(names), (), message.stamp + 0.01, message.arrival + 0.01, "joint_states"
            )
    return Story(frames)


@pytest.mark.parametrize("more_joints", [(), WHEEL_DROPS])
def test_the_wheels_are_not_learned(more_joints):
    learner = Learner(SETTINGS)
    drive(learner, 1, 8, more_joints)
    assert {"left_wheel", "odom_forward"} & set(learner.normal_work().joint_names) == {"odom_forward"}


def test_the_mobile_defaults_are_not_blind():
    learner = Learner(SETTINGS)
    drive(learner, 1, 40, WHEEL_DROPS)
    story = drive(Monitor(learner.finish(), SETTINGS), 1, 8, WHEEL_DROPS)
    assert "blind" not in {verdict.state for verdict in story.between(1)}, story
