"""Videos that we write, read back by OpenCV alone."""

import resource
import signal

import cv2
import numpy as np
import pytest

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.frame import Frame
from dense_armor_ros.render.video_writer import VideoWriter


def flat(value, shape=(48, 64, 3)):
    return np.full(shape, value, np.uint8)


def read_back(path):
    video, frames = cv2.VideoCapture(str(path)), []
    while (frame := video.read()[1]) is not None:
        frames.append(frame[..., ::-1].astype(int))
    return frames, video.get(cv2.CAP_PROP_FPS)


def levels(path):
    return [round(frame.mean() / 40) for frame in read_back(path)[0]]


@pytest.mark.parametrize("name", ["a.mp4", "a.MOV", "a.mkv", "a.avi", "é 100%d.mp4"])
def test_colours_and_rate_come_back(tmp_path, name):
    with VideoWriter(tmp_path / name, fps=12.5) as video:
        for _ in range(30):
            video.write(flat((200, 100, 20)))
    frames, fps = read_back(tmp_path / name)
    assert (len(frames), fps) == (30, 12.5)
    assert frames[-1][20, 20] == pytest.approx((200, 100, 20), abs=8)


def test_frames_of_any_type_and_size_are_fitted_and_bad_ones_counted(tmp_path):
    with VideoWriter(tmp_path / "a.mp4") as video:
        for frame in (
            flat(40, (49, 65)),
            np.full((9, 9), 80 / 255),
            None,
            np.full((99, 99, 3), 120 * 257, "u2"),
        ):
            video.write(frame)
    assert (levels(tmp_path / "a.mp4"), video.n_missing_) == ([1, 2, 3], 1)


@pytest.mark.parametrize(
    ("times", "shown"),
    [
        ((5.0, 5.1, 5.4), [1, 2, 2, 2, 3]),
        ((5.0, 5.02, 5.1), [1, 3]),
        ((5.0, 0.0, 0.1), [1, 2, 3]),
        ((5.0, 9000.0, 9000.2), [1, 2, 2, 3]),
    ],
    ids=["lost frames", "a faster source", "a loop", "a jump"],
)
def test_the_video_keeps_the_frames_times(tmp_path, times, shown):
    with VideoWriter(tmp_path / "a.avi", fps=10) as video:
        for level, t in enumerate(times, 1):
            video.write(Frame(flat(40 * level), t))
    assert levels(tmp_path / "a.avi") == shown


@pytest.fixture
def old_video(tmp_path):
    """A file that the test must leave as it is, and alone in its folder."""
    path = tmp_path / "a.mp4"
    path.write_bytes(b"old")
    yield path
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (b"old", [path])


def test_a_failed_run_keeps_the_old_video(old_video):
    with pytest.raises(KeyboardInterrupt), VideoWriter(old_video) as video:
        video.write(flat(0))
        raise KeyboardInterrupt


def test_a_run_without_frames_keeps_the_old_video(old_video):
    with pytest.raises(InputError, match="no frame"), VideoWriter(old_video):
        pass


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv", ".avi"])
@pytest.mark.parametrize("share", [0.3, 0.99, 0.9999])
def test_a_full_disk_keeps_the_old_video(tmp_path, suffix, share):
    noise = np.random.default_rng(0).integers(0, 256, (40, 120, 160), np.uint8)
    old_video = tmp_path / f"a{suffix}"
    with VideoWriter(old_video) as video:
        for frame in noise:
            video.write(frame)
    old = old_video.read_bytes()
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(share * len(old)), limits[1]))
    try:
        with pytest.raises(InputError, match="free space"), VideoWriter(old_video) as video:
            for frame in noise:
                video.write(frame)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert (old_video.read_bytes(), list(tmp_path.iterdir())) == (old, [old_video])


def test_an_unknown_ending_lists_the_right_ones(tmp_path):
    with pytest.raises(InputError, match=r"\.mp4, \.mov"):
        VideoWriter(tmp_path / "a.gif")
