"""What drivers and recorders really send is read rightly, or named."""

import math

import cv2
import numpy as np
import pytest
from support import bags, cell_bags
from support.commands import refusal, rows, run
from support.heard import Heard, hear

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.compressed import decode_compressed
from dense_armor_ros.frames.folder import read_image
from dense_armor_ros.messages.decoder import MessageDecoder
from dense_armor_ros.messages.standard import read_header, read_picture
from dense_armor_ros.messages.topics import COMPRESSED_IMAGE, ODOMETRY

RGB = cv2.resize(np.random.default_rng(0).integers(0, 255, (24, 32, 3), np.uint8), (320, 240))
END = b"\xff\xd9"


def jpeg(rgb=RGB, *flags):
    return cv2.imencode(".jpg", rgb[..., ::-1] if rgb.ndim == 3 else rgb, flags)[1].tobytes()


@pytest.mark.parametrize("least_size", [None, (40, 30)])
@pytest.mark.parametrize(
    "data",
    [jpeg(), jpeg(RGB[..., 0]), jpeg(RGB, cv2.IMWRITE_JPEG_RST_INTERVAL, 20)],
    ids=["colour", "grey", "restarts"],
)
def test_a_jpeg_cut_short_is_refused_although_it_has_its_end_marker(data, least_size):
    for cut in np.random.default_rng(0).integers(700, len(data) * 0.98, 40):
        with pytest.raises(InputError, match="cut off"):
            decode_compressed("jpeg", data[:cut] + END, least_size)


@pytest.mark.parametrize("marker", [b"\xff\xd0", b"\xff\xd5"], ids=["first", "later"])
def test_a_jpeg_cut_at_a_restart_marker_is_refused(marker):
    data = jpeg(RGB, cv2.IMWRITE_JPEG_RST_INTERVAL, 20)
    with pytest.raises(InputError, match="cut off"):
        decode_compressed("jpeg", data[: data.index(marker)] + END)


@pytest.mark.parametrize("interval", [1, 7, 1000])
@pytest.mark.parametrize("image", [RGB, RGB[:33, :47], RGB[:33, :47, 0]], ids=["even", "odd", "grey"])
def test_a_whole_jpeg_with_restart_markers_is_read(image, interval):
    data = jpeg(image, cv2.IMWRITE_JPEG_RST_INTERVAL, interval)
    assert decode_compressed("jpeg", data).pixels.shape == image.shape


