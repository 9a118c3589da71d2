"""The HTML report of a replay, in which the user also marks events and draws regions."""

from dense_armor_ros.render.report.report import Report
from dense_armor_ros.render.report.setup import ReplaySetup

__all__ = ["ReplaySetup", "Report"]
