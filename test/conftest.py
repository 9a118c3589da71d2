"""Fixtures that several layers' tests share, and how the tests are dealt to parallel workers."""

import os

import pytest
from support.once import made_once

# Live tests mostly wait, so they fill two workers of their own. These files take half of their time.
FIRST_LIVE_GROUP = ("test_demo.py", "test_monitor_node.py", "test_inspector_node.py")
SLOW_LAYERS = ("monitor", "cli", "inspection")  # these begin, so that short files fill the end
COMPUTING_NICENESS = 10  # as a node's background fit


def is_live(item):
    return "ros" in getattr(item, "fixturenames", ())


@pytest.hookimpl(tryfirst=True)  # before xdist reads the marks
def pytest_collection_modifyitems(config, items):
    if hasattr(config, "workerinput"):
        items.sort(key=lambda item: (not is_live(item), item.path.parent.name not in SLOW_LAYERS))
        for item in items:
            live = "live 1" if item.path.name in FIRST_LIVE_GROUP else "live 2"
            item.add_marker(pytest.mark.xdist_group(live if is_live(item) else item.path.stem))


def pytest_runtest_setup(item):
    """A worker that is through with live tests gives way to those that are not."""
    if hasattr(item.config, "workerinput") and not is_live(item):
        os.nice(max(COMPUTING_NICENESS - os.nice(0), 0))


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
    if _chromium.current_url.startswith("file:"):
        _chromium.execute_script("localStorage.clear()")  # a report keeps its marks there
    _chromium.get("about:blank")
    # A script error lands here, and so does any request, since the pages' policy refuses them all.
    assert _chromium.get_log("browser") == []
