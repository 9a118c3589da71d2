"""SceneChange on a film spliced from the public videos, with pans and exposure steps inside its shots."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.accuracy import Row
from dense_armor_ros.frames.frame import resize
from dense_armor_ros.frames.video_file import VideoFileStream
from dense_armor_ros.vision.motion.scene_change import SceneChange

VIDEOS = ("cdnet/highway.mp4", "cdnet/pedestrians.mp4", "pets09/vtest.avi", "ped2/test/01.mp4")
SHOTS, SHOT_FRAMES = 200, 12


def shot(clip: list[np.ndarray], rng: np.random.Generator) -> Iterator[np.ndarray]:
    """A 320x240 window that stands or pans by up to 12% of its width a frame, with one exposure step."""
    start, step_at = rng.integers(len(clip) - SHOT_FRAMES), rng.integers(1, SHOT_FRAMES)
    corner, velocity = rng.random(2) * (320, 240), rng.uniform(-1, 1, 2) * (38, 19) * rng.integers(2)
    gain = rng.choice((0.3, 0.5, 0.7, 1.3))
    for index, frame in enumerate(clip[start : start + SHOT_FRAMES]):
        bounced = np.abs((corner + index * velocity + (320, 240)) % (640, 480) - (320, 240))
        left, top = np.array(bounced, int)
        view = frame[top : top + 240, left : left + 320] * (gain if index >= step_at else 1.0)
        yield np.clip(view + rng.normal(0, 2, view.shape), 0, 255).round().astype(np.uint8)


def measure(data: Path) -> Iterator[Row]:
    streams = (VideoFileStream(data / name, dtype="uint8") for name in VIDEOS)
    clips = [[resize(frame.array, (640, 480)) for frame in islice(stream, 150)] for stream in streams]
    rng, detector = np.random.default_rng(0), SceneChange()
    clip = found = false = 0
    for number in range(SHOTS + 1):
        clip = (clip + int(rng.integers(1, len(clips)))) % len(clips)
        first, *rest = (detector.update(frame) > detector.threshold for frame in shot(clips[clip], rng))
        found, false = found + (first and number > 0), false + sum(rest)
    yield Row("`SceneChange`", "spliced clips", f"cuts found of {SHOTS}", found, at_least=SHOTS)
    yield Row("`SceneChange`", "spliced clips", "pans and exposure steps taken for cuts", false, at_most=0)
