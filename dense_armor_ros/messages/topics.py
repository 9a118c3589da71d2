"""Which of a recording's topics to read."""

import difflib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from dense_armor_ros.errors import InputError

IMAGE = "sensor_msgs/msg/Image"
COMPRESSED_IMAGE = "sensor_msgs/msg/CompressedImage"
COMPRESSED_VIDEO = "foxglove_msgs/msg/CompressedVideo"
FFMPEG_PACKET = "ffmpeg_image_transport_msgs/msg/FFMPEGPacket"
VIDEO_TYPES = (COMPRESSED_VIDEO, FFMPEG_PACKET)
CAMERA_TYPES = (IMAGE, COMPRESSED_IMAGE, *VIDEO_TYPES)
# What image_transport appends to a camera's topic, and the type that it publishes there
TRANSPORTS = {
    "compressed": COMPRESSED_IMAGE,
    "compressedDepth": COMPRESSED_IMAGE,
    "ffmpeg": FFMPEG_PACKET,
    "foxglove": COMPRESSED_VIDEO,
}
JOINT_STATE = "sensor_msgs/msg/JointState"
ODOMETRY = "nav_msgs/msg/Odometry"

# The monitor's output topics, under its own name
OUTPUT_TYPES = {
    "score": "std_msgs/msg/Float32",
    "alarm": "std_msgs/msg/Bool",
    "report": "diagnostic_msgs/msg/DiagnosticArray",
    "mask": IMAGE,
    "motion_mask": IMAGE,
    "tracks": "visualization_msgs/msg/MarkerArray",
    "overlay": IMAGE,
    "overlay/compressed": COMPRESSED_IMAGE,
}
# What `replay --bag` stores unless told otherwise: the raw overlay would be most of its size and time.
BAG_TOPICS = tuple(topic for topic in OUTPUT_TYPES if topic != "overlay")


class Topic(NamedTuple):
    """What a recording holds under one name."""

    type: str
    messages: int


@dataclass(frozen=True)
class TopicChoice:
    """The topics to read. What is left empty is found, if the recording leaves no doubt."""

    image: str = ""
    joints: tuple[str, ...] = ()
    odometry: str = ""
    find_joints: bool = True
    find_odometry: bool = True
    node_joints: tuple[str, ...] = ()  # a node's own names for its joint topics, which settle a doubt
    learned: tuple[tuple[str, ...], ...] = ()  # a model's topics; a group is taken if all of it is there
    joint_csv: bool = False  # whether a video's or image folder's joints are in the CSV of the same name
    episodes: str = ""  # of a LeRobot folder, as in "0-9,12"; empty for all

    @property
    def names(self) -> list[str]:
        return [name for name in (self.image, *self.joints, self.odometry) if name]

    def resolved(self, topics: Mapping[str, Topic], with_image: bool = True) -> "TopicChoice":
        """The choice in the recording's own names."""
        odometry = (
            [self.odometry] if self.odometry else self._learned(topics, (ODOMETRY,), self.find_odometry)
        )
        odometry = pick_topics(topics, odometry, (ODOMETRY,), "--odom-topic", self.find_odometry)
        camera = [self.image] if self.image else self._learned(topics, CAMERA_TYPES)
        images = pick_topics(topics, camera, CAMERA_TYPES, "--image-topic", with_image)
        if with_image and not images:
            held = _listed([name for name in topics if topics[name].messages])
            raise InputError(
                f"it holds no camera images (its topics: {held}). Record the camera's topic too."
            )
        asked = self.joints or (_under_namespace(self.node_joints, topics) if self.find_joints else ())
        asked = asked or self._learned(topics, (JOINT_STATE,), self.find_joints)
        joints = pick_topics(topics, asked, (JOINT_STATE,), "--joint-topic", self.find_joints)
        return TopicChoice("".join(images), tuple(joints), "".join(odometry), False, False)

    def _learned(self, topics: Mapping[str, Topic], types: Collection[str], find: bool = True) -> list[str]:
        usable = {name for name, topic in topics.items() if topic.type in types and topic.messages}
        return next((list(group) for group in self.learned if find and group and usable >= set(group)), [])


def pick_topics(
    topics: Mapping[str, Topic], asked: Sequence[str], types: Collection[str], option: str, find: bool = True
) -> list[str]:
    usable = sorted(name for name, topic in topics.items() if topic.type in types and topic.messages)
    if asked:
        return list(dict.fromkeys(_named(name, topics, usable, option) for name in asked))
    if not find:
        return []
    if JOINT_STATE in types and (franka := _franka(usable)):
        return franka
    found = [name for name in usable if not _is_output(name, topics) and not _is_copy(name, usable)]
    if len(found) > 1:
        more = ", once for each to merge, or --no-joints" if JOINT_STATE in types else ""
        raise InputError(f"several topics could serve: {_listed(found)}. Choose with {option}{more}.")
    return found


def _named(name: str, topics: Mapping[str, Topic], usable: list[str], option: str) -> str:
    """The topic that the user means, who may leave out its leading slash or its transport."""
    spellings = {known.strip("/"): known for known in topics}
    wanted = name.strip().strip("/")
    for spelling in (wanted, *(f"{wanted}/{transport}" for transport in TRANSPORTS)):
        if spellings.get(spelling) in usable:
            return spellings[spelling]
    topic = topics.get(spellings.get(wanted, ""))
    problem = (
        "is not in it" if topic is None else f"is a {topic.type}" if topic.messages else "has no messages"
    )
    near = difflib.get_close_matches(name, usable, n=len(usable) or 1, cutoff=0)
    raise InputError(f"the topic {name} {problem}. {option} can be: {_listed(near)}.")


def _under_namespace(names: Sequence[str], topics: Mapping[str, Topic]) -> list[str]:
    """The topics that a node would read as `names`, if only one namespace has the first of them."""
    held = [name for name, topic in topics.items() if topic.type == JOINT_STATE and topic.messages]
    endings = ["/" + name.strip("/") for name in names]
    spaces = [name.removesuffix(end) for end in endings[:1] for name in held if name.endswith(end)]
    return [spaces[0] + end for end in endings if spaces[0] + end in held] if len(spaces) == 1 else []


def _is_output(name: str, topics: Collection[str]) -> bool:
    """Whether a pipeline, or a monitor under any name, published this."""
    if "/pipeline/" in name:
        return True
    for output in (*OUTPUT_TYPES, "heat_map"):
        node = name.removesuffix(f"/{output}")
        if node != name and (
            "dense_armor" in node or f"{node}/score" in topics or f"{node}/report" in topics
        ):
            return True
    return False


def _is_copy(name: str, images: Collection[str]) -> bool:
    """Whether this is another transport of an image topic that is there too."""
    base, _, transport = name.rpartition("/")
    if transport not in (*TRANSPORTS, "zstd"):
        return False
    # Of a camera's transports, one of whole images serves better than a video.
    return base in images or (TRANSPORTS.get(transport) in VIDEO_TYPES and f"{base}/compressed" in images)


def _franka(names: list[str]) -> list[str]:
    """A Franka's arm and gripper, without the `joint_states` copy that re-stamps their old values."""
    for arm in names:
        space = arm.removesuffix("franka/joint_states")
        grippers = [
            name for name in names if name.startswith(space) and name.endswith("_gripper/joint_states")
        ]
        if space != arm and set(names) <= {arm, *grippers, f"{space}joint_states"}:
            return [arm, *grippers]
    return []


def _listed(names: Sequence[str], most: int = 30) -> str:
    return (", ".join(names[:most]) or "none") + (
        f" and {len(names) - most} more" if len(names) > most else ""
    )
