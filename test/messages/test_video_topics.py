"""Topics of video packets give the pictures that were encoded, or none."""

import sys
from functools import cache

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import bags, cell_bags, video
from support.commands import refusal, rows, run
from support.heard import Heard, hear

from dense_armor_ros.messages.decoder import MessageDecoder
from dense_armor_ros.messages.standard import read_picture, read_stamp
from dense_armor_ros.messages.topics import (
    COMPRESSED_IMAGE,
    COMPRESSED_VIDEO,
    FFMPEG_PACKET,
    IMAGE,
    Topic,
    TopicChoice,
)
from dense_armor_ros.messages.video import VideoDecoder
from dense_armor_ros.recordings.playback import Playback

WALL = cv2.resize(np.random.default_rng(0).integers(0, 255, (8, 30, 3), np.uint8), (480, 96))
IMAGES = [np.ascontiguousarray(WALL[:, 4 * i : 4 * i + 128]) for i in range(40)]


@cache
def stream(kind=COMPRESSED_VIDEO, form="h264", encoder="libx264", **options):
    sent = video.packets(IMAGES, encoder, **options)
    return [video.message(kind, index / 15, data, form, index) for index, data in sent]


def shown(messages, kind=COMPRESSED_VIDEO):
    """The indices of the images that come out, each checked against its stamp; and the notes."""
    decoder, packets, indices = MessageDecoder(Heard()), VideoDecoder(kind), []
    for frame in (frame for message in messages for frame in packets.frames(message)):
        sample = decoder.decode(frame, compressed=True)
        if sample.picture is not None:
            indices.append(round((sample.header.stamp - bags.EPOCH) * 15))
            assert cv2.absdiff(sample.picture.pixels, IMAGES[indices[-1]]).mean() < 7, indices[-1]
    return indices, " ".join(decoder.take_notes())


@pytest.mark.parametrize(
    ("kind", "form", "encoder"),
    [
        (COMPRESSED_VIDEO, "h264", "libx264"),
        (COMPRESSED_VIDEO, "h265", "libx265"),
        (COMPRESSED_VIDEO, "vp9", "libvpx-vp9"),
        (COMPRESSED_VIDEO, "av1", "libsvtav1"),
        (FFMPEG_PACKET, "libx264", "libx264"),
        (FFMPEG_PACKET, "h264;yuv420p;bgr8;rgb8", "libx264"),
        (FFMPEG_PACKET, "hevc_nvenc", "libx265"),
        (COMPRESSED_IMAGE, "h264", "libx264"),
    ],
)
def test_each_packet_gives_its_picture(kind, form, encoder):
    assert shown(stream(kind, form, encoder), kind) == ([*range(40)], "")


@pytest.mark.parametrize("stamped_as_sent", [False, True])
def test_b_frames_come_out_in_order_under_their_own_stamps(stamped_as_sent):
    sent = video.packets(IMAGES, bf="2", b_strategy="0")
    assert sent != sorted(sent)
    stamps = range(40) if stamped_as_sent else [index for index, _ in sent]
    messages = [
        video.message(COMPRESSED_VIDEO, i / 15, data) for i, (_, data) in zip(stamps, sent, strict=True)
    ]
    indices, notes = shown(messages)
    assert len(indices) >= 38 and indices == [*range(len(indices))] and not notes


def test_a_stream_joined_between_keyframes_starts_at_the_next():
    indices, notes = shown(stream()[4:])
    assert indices == [*range(10, 40)] and "keyframe" in notes


