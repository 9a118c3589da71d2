"""Video packets and files from PyAV's encoders, and their messages from rosbags."""

import os
from contextlib import contextmanager
from fractions import Fraction

import numpy as np
import pytest
from rosbags.typesys import get_types_from_msg

from dense_armor_ros.messages.topics import COMPRESSED_VIDEO, FFMPEG_PACKET
from support import bags

FIELDS = {
    COMPRESSED_VIDEO: "builtin_interfaces/Time timestamp\nstring frame_id\nuint8[] data\nstring format",
    FFMPEG_PACKET: "std_msgs/Header header\nint32 width\nint32 height\nstring encoding\nuint64 pts\n"
    "uint8 flags\nbool is_bigendian\nuint8[] data",
}
for _name, _fields in FIELDS.items():
    bags.TYPES.register(get_types_from_msg(_fields, _name))
QUICK = {
    "libx264": {"preset": "veryfast", "crf": "15", "bf": "0", "sc_threshold": "0"},
    "libx265": {
        "preset": "ultrafast",
        "x265-params": "bframes=0:log-level=none:open-gop=0:scenecut=0:crf=12",
    },
    "libvpx-vp9": {"deadline": "realtime", "lag-in-frames": "0", "crf": "10"},
    "libsvtav1": {"preset": "12", "crf": "10"},
}


def _av(encoder):
    av = pytest.importorskip("av")
    if encoder not in av.codecs_available:
        pytest.skip(f"this PyAV has no {encoder}")
    return av


def _frames(av, images, fps):
    for index, image in enumerate(images):
        frame = av.VideoFrame.from_ndarray(image, format="rgb24")
        frame.pts, frame.time_base = index, Fraction(1, fps)
        yield frame
    yield None


@contextmanager
def _same_scheduler():
    """As root, SVT-AV1 makes its caller a real-time thread, which would starve all else from then on."""
    policy, parameter = os.sched_getscheduler(0), os.sched_getparam(0)
    try:
        yield
    finally:
        os.sched_setscheduler(0, policy, parameter)


@_same_scheduler()
def packets(images, encoder="libx264", keyframes=10, **options):
    """(index of the image, bytes), in the order in which the encoder sends them."""
    av = _av(encoder)
    context = av.CodecContext.create(encoder, "w")
    context.height, context.width = images[0].shape[:2]
    context.pix_fmt, context.time_base, context.gop_size = "yuv420p", Fraction(1, 15), keyframes
    context.thread_count, context.options = 1, QUICK[encoder] | options
    return [
        (packet.pts, bytes(packet)) for frame in _frames(av, images, 15) for packet in context.encode(frame)
    ]


@_same_scheduler()
def write_video(path, images, fps, encoder="libx264"):
    av = _av(encoder)
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(encoder, fps, options=QUICK[encoder] | {"g": "7"})
        stream.codec_context.height, stream.codec_context.width = images[0].shape[:2]
        for frame in _frames(av, images, fps):
            container.mux(stream.encode(frame))


def message(kind, t, data, form="h264", pts=0):
    """A serialized message of any type that carries video, stamped `t` seconds after `bags.EPOCH`."""
    head, body = bags.header(*divmod(bags.nanoseconds(t), 10**9)), np.frombuffer(data, np.uint8)
    if kind == COMPRESSED_VIDEO:
        return bags.serialized(kind, head.stamp, head.frame_id, body, form)
    if kind == FFMPEG_PACKET:
        return bags.serialized(kind, head, 0, 0, form, pts, 0, False, body)
    return bags.compressed(form, data, head)