def test_a_jpeg_without_its_middle_is_refused():
    data = jpeg(RGB, cv2.IMWRITE_JPEG_RST_INTERVAL, 20)
    with pytest.raises(InputError, match="cut off"):
        decode_compressed("jpeg", data[: len(data) // 2] + data[len(data) * 6 // 10 :])


@pytest.mark.parametrize("flags", [(), (cv2.IMWRITE_JPEG_RST_INTERVAL, 7), (cv2.IMWRITE_JPEG_PROGRESSIVE, 1)])
@pytest.mark.parametrize("height", [16, 120, 240])
def test_a_scene_of_the_grey_that_fills_a_cut_jpeg_is_read_in_silence(height, flags, capfd):
    scene = RGB.copy()
    scene[-height:] = 128
    assert (decode_compressed("jpeg", jpeg(scene, *flags) + bytes(9)).pixels[-1, -1] == 128).all()
    assert not capfd.readouterr().err


def test_whole_jpegs_of_grey_noise_are_read_in_silence(capfd):
    for noise in np.random.default_rng(0).normal(128, 4, (200, 32, 32)):
        decode_compressed("jpeg", jpeg(noise.astype(np.uint8), cv2.IMWRITE_JPEG_QUALITY, 97))
    assert not capfd.readouterr().err


def test_a_cut_jpeg_file_is_refused(tmp_path):
    (tmp_path / "cut.jpg").write_bytes(jpeg()[:5000] + END)
    with pytest.raises(InputError, match="cut off"):
        read_image(tmp_path / "cut.jpg")


def test_short_jpegs_raise_no_alarm(tmp_path):
    logged = [*cell_bags.messages("short")]
    for index in [i for i, entry in enumerate(logged) if entry[1] == bags.CAMERA][5::10]:
        message = bags.TYPES.deserialize_cdr(logged[index][3], COMPRESSED_IMAGE)
        short = message.data[: len(message.data) // 2].tobytes() + END
        logged[index] = (*logged[index][:3], bags.compressed(message.format, short, message.header))
    done = run("replay", bags.write_ros2(tmp_path / "bag", logged), "--model", cell_bags.model())
    assert "unusable messages: 6" in done.out and "intrusion" not in done.out


@pytest.mark.parametrize(
    ("encoding", "width", "height", "padding"),
    [("mjpeg", 320, 240, 0), ("rgb8", 320, 240, 0), ("8UC1", 9999, 1, 0), ("yuv422", 320, 240, 320 * 480)],
)
def test_a_jpeg_inside_a_raw_image_is_decoded(encoding, width, height, padding):
    message = bags.image(encoding, width, height, 2 * width, jpeg().ljust(padding, b"\0"))
    assert np.array_equal(read_picture(message, False).pixels, decode_compressed("", jpeg()).pixels)


def test_raw_pixels_that_start_like_a_jpeg_stay_pixels():
    pixels = RGB.copy()
    pixels[0, :2] = 255, 216, 255
    assert np.array_equal(
        read_picture(bags.image("rgb8", 320, 240, 960, pixels.tobytes()), False).pixels, pixels
    )


@pytest.mark.parametrize("form", ["16UC1; jpeg compressed mono8", "32FC1; jpeg compressed "])
@pytest.mark.parametrize("data", [jpeg(RGB[..., 0] | 255), jpeg(), b""], ids=["grey", "colour", "empty"])
def test_depth_as_jpeg_is_not_learned(form, data, tmp_path):
    logged = [
        (bags.nanoseconds(t), "/depth", COMPRESSED_IMAGE, bags.compressed(form, data)) for t in range(3)
    ]
    assert "compressedDepth" in refusal(
        "learn", bags.write_ros2(tmp_path / "bag", logged), "-o", tmp_path / "m"
    )


def test_a_bayer_cameras_grey_jpeg_is_not_demosaiced():
    grey = jpeg(RGB[..., 1])
    picture = decode_compressed("bayer_rggb8; jpeg compressed mono8", grey)
    assert np.array_equal(picture.pixels, cv2.imdecode(np.frombuffer(grey, np.uint8), cv2.IMREAD_GRAYSCALE))


def test_two_cameras_on_one_topic_are_named_but_a_renamed_one_is_read():
    def usable(frame_ids):
        decoder = MessageDecoder(Heard())
        messages = [
            bags.image("mono8", 2, 2, 2, bytes(4), head=bags.header(frame_id=name)) for name in frame_ids
        ]
        return [bool(decoder.decode(data, False).picture) for data in messages], decoder.take_notes()

    read, (note,) = usable("ab" * 10 + "a" * 70)
    assert not any(read[4:20]) and read[-1] and "two cameras" in note and "'a' and 'b'" in note
    assert usable("aaabbbaaa0123456789") == ([True] * 19, [])


def odometry(t, x, y, heading, twist=(0.0, 0.0, 0.0)):
    head = bags.header(*divmod(bags.nanoseconds(t), 10**9))
    message = bags.TYPES.deserialize_cdr(bags.odometry(*twist, head), ODOMETRY)
    place, turn = message.pose.pose.position, message.pose.pose.orientation
    place.x, place.y, turn.z, turn.w = x, y, math.sin(heading / 2), math.cos(heading / 2)
    return bytes(bags.TYPES.serialize_cdr(message, ODOMETRY))


@pytest.mark.parametrize("twist", [(0.0, 0.0, 0.0), (math.nan,) * 3, (0.4, 0.0, 0.0)])
def test_odometry_without_twist_gives_the_speeds_of_its_pose(twist):
    """A circle of 0.5 m at 0.4 m/s, through the heading's wrap and a correction of the pose."""
    decoder = MessageDecoder(Heard())
    for t in np.arange(0, 6, 0.05):
        x, y = 0.5 * math.sin(0.8 * t) + 3 * (t > 2), -0.5 * math.cos(0.8 * t)
        decoder.odometry(odometry(t, x, y, 0.8 * t, twist), t, "/odom")
    assert np.allclose(decoder.sink.twists[1:], (0.4, 0, 0.8), atol=1e-3)
    assert decoder.take_notes() == ["the twist on /odom is not filled in: speeds come from its pose"]


def test_a_twist_that_has_had_values_is_believed_when_it_is_zero():
    decoder = MessageDecoder(Heard())
    for step in range(40):
        decoder.odometry(
            odometry(step / 20, step / 50, 0, 0, (0.4, 0, 0.1) if step < 2 else (0, 0, 0)), step / 20
        )
    assert set(decoder.sink.twists[2:]) == {(0, 0, 0)} and not decoder.take_notes()


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_messages_logged_before_the_first_clock_are_no_silence(storage, tmp_path):
    shift = bags.nanoseconds(cell_bags.START - 900)  # the simulation has run for a quarter of an hour
    logged = [(time - shift, *rest) for time, *rest in cell_bags.messages("short")]
    logged[:20] = [(0, *rest) for _, *rest in logged[:20]]
    path = bags.write_ros2(tmp_path / "bag", logged, storage)
    done = run("replay", path, "--model", cell_bags.model(), "--fail-on-alarm")
    assert done.status == 0 and "left out 20 messages that were logged at time 0" in done.out


def test_a_bag_whose_clock_starts_at_zero_is_read_whole(tmp_path):
    logged = [(step * 10**8, "/image", COMPRESSED_IMAGE, bags.compressed("", jpeg())) for step in range(3)]
    heard = hear(bags.write_ros2(tmp_path / "bag", logged))
    assert len(heard.frames) == 3 and not heard.notes


def test_a_bag_that_never_heard_a_clock_is_named(tmp_path):
    logged = [(0, *rest) for _, *rest in cell_bags.messages("short")]
    assert "/clock" in refusal(
        "learn", bags.write_ros2(tmp_path / "bag", logged), "-o", tmp_path / "model.npz"
    )


def test_a_model_of_a_bayer_cameras_colour_watches_its_grey_jpegs(tmp_path):
    logged = [entry for entry in cell_bags.messages("faulty") if entry[0] < bags.nanoseconds(53)]
    for index, (*place, data) in enumerate(logged):
        if place[1] == bags.CAMERA:
            grey = jpeg(cv2.cvtColor(read_picture(data, True).pixels, cv2.COLOR_RGB2GRAY))
            head = bags.header(*read_header(data))
            logged[index] = (*place, bags.compressed("bayer_rggb8; jpeg compressed mono8", grey, head))
    path, table = bags.write_ros2(tmp_path / "bag", logged), tmp_path / "scores.csv"
    run("replay", path, "--model", cell_bags.model(), "--csv", table)
    assert 51 < next(float(row["stamp"]) for row in rows(table) if row["alarm"] == "1") - bags.EPOCH < 52
