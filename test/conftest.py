"""Fixtures that several layers' tests share."""

import pytest
from support.once import made_once


@pytest.fixture(scope="session")
def cell_model():
    """A model file of the cell that `support.live.Robot` publishes."""
    from support.live import learn_cell

    return made_once("live_cell.npz", learn_cell)


@pytest.fixture
def patient(cell_model):
    """Parameters for a live test that is not about silence, and must not go blind on a busy machine."""
    return {"model": cell_model, "input_timeout": 10}


@pytest.fixture
def ros(tmp_path):
    """A ROS domain of the test's own, with a peer node in it. Skips where there is no rclpy."""
    pytest.importorskip("rclpy")
    from support.ros import Ros

    with Ros(tmp_path) as ros:
        yield ros


@pytest.fixture(scope="session")
def _chromium():
    from support.browser import chromium

    with chromium() as browser:
        yield browser


@pytest.fixture
def browser(_chromium):
    """The one browser of all tests. Skips where there is none."""
    yield _chromium
    _chromium.get("about:blank")
    # A script error lands here, and so does any request, since the pages' policy refuses them all.
    assert _chromium.get_log("browser") == []
