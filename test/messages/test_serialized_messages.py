"""Our CDR parsers and writers against rosbags and rclpy."""

import importlib
import math
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import bags

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.encodings import Picture
from dense_armor_ros.messages import standard
from dense_armor_ros.messages.decoder import ImageSample, MessageDecoder
from dense_armor_ros.messages.markers import track_markers
from dense_armor_ros.messages.outputs import Outputs
from dense_armor_ros.messages.standard import Header
from dense_armor_ros.messages.topics import OUTPUT_TYPES
from dense_armor_ros.monitor.verdict import Verdict
from dense_armor_ros.vision.tracking.track import Track

QUICK = settings(max_examples=100, derandomize=True, deadline=None)
TEXT = st.text(st.characters(blacklist_categories=["Cs"], min_codepoint=1), max_size=9)
NUMBERS = st.floats(allow_nan=False)
HEADERS = st.builds(Header, st.integers(-(2**31), 2**31 - 1), st.integers(0, 10**9 - 1), TEXT)


class Heard:
    def __init__(self):
        self.joints, self.odometry = [], []

    def add_joints(self, *sample):
        self.joints.append(sample)

    def add_odometry(self, *sample):
        self.odometry.append(sample)


@QUICK
@given(HEADERS, st.lists(st.tuples(TEXT, NUMBERS, NUMBERS), min_size=1, max_size=5), *[st.booleans()] * 3)
def test_joint_states_agree_with_rosbags(header, joints, has_positions, has_velocities, little_endian):
    names, positions, velocities = zip(*joints, strict=True)
    fields = (names, positions * has_positions, velocities * has_velocities)
    decoder = MessageDecoder(Heard())
    decoder.joints(bags.joint_state(*fields, bags.header(*header), little_endian=little_endian), 3.0, "topic")
    assert decoder.sink.joints == [(*fields, header.stamp, 3.0, "topic")]
    assert standard.joint_state_message(header, *fields) == bags.joint_state(*fields, bags.header(*header))


@QUICK
@given(HEADERS, TEXT, st.tuples(NUMBERS, NUMBERS, NUMBERS))
def test_odometry_agrees_with_rosbags(header, child, twist):
    decoder = MessageDecoder(Heard())
    decoder.odometry(bags.odometry(*twist, bags.header(*header), child), 3.0, "odom")
    assert decoder.sink.odometry == [(*twist, header.stamp, 3.0, "odom")]


@QUICK
@given(HEADERS, st.sampled_from([("mono8", "u1", ()), ("rgb8", "u1", (3,)), ("rgb16", "u2", (3,))]))
def test_images_agree_with_rosbags(header, kind):
    encoding, dtype, channels = kind
    pixels = np.random.default_rng(0).integers(0, 256, (2, 3, *channels), dtype)
    fields = (encoding, 3, 2, pixels[0].nbytes, pixels.tobytes(), False, bags.header(*header))
    assert standard.image_message(header, pixels) == bags.image(*fields)
    for little_endian in (False, True):
        sample = MessageDecoder(None).decode(bags.image(*fields, little_endian=little_endian), False)
        assert sample.header == header and np.array_equal(sample.picture.pixels, pixels)


VALID = [
    bags.joint_state(["a", "bc"], [1, 2], [3, 4]),
    bags.odometry(1, 2, 3),
    bags.image("bgr8", 2, 2, 6, bytes(12)),
    standard.jpeg_message(Header(), np.zeros((8, 8), np.uint8)),
]


@settings(QUICK, max_examples=500)
@given(
    st.sampled_from(VALID), st.lists(st.tuples(st.integers(0, 80), st.integers(0, 255))), st.integers(0, 900)
)
def test_no_message_raises_and_each_is_used_or_counted(data, changes, length):
    data = bytearray(data)
    for place, value in changes[:3]:
        data[place % len(data)] = value
    data, decoder = bytes(data[:length]), MessageDecoder(Heard())
    samples = [decoder.decode(data, compressed) for compressed in (False, True)]
    decoder.odometry(data, 1.0)
    assert (
        decoder.unusable + len(decoder.sink.odometry) + sum(sample.picture is not None for sample in samples)
        == 3
    )
    decoder.joints(data, 1.0)
    for names, positions, velocities, *_ in decoder.sink.joints:
        assert {len(positions), len(velocities)} <= {0, len(names)}
        theirs = None
        with suppress(Exception):
            theirs = bags.TYPES.deserialize_cdr(data, "sensor_msgs/msg/JointState")
        assert theirs is None or np.array_equal(theirs.position, positions, equal_nan=True)


def test_too_many_joints_are_refused_and_noted_once():
    decoder = MessageDecoder(Heard())
    for count in (257, 300):
        decoder.joints(bags.joint_state(map(str, range(count)), range(count)), 0.0)
    (note,) = decoder.take_notes()
    assert "limit of 256" in note and decoder.unusable == 2 and not decoder.sink.joints


def test_positions_that_do_not_match_the_names_are_refused():
    data = bags.joint_state("abc", [1, 2])
    with pytest.raises(InputError, match="2 positions for 3 names"):
        standard.read_joint_values(data, standard.read_joint_names(data)[1], 3)


