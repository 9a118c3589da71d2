"""Which topics are read when the user names none, some, or a wrong one."""

import pytest

from dense_armor_ros.errors import InputError
from dense_armor_ros.messages.topics import (
    COMPRESSED_IMAGE,
    IMAGE,
    JOINT_STATE,
    ODOMETRY,
    OUTPUT_TYPES,
    Topic,
    TopicChoice,
)


def topics(*names):
    kinds = {"joint_states": JOINT_STATE, "odom": ODOMETRY, "compressed": COMPRESSED_IMAGE}
    return {name: Topic(kinds.get(name.rpartition("/")[2], IMAGE), 5) for name in names}


FRANKA = ("/left/franka/joint_states", "/left/franka_gripper/joint_states")


@pytest.mark.parametrize(
    ("choice", "held", "read"),
    [
        (TopicChoice(), ("/a", "/joint_states", "/odom"), ("/a", "/joint_states", "/odom")),
        (TopicChoice(), ("/a", "/a/compressed"), ("/a",)),
        (TopicChoice(learned=(("/b",), FRANKA[:1])), ("/a", "/b", *FRANKA), ("/b", FRANKA[0])),
        (TopicChoice("/a", learned=(("/b",), (FRANKA[0], "/gone"))), ("/a", "/b", *FRANKA), ("/a", *FRANKA)),
        (TopicChoice("a/compressed"), ("/a", "/a/compressed"), ("/a/compressed",)),
        (TopicChoice("/b"), ("/a", "/b/compressed"), ("/b/compressed",)),
        (TopicChoice(), ("/a", *FRANKA, "/left/joint_states"), ("/a", *FRANKA)),
        (TopicChoice(joints=FRANKA[:1] * 2), ("/a", *FRANKA), ("/a", FRANKA[0])),
        (TopicChoice(node_joints=("franka/joint_states", "absent")), ("/a", *FRANKA), ("/a", FRANKA[0])),
        (TopicChoice(find_joints=False, find_odometry=False), ("/a", *FRANKA, "/odom"), ("/a",)),
    ],
)
def test_the_topics_read(choice, held, read):
    assert choice.resolved(topics(*held)).names == list(read)


def test_our_own_outputs_and_empty_topics_are_no_candidates():
    held = topics("/camera/mask", "/dense_armor/overlay") | {"/idle": Topic(IMAGE, 0)}
    held |= {f"/wrist_watch/{name}": Topic(kind, 5) for name, kind in OUTPUT_TYPES.items()}
    assert TopicChoice().resolved(held).image == "/camera/mask"


@pytest.mark.parametrize(
    ("choice", "held", "words"),
    [
        (TopicChoice(), ("/a", "/b"), "/a, /b. Choose with --image-topic"),
        (TopicChoice(), ("/a", *FRANKA, "/right/franka/joint_states"), "right/franka.*--joint-topic"),
        (TopicChoice(), ("/a", "/odom", "/b/odom"), "--odom-topic"),
        (TopicChoice(), ("/odom",), "no camera images .*/odom"),
        (
            TopicChoice("/wrsit"),
            ("/head", "/wrist"),
            "/wrsit is not in it. --image-topic can be: /wrist, /head",
        ),
        (TopicChoice("/odom"), ("/a", "/odom"), "/odom is a nav_msgs/msg/Odometry"),
    ],
)
def test_a_doubt_or_a_wrong_name_lists_the_topics_and_the_option(choice, held, words):
    with pytest.raises(InputError, match=words):
        choice.resolved(topics(*held))
