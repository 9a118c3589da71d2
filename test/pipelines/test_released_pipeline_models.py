"""A model that a release has saved opens in every later one, and scores as it did."""

from pathlib import Path

import pytest
from support.pipelines import view

from dense_armor_ros.pipelines.description import read_description
from dense_armor_ros.pipelines.runner import PipelineRunner

RELEASED = Path(__file__).parent / "released"


def test_format_1_tells_the_scene_that_it_learned_from_one_with_a_block():
    runner = PipelineRunner(read_description(RELEASED / "format_1.yaml"), RELEASED / "format_1.npz")
    for step in range(20):
        t, block = step / 10, step >= 15 and (60, 30)
        runner.add_joints(["a"], [0.5], [], 100 + t, 100 + t)
        (result,) = runner.process(view(50 + t, block=block), 100 + t, 100 + t)
        if step in (14, 19):
            assert [score > threshold for score, threshold in result.scores.values()] == [bool(block)] * 3
    assert result.readings["offset"]["dx"] == pytest.approx(0, abs=0.3)
