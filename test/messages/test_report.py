"""`~/alarm` and `~/report`, read back by rosbags."""

import cv2
import numpy as np
import pytest
from support.bags import TYPES

from dense_armor_ros.events.table import COLUMNS, verdict_row
from dense_armor_ros.messages.outputs import Outputs
from dense_armor_ros.messages.topics import OUTPUT_TYPES
from dense_armor_ros.monitor.verdict import Verdict


def published(topic, verdict):
    ((_, data),) = Outputs().messages(verdict, None, {topic})
    return TYPES.deserialize_cdr(data, OUTPUT_TYPES[topic])


def report(verdict):
    return {pair.key: pair.value for pair in published("report", verdict).status[0].values}


@pytest.mark.parametrize("state", ["learning", "watching", "alarm", "blind"])
def test_the_alarm_is_false_only_while_watching(state):
    assert published("alarm", Verdict(1.0, state)).data == (state != "watching")


@pytest.mark.parametrize("count", [1, 5, 60])
def test_the_regions_hold_every_unexplained_pixel(count):
    mask, rng = np.zeros((45, 80), np.uint8), np.random.default_rng(count)
    for x, y in rng.integers((80, 45), size=(count, 2)).tolist():
        cv2.circle(mask, (x, y), int(rng.integers(3)), 255, -1)
    text = report(Verdict(1.0, "alarm", 2.0, "intrusion", mask=mask))["regions"]
    hulls = [np.float32([corner.split(",") for corner in hull.split()]) for hull in text.split(";")]
    assert len(hulls) <= min(count, 16)
    for y, x in np.argwhere(mask).tolist():
        assert any(cv2.pointPolygonTest(hull, ((x + 0.5) / 80, (y + 0.5) / 45), False) > 0 for hull in hulls)
    if count == 1:
        assert cv2.contourArea(hulls[0]) == pytest.approx((mask > 0).mean(), rel=0.4)


def test_a_calm_report_has_no_causes_and_no_regions():
    values = report(Verdict(1.0, "watching", 0.1))
    assert values["causes"] == values["regions"] == ""


def test_every_cause_the_joint_and_the_checks_that_cannot_run_are_told():
    causes, unavailable = ("joint_mismatch", "intrusion"), {"pose": "unseen pose", "lens": "too dark"}
    verdict = Verdict(1.0, "alarm", 2.0, causes[0], causes=causes, joint="=elbow", unavailable=unavailable)
    values, row = report(verdict), dict(zip(COLUMNS, verdict_row(verdict), strict=True))
    assert values["causes"] == row["causes"] == "joint_mismatch,intrusion"
    assert values["unavailable"] == row["unavailable"] == "pose: unseen pose; lens: too dark"
    assert (values["joint"], row["joint"]) == ("=elbow", "'=elbow")
