"""`released/` holds a model that release 0.1.0 wrote, and four pictures with the scores that it gave them."""

from pathlib import Path

import numpy as np
import pytest

from benchmarks.part_views import JOINTS
from dense_armor_ros.errors import InputError
from dense_armor_ros.inspection.inspector import Inspector

RELEASED = Path(__file__).with_name("released")
CHECKS = dict(np.load(RELEASED / "format_1_checks.npz"))
VIEWS = [
    (picture, dict(zip(JOINTS, joints, strict=True)))
    for picture, joints in zip(CHECKS["pictures"], CHECKS["joints"], strict=True)
]


@pytest.fixture
def inspector():
    return Inspector.load(RELEASED / "format_1.npz")


def test_it_scores_as_released_also_when_saved_with_a_new_pose(inspector, tmp_path):
    picture, joints = VIEWS[0]
    for _ in range(5):
        inspector.teach(picture, joints | {"pan": 9})
    inspector.fit(2)
    inspector.save(tmp_path / "parts.npz")
    again = Inspector.load(tmp_path / "parts.npz")
    for each in (inspector, again):
        findings = [each.check(*view) for view in VIEWS]
        assert [finding.score for finding in findings] == pytest.approx(CHECKS["scores"], rel=0.02)
        assert [finding.result for finding in findings] == ["pass", "pass", "fail", "fail"]
        assert each.check(picture, joints | {"pan": 9}).result == "pass"
    assert "format 1" in again.standing(0) and "format 1" not in again.standing(2)


def test_it_takes_more_good_parts_but_no_dark_frame_or_bad_part(inspector):
    picture, joints = VIEWS[0]
    with pytest.raises(InputError, match="unlike those taught"):
        inspector.teach(picture // 50, joints)
    with pytest.raises(InputError, match="format 1"):
        inspector.teach_bad(*VIEWS[2])
    assert "has 7 good parts" in inspector.standing(inspector.teach(picture, joints))
    assert inspector.check(*VIEWS[2]).result == "fail"
    assert inspector.check(picture[:50], joints).result == "unknown"
