"""Small scenes with known answers, as bags for pipelines."""

import cv2
import numpy as np

from dense_armor_ros.messages.points import POINT_CLOUD, POSE_ARRAY
from dense_armor_ros.messages.standard import Header, image_message
from dense_armor_ros.messages.topics import IMAGE, JOINT_STATE
from support import bags

FPS = 10
_NOISE = np.random.default_rng(0).integers(0, 256, (200, 320, 3), np.uint8)
GROUND = cv2.normalize(cv2.GaussianBlur(_NOISE, (0, 0), 2), None, 40, 160, cv2.NORM_MINMAX)


def view(t=0.0, shift=(0.0, 0.0), block=None):
    """160x96 of a texture whose content has moved by `shift`, with noise, and a block at (x, y)."""
    image = cv2.getRectSubPix(GROUND, (160, 96), (159.5 - shift[0], 99.5 - shift[1]))
    if block:
        cv2.rectangle(image, (round(block[0]), block[1], 20, 30), (255, 240, 0), cv2.FILLED)
    return cv2.add(image, np.random.default_rng(round(t * 1000)).integers(0, 4, image.shape, np.uint8))


def stamp(t):
    return bags.header(*divmod(bags.nanoseconds(t), 10**9))


def images(picture, seconds, start=0.0):
    return [
        (bags.nanoseconds(t), "/image", IMAGE, image_message(Header.at(bags.EPOCH + t, "camera"), picture(t)))
        for t in (start + np.arange(round(seconds * FPS)) / FPS).tolist()
    ]


def joints(values, seconds, names=("a", "b"), topic="/joint_states", rate=50, start=0.0, skew=0.0):
    """`values(t)` gives positions, velocities and efforts."""

    def message(t):
        arrays = (np.array(each, float) for each in values(t))
        return bags.serialized(JOINT_STATE, stamp(t + skew), list(names), *arrays)

    times = (start + np.arange(round(seconds * rate)) / rate).tolist()
    return [(bags.nanoseconds(t), topic, JOINT_STATE, message(t)) for t in times]


def pose_array(t, points):
    def make(name, *fields):
        return bags.TYPES.types[f"geometry_msgs/msg/{name}"](*fields)

    poses = [make("Pose", make("Point", *point), make("Quaternion", 0, 0, 0, 1)) for point in points]
    return bags.serialized(POSE_ARRAY, stamp(t), poses)


def point_cloud(t, events, order="<"):
    """Rows of x, y, polarity and t."""
    layout = np.dtype([("t", "f8"), ("x", "u2"), ("y", "u2"), ("polarity", "i1")], align=True).newbyteorder(
        order
    )
    cloud = np.array([(when, x, y, polarity) for x, y, polarity, when in events], layout)
    field = bags.TYPES.types["sensor_msgs/msg/PointField"]
    fields = [
        field(name, layout.fields[name][1], kind, 1)
        for name, kind in zip(layout.names, (8, 4, 4, 1), strict=True)
    ]
    shape = (1, len(cloud), fields, order == ">", layout.itemsize, cloud.nbytes)
    return bags.serialized(POINT_CLOUD, stamp(t), *shape, cloud.view(np.uint8), True)


def bag(path, *messages):
    return bags.write_ros2(
        path, sorted((each for some in messages for each in some), key=lambda each: each[0])
    )


def read_bag(path):
    """The messages of each topic, as rosbags reads them."""
    from rosbags.rosbag2 import Reader

    found = {}
    with Reader(path) as reader:
        for connection, _, data in reader.messages():
            found.setdefault(connection.topic, []).append(
                bags.TYPES.deserialize_cdr(data, connection.msgtype)
            )
    return found
