"""Models that the monitor's behaviour tests share."""

from dataclasses import replace

import pytest
from support import scenes
from support.stories import learned_once

from dense_armor_ros.monitor.monitor import Monitor


@pytest.fixture(scope="session")
def cell_model():
    return learned_once("small_cell", scenes.cell(seed=0), 48)


@pytest.fixture(scope="session")
def model_without_joints():
    return learned_once("no_joints", replace(scenes.cell(seed=0), joints=None), 32)


@pytest.fixture
def monitor(cell_model):
    return Monitor(cell_model)