@pytest.mark.parametrize("lost", [3, 9, 10, 11])
@pytest.mark.parametrize(
    "form",
    [
        {},
        {"profile": "baseline"},
        {"x264-params": "cqm4iy=" + ",".join(map(str, range(9, 25))) + ":slices=3"},
        {"kind": FFMPEG_PACKET, "form": "hevc", "encoder": "libx265"},
        {"form": "h265", "encoder": "libx265"},
    ],
    ids=["high", "baseline", "slices", "counted h265", "h265"],
)
def test_a_lost_packet_gives_no_smeared_picture(lost, form):
    messages = stream(**form)
    indices, _ = shown(messages[:lost] + messages[lost + 1 :], form.get("kind", COMPRESSED_VIDEO))
    assert indices == [*range(lost), *range(lost // 10 * 10 + 10, 40)]


def test_frame_numbers_may_wrap_and_the_camera_may_skip_frames():
    kept = [index for index in range(40) if index % 7 != 3]
    sent = video.packets([IMAGES[index] for index in kept], keyframes=100)
    messages = [video.message(COMPRESSED_VIDEO, kept[index] / 15, data) for index, data in sent]
    assert shown(messages) == (kept, "")


def test_a_packet_cut_short_gives_no_picture_until_the_next_keyframe():
    messages, data = [*stream()], video.packets(IMAGES)[10][1]
    messages[10] = video.message(COMPRESSED_VIDEO, 10 / 15, data[: len(data) // 2])
    assert shown(messages)[0] == [*range(10), *range(20, 40)]


def test_parameter_sets_may_come_in_a_message_of_their_own():
    data = video.packets(IMAGES)[0][1]
    cut = data.index(b"\0\0\1\x65")
    first = [video.message(COMPRESSED_VIDEO, 0, part) for part in (data[:cut], data[cut:])]
    assert shown(first + stream()[1:]) == ([*range(40)], "")


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 3), st.integers(0, 90), st.binary(max_size=12), st.booleans())
def test_damaged_messages_raise_nothing_and_the_stream_recovers(index, at, junk, cut):
    messages, decoder = [*stream()[:21]], VideoDecoder(COMPRESSED_VIDEO)
    messages[index] = messages[index][:at] + junk + (b"" if cut else messages[index][at + len(junk) :])
    frames = [frame for message in messages for frame in decoder.frames(message)]
    samples = [MessageDecoder(Heard()).decode(frame, compressed=True) for frame in frames]
    assert samples[-1].picture.size == (128, 96)


def test_an_unknown_codec_is_named():
    assert "unknown video format 'theora'" in shown([video.message(COMPRESSED_VIDEO, 0, b"x", "theora")])[1]


def test_whole_images_are_chosen_before_a_video_of_the_same_camera():
    topics = {"/cam/ffmpeg": Topic(FFMPEG_PACKET, 9), "/cam/compressed": Topic(COMPRESSED_IMAGE, 9)}
    assert TopicChoice().resolved(topics).image == "/cam/compressed"
    assert TopicChoice("cam").resolved({"/cam/ffmpeg": Topic(FFMPEG_PACKET, 9)}).image == "/cam/ffmpeg"


@pytest.fixture
def bag(tmp_path):
    logged = [(bags.nanoseconds(i / 15), "/video", COMPRESSED_VIDEO, data) for i, data in enumerate(stream())]
    return bags.write_ros2(tmp_path / "bag", logged)


def test_a_bag_is_read_and_played_as_images(bag):
    heard, played = hear(bag), [*Playback(str(bag), TopicChoice(), 30, pytest.fail).messages()]
    assert len(heard.frames) == 40 and {message.type for message in played} == {IMAGE}
    assert np.array_equal(read_picture(played[7].data, compressed=False).pixels, heard.frames[7][1])


def test_a_ros_1_bag_of_video_is_read(tmp_path):
    logged = [(bags.nanoseconds(i / 15), "/video", COMPRESSED_VIDEO, data) for i, data in enumerate(stream())]
    heard = hear(bags.write_ros1(tmp_path / "video.bag", logged, types=bags.TYPES))
    assert np.allclose(heard.levels, [image.mean() for image in IMAGES], atol=3)


def test_without_pyav_the_extra_is_named(bag, monkeypatch):
    monkeypatch.setitem(sys.modules, "av", None)
    assert "pip install av" in refusal("replay", bag)


def test_an_h264_bag_shows_the_intruder_that_its_jpegs_show(tmp_path):
    logged = [entry for entry in cell_bags.messages("faulty") if entry[0] < bags.nanoseconds(53)]
    jpegs = [entry for entry in logged if entry[1] == bags.CAMERA]
    sent = video.packets([read_picture(entry[3], compressed=True).pixels for entry in jpegs])
    logged = [entry for entry in logged if entry[1] != bags.CAMERA]
    for (time, _, _, jpeg), (_, data) in zip(jpegs, sent, strict=True):
        message = video.message(COMPRESSED_VIDEO, read_stamp(jpeg) - bags.EPOCH, data)
        logged.append((time, "/video", COMPRESSED_VIDEO, message))
    path, table = bags.write_ros2(tmp_path / "bag", sorted(logged)), tmp_path / "scores.csv"
    assert run("replay", path, "--model", cell_bags.model(), "--csv", table).status == 0
    first = next(row for row in rows(table) if row["alarm"] == "1")
    assert first["cause"] == "intrusion" and 51 < float(first["stamp"]) - bags.EPOCH < 52
