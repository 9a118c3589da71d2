"""The regions that the report saves, read by ROS's own parser into a running node."""

import pytest

pytest.importorskip("rclpy")

from rcl_interfaces.srv import GetParameters
from support.reports import ReportPage, run

from dense_armor_ros.monitor.settings import Settings


def test_the_node_takes_the_saved_regions_as_they_are(browser, ros, tmp_path):
    settings = Settings(sensitivity=2, mute=("no", "12", "opérateur"))
    page = ReportPage.of(browser, tmp_path, run(3), settings=settings)
    page.drag("#region-picture", (0.1, 0.2), (0.3, 0.4))
    node = ros.start("monitor", "--ros-args", "--params-file", page.download("#save-regions"), "--")
    request = GetParameters.Request(names=["ignore", "sensitivity", "mute"])
    ros.until(lambda: ros.call(GetParameters, "/dense_armor/get_parameters", request).values)
    ignore, sensitivity, mute = ros.call(GetParameters, "/dense_armor/get_parameters", request).values
    [polygon] = ignore.string_array_value
    corners = [float(number) for number in polygon.replace(",", " ").split()]
    assert corners == pytest.approx([0.1, 0.2, 0.3, 0.2, 0.3, 0.4, 0.1, 0.4], abs=0.01)
    assert (sensitivity.double_value, tuple(mute.string_array_value)) == (2.0, settings.mute)
    assert node.stop() == 0
