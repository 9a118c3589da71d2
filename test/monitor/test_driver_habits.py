"""A projector in every second frame, and joints that count their turns anew."""

import math

import cv2
import numpy as np
import pytest
from support import cell_bags

from dense_armor_ros.monitor.inputs.alternation import AlternationFilter
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.monitor import Monitor
from dense_armor_ros.monitor.training.learner import Learner
from dense_armor_ros.recordings.cell.kinematics import JOINT_NAMES
from dense_armor_ros.recordings.cell.script import SimulatedCell

CELL = SimulatedCell(faults=cell_bags.FAULTS)
DOTS = np.uint8(np.random.default_rng(0).random(CELL.image(0).shape[:2]) < 0.04)[..., None].repeat(3, 2) * 150


def play(sink, start, stop, projector=False, turns=0):
    results = []
    for step in range(start * 60, stop * 60):
        t = step / 60
        positions = CELL.joints(t)[0] + turns * math.tau * (np.arange(len(JOINT_NAMES)) == 1)
        sink.add_joints(JOINT_NAMES, positions, (), t, t)
        if step % 4 == 0:
            image = cv2.add(CELL.image(t), DOTS) if projector and step % 8 else CELL.image(t)
            results.append((t, sink.process(image, t, t + 0.01)))
    return results


@pytest.mark.parametrize(
    ("trouble", "word"), [({"projector": True}, "projector"), ({"turns": 1}, "full turn")]
)
def test_it_is_named_and_only_the_intruder_raises_an_alarm(trouble, word):
    verdicts = play(Monitor(Model.load(cell_bags.model())), 48, 53, **trouble)
    t, first = next((t, verdict) for t, verdict in verdicts if verdict.alarm)
    assert 51 < t < 52 and first.cause == "intrusion"
    assert any(word in note for _, verdict in verdicts for note in verdict.notes)


def test_learning_keeps_neither_the_dots_nor_the_turn():
    learner = Learner()
    play(learner, 0, 6)
    learner.start_recording()
    play(learner, 6, 12, projector=True, turns=-1)
    keyframes = learner.normal_work().keyframes
    levels = keyframes["picture"][keyframes["t"] > 6.4].mean(axis=(1, 2, 3))
    assert len(levels) > 20 and levels.max() < keyframes["picture"][keyframes["t"] < 6].mean() + 2.5
    assert np.ptp(keyframes["pose"], axis=0).max() < math.pi


def skipped(levels, lost=()):
    alternation = AlternationFilter(lambda note: None)
    pictures = [np.full((12, 16, 3), level, np.uint8) for level in levels]
    kept = [index for index in range(len(levels)) if index not in lost]
    return [index for index in kept if alternation.skips(pictures[index], index - 1 in lost)]


def test_the_turns_are_kept_through_a_lost_frame_and_a_change_of_light():
    levels = [60 + 6 * (index % 2) + min(max(index - 20, 0), 5) * 20 for index in range(40)]
    assert skipped(levels, lost={14}) == [*range(5, 40, 2)]


def test_skipping_ends_after_the_projector_and_never_starts_for_a_flash():
    assert max(skipped([60, 70] * 10 + [60] * 80)) < 60
    assert not skipped([60] * 5 + [200] + [60] * 5 + [*range(60, 200, 10)])


def test_frames_far_apart_are_neither_skipped_nor_said_to_be():
    notes = []
    alternation = AlternationFilter(notes.append)
    pictures = [np.full((12, 16, 3), level, np.uint8) for level in [60, 70] * 15]
    assert not any(alternation.skips(picture, 0, 0.5) for picture in pictures) and not notes
