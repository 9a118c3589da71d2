"""The page that shows what a model catches, where it is blind, and what other sensitivities would give."""

from dense_armor_ros.render.check_report.check import write_check_report

__all__ = ["write_check_report"]
