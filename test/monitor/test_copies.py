"""A re-encoded copy is learned once, and work that is done again is learned again."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from support import scenes
from support.stories import teach

from dense_armor_ros.monitor.training.learner import Learner

SECONDS = 6


def jpeg(quality):
    return lambda image, _: cv2.imdecode(
        cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 1
    )


def recorded(scene):
    """Asked twice for a frame, it gives the same noise."""
    return replace(scene, image=cache(scene.image))


def with_noise(scene, seed):
    rng = np.random.default_rng(seed)
    return scene.seen(lambda image, _: rng.normal(image, 2).clip(0, 255).astype(np.uint8))


def seconds_used(*recordings):
    learner = Learner()
    for scene in recordings:
        teach(learner, scene, SECONDS, joint_rate=25)
    work = learner.normal_work()
    assert len(work.keyframes["t"]) == pytest.approx(10 * work.seconds, abs=8)
    return work.seconds


@pytest.mark.parametrize("scene", [scenes.cell, scenes.wrist, lambda: scenes.cell(noise=0)])
def test_copies_in_other_qualities_count_once(scene):
    original = recorded(scene())
    copies = original.seen(jpeg(90)), original.seen(jpeg(50)), original.seen(jpeg(75))
    assert seconds_used(*copies) == pytest.approx(SECONDS, abs=0.5)


def test_of_a_recording_that_overlaps_another_the_rest_is_learned():
    original = recorded(scenes.cell())
    later = original.timed(*[lambda t: round(t + 3, 6)] * 2).seen(jpeg(60))
    assert seconds_used(original.timed(lambda t: round(t, 6)), later) == pytest.approx(SECONDS + 3, abs=0.5)


@pytest.mark.parametrize("phase", [0.0, 0.03])
def test_a_program_that_is_repeated_exactly_is_no_copy(phase):
    program = recorded(scenes.cell(noise=0))
    again = with_noise(program.timed(lambda t: t + phase), 2).seen(jpeg(70))
    assert seconds_used(with_noise(program, 1).seen(jpeg(90)), again) == pytest.approx(2 * SECONDS, abs=0.5)


def test_rendered_episodes_that_begin_alike_are_no_copies():
    first = recorded(scenes.cell(noise=0))
    second = first.timed(*[lambda t: min(t, 2 + 0.7 * (t - 2)) if t > 2 else t] * 2)
    assert seconds_used(first.seen(jpeg(90)), second.seen(jpeg(70))) == pytest.approx(2 * SECONDS, abs=0.5)
