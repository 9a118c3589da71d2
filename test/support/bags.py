"""Messages and bags made by rosbags, the oracle of our own parsers and writers."""

import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from dense_armor_ros.messages.standard import Header, joint_state_message, jpeg_message
from dense_armor_ros.messages.topics import COMPRESSED_IMAGE, IMAGE, JOINT_STATE
from dense_armor_ros.recordings.cell.kinematics import JOINT_NAMES

TYPES = get_typestore(Stores.ROS2_JAZZY)
EPOCH = 1_700_000_000
CAMERA = "/camera/image_raw/compressed"


def header(sec=EPOCH, nanosec=5, frame_id="camera"):
    stamp = TYPES.types["builtin_interfaces/msg/Time"](sec, nanosec)
    return TYPES.types["std_msgs/msg/Header"](stamp, frame_id)


def serialized(kind, *fields, little_endian=True):
    return bytes(TYPES.serialize_cdr(TYPES.types[kind](*fields), kind, little_endian=little_endian))


def image(encoding, width, height, step, data, big_endian=False, head=None, **order):
    fields = (height, width, encoding, int(big_endian), step, np.frombuffer(data, np.uint8))
    return serialized(IMAGE, head or header(), *fields, **order)


def compressed(form, data, head=None):
    return serialized(COMPRESSED_IMAGE, head or header(), form, np.frombuffer(data, np.uint8))


def joint_state(names, positions, velocities=(), head=None, **order):
    values = (np.array(values, float) for values in (positions, velocities, ()))
    return serialized(JOINT_STATE, head or header(), list(names), *values, **order)


def odometry(forward, sideways, turn, head=None, child="base"):
    def make(name, *fields):
        return TYPES.types[f"geometry_msgs/msg/{name}"](*fields)

    pose = make("Pose", make("Point", 1, 2, 3), make("Quaternion", 0, 0, 0, 1))
    twist = make("Twist", make("Vector3", forward, sideways, 7), make("Vector3", 8, 9, turn))
    parts = make("PoseWithCovariance", pose, np.ones(36)), make("TwistWithCovariance", twist, np.ones(36))
    return serialized("nav_msgs/msg/Odometry", head or header(), child, *parts)


def write_ros2(path, messages, storage="MCAP", compression="NONE"):
    """`messages` are (log time in nanoseconds, topic, type, CDR bytes)."""
    bag = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage])
    bag.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    _fill(bag, messages, TYPES, lambda data, _: data)
    return path


def write_ros1(path, messages, compression=None, types=None):
    bag = rosbag1.Writer(path)
    if compression:
        bag.set_compression(rosbag1.Writer.CompressionFormat[compression])
    _fill(bag, messages, types or get_typestore(Stores.ROS1_NOETIC), TYPES.cdr_to_ros1)
    return path


def _fill(bag, messages, types, convert):
    connections = {}
    with bag:
        for time, topic, kind, data in messages:
            if topic not in connections:
                connections[topic] = bag.add_connection(topic, kind, typestore=types)
            bag.write(connections[topic], time, convert(data, kind))


def cell_messages(cell, start, stop, fps=15, joint_rate=60):
    """The simulated cell as a recorder would hear it, with images 20 ms late."""
    messages = []
    for t in np.arange(start, stop, 1 / joint_rate).tolist():
        data = joint_state_message(Header.at(EPOCH + t), JOINT_NAMES, *cell.joints(t))
        messages.append((nanoseconds(t), "/joint_states", JOINT_STATE, data))
    for t in np.arange(start, stop, 1 / fps).tolist():
        data = jpeg_message(Header.at(EPOCH + t, "camera"), cell.image(t))
        messages.append((nanoseconds(t + 0.02), CAMERA, COMPRESSED_IMAGE, data))
    return sorted(messages)


def nanoseconds(t):
    return EPOCH * 10**9 + round(t * 1e9)
