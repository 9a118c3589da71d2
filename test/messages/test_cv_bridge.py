"""Our conversions agree with the real cv_bridge, and it reads what we publish."""

import numpy as np
import pytest
from support import bags

from dense_armor_ros.messages.decoder import MessageDecoder
from dense_armor_ros.messages.outputs import Outputs
from dense_armor_ros.messages.standard import read_picture
from dense_armor_ros.monitor.verdict import Verdict

BRIDGE = pytest.importorskip("cv_bridge").CvBridge()
serialization = pytest.importorskip("rclpy.serialization")
sensor_msgs = pytest.importorskip("sensor_msgs.msg")

CHANNELS = {"rgb": 3, "bgr": 3, "rgba": 4, "bgra": 4, "mono": 1}
CHANNELS |= {f"bayer_{pattern}": 1 for pattern in ("rggb", "bggr", "gbrg", "grbg")}
ENCODINGS = [(f"{name}{bits}", count, bits) for name, count in CHANNELS.items() for bits in (8, 16)]


def noise(shape, bits=8):
    return np.random.default_rng(0).integers(0, 2**bits, shape, f"u{bits // 8}")


def received(data, kind=sensor_msgs.Image):
    return serialization.deserialize_message(data, kind)


@pytest.mark.parametrize("big_endian", [False, True])
@pytest.mark.parametrize(("encoding", "channels", "bits"), [*ENCODINGS, ("yuv422", 2, 8)])
def test_raw_colour_agrees(encoding, channels, bits, big_endian):
    pixels = noise((12, 16, channels), bits)
    data = bags.image(encoding, 16, 12, pixels[0].nbytes, pixels.tobytes(), big_endian)
    wanted = f"{'mono' if encoding.startswith('mono') else 'rgb'}{bits}"
    theirs = BRIDGE.imgmsg_to_cv2(received(data), wanted)
    np.testing.assert_array_equal(read_picture(data, False).pixels, theirs)


@pytest.mark.parametrize(("encoding", "dtype", "unit"), [("16UC1", "u2", 0.001), ("32FC1", "f4", 1)])
def test_depth_agrees(encoding, dtype, unit):
    message = BRIDGE.cv2_to_imgmsg(noise((12, 16)).astype(dtype) + 1, encoding)
    ours = read_picture(serialization.serialize_message(message), False).pixels
    np.testing.assert_allclose(ours, BRIDGE.imgmsg_to_cv2(message) * unit, rtol=1e-6)


@pytest.mark.parametrize("form", ["jpg", "png"])
def test_compressed_agrees(form):
    message = BRIDGE.cv2_to_compressed_imgmsg(noise((12, 16, 3)), form)
    ours = read_picture(serialization.serialize_message(message), True).pixels
    np.testing.assert_array_equal(ours, BRIDGE.compressed_imgmsg_to_cv2(message, "rgb8"))


def test_it_reads_our_masks_and_overlays():
    red = np.full((240, 320, 3), (200, 0, 0), np.uint8)
    sample = MessageDecoder(None).decode(bags.image("rgb8", 320, 240, 960, red.tobytes()), False)
    mask = np.zeros((60, 80), np.uint8)
    mask[:30, :20] = 255
    out = dict(
        Outputs().messages(Verdict(1.0, "watching", 0.5, seen=red[::4, ::4].copy(), mask=mask), sample)
    )
    np.testing.assert_array_equal(BRIDGE.imgmsg_to_cv2(received(out["mask"]), "mono8")[::4, ::4], mask)
    assert BRIDGE.imgmsg_to_cv2(received(out["motion_mask"]), "mono8").shape == (240, 320)
    raw = BRIDGE.imgmsg_to_cv2(received(out["overlay"]), "bgr8")
    jpeg = received(out["overlay/compressed"], sensor_msgs.CompressedImage)
    for bgr in (raw, BRIDGE.compressed_imgmsg_to_cv2(jpeg, "bgr8")):
        np.testing.assert_allclose(bgr[120, 240].astype(int), (0, 0, 200), atol=4)