@pytest.mark.parametrize("clock", ["stamps", "zero stamps", "one arrival for many"])
def test_fast_joints_are_thinned_and_slow_ones_on_the_same_topic_are_all_kept(clock):
    decoder = MessageDecoder(Heard())
    for tick in range(1000):
        header = Header() if clock == "zero stamps" else Header.at(100 + tick / 1000)
        arrival = tick // 33 * 0.033 if clock == "one arrival for many" else tick / 1000
        order = "ab" if tick % 2 else "ba"
        decoder.joints(standard.joint_state_message(header, order, [tick, tick]), arrival)
        if tick % 50 == 0:
            for source, value in (("", 1), ("", 2)):  # two publishers that contradict each other
                decoder.joints(standard.joint_state_message(header, "cd", [value, 0]), arrival, source)
    fast = [positions[0] for names, positions, *_ in decoder.sink.joints if "a" in names]
    assert 100 <= len(fast) <= 105 and np.diff(fast).max() <= 11
    assert [positions[0] for names, positions, *_ in decoder.sink.joints if "c" in names] == [1, 2] * 20


def test_a_reduced_jpeg_is_shown_at_its_full_size():
    sample = MessageDecoder(None).decode(
        standard.jpeg_message(Header(), np.zeros((480, 640, 3), np.uint8)), True
    )
    assert sample.picture.pixels.shape[1] < 640 and sample.full_pixels().shape == (480, 640, 3)


@pytest.fixture(params=["rosbags", "rclpy"])
def parse(request):
    if request.param == "rosbags":
        return bags.TYPES.deserialize_cdr
    deserialize = pytest.importorskip("rclpy.serialization").deserialize_message

    def with_rclpy(data, kind):
        package, _, name = kind.split("/")
        return deserialize(data, getattr(importlib.import_module(f"{package}.msg"), name))

    return with_rclpy


def outputs_of(parse, verdict, sample, **options):
    return {
        name: parse(data, OUTPUT_TYPES[name]) for name, data in Outputs().messages(verdict, sample, **options)
    }


def test_an_alarm_reaches_every_topic_with_the_images_header_and_size(parse):
    seen, mask = np.zeros((60, 80, 3), np.uint8), np.zeros((60, 80), np.uint8)
    mask[10:20, 40:] = 255
    verdict = Verdict(
        7.0, "alarm", 2.5, "intrusion", "Gabelstapler ü", channels={"pose": 2.5}, seen=seen, mask=mask
    )
    sample = ImageSample(
        Header(7, 123456789, "optical"), Picture(np.zeros((240, 320, 3), np.uint8), (320, 240))
    )
    out = outputs_of(parse, verdict, sample, extra={"skipped": 3})
    assert out.keys() == OUTPUT_TYPES.keys() and (out["score"].data, out["alarm"].data) == (2.5, True)
    values = {pair.key: pair.value for pair in out["report"].status[0].values}
    expected = {"state": "alarm", "cause": "intrusion", "label": verdict.label, "pose": "2.5", "skipped": "3"}
    assert expected.items() <= values.items() and out["report"].status[0].level in (2, b"\2")
    for name in ("report", "mask", "motion_mask", "overlay", "overlay/compressed"):
        assert (out[name].header.stamp.nanosec, out[name].header.frame_id) == (123456789, "optical")
    for name, encoding in (("mask", "mono8"), ("motion_mask", "mono8"), ("overlay", "rgb8")):
        assert (out[name].width, out[name].height, out[name].encoding) == (320, 240, encoding)
    assert np.array_equal(np.reshape(out["mask"].data, (240, 320)), np.kron(mask, np.ones((4, 4))))


def test_silence_gives_no_pictures_and_no_calm_score(parse):
    out = outputs_of(parse, Verdict(7.0, "blind", cause="no_images"), None)
    assert out.keys() == {"score", "alarm", "report"} and math.isnan(out["score"].data) and out["alarm"].data


def test_an_undecodable_frame_still_has_its_outputs_and_is_not_ok(parse):
    out = outputs_of(parse, Verdict(7.0, "watching"), ImageSample(Header(7), None))
    assert out.keys() == OUTPUT_TYPES.keys() and out["report"].status[0].level in (1, b"\1")


def test_a_marker_shows_a_tracks_id_place_and_axes(parse):
    track = Track(7, box=(50, 20, 20, 20), angle=90, lengths=(10, 4))
    data = track_markers(Header(1, 2, "optical"), [track], (80, 60))
    clear, ellipse, text = parse(data, OUTPUT_TYPES["tracks"]).markers
    assert (clear.action, ellipse.id, text.text, ellipse.header.frame_id) == (3, 7, "7", "optical")
    position, scale = ellipse.pose.position, ellipse.scale
    assert (position.x, position.y, scale.x, scale.y) == (0.25, 0, 0.25, 0.1)
    assert ellipse.pose.orientation.z == pytest.approx(math.sqrt(0.5))
