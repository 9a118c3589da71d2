"""`released/` holds a model of format 2, and four pictures with the scores that it gave them.

The file holds networks but not their inputs, so any change to the cells' features needs a new format.
"""

from pathlib import Path

import numpy as np
import pytest

from benchmarks.part_views import JOINTS
from dense_armor_ros.inspection.inspector import Inspector

RELEASED = Path(__file__).with_name("released")


def test_it_opens_and_scores_as_when_it_was_saved():
    inspector, checks = (
        Inspector.load(RELEASED / "format_2.npz"),
        dict(np.load(RELEASED / "format_2_checks.npz")),
    )
    findings = [
        inspector.check(picture, dict(zip(JOINTS, joints, strict=True)))
        for picture, joints in zip(checks["pictures"], checks["joints"], strict=True)
    ]
    assert [finding.result for finding in findings] == ["pass", "pass", "fail", "fail"]
    assert [finding.score for finding in findings] == pytest.approx(checks["scores"], rel=0.1)
    report = inspector.report(0)
    assert "7 good parts in 64% of the picture" in report
    assert "1 of 1 (100%) bad parts" in report and "unlike the rest: dark" in report
