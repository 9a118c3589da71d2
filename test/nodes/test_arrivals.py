"""Arrival times under each middleware's message infos."""

import numpy as np
import pytest

from dense_armor_ros.nodes.arrivals import ArrivalEstimator

WALL = 1.7e9  # the system clock when the steady one reads 0
TRANSIT = 0.0003


def info(middleware, arrival, taken, skew):
    received = {"fast dds": WALL + arrival, "cyclone": WALL + taken + 1e-5, "cyclone on humble": 0}[
        middleware
    ]
    sent = WALL + arrival - TRANSIT + skew
    return {"received_timestamp": round(received * 1e9), "source_timestamp": round(sent * 1e9)}


@pytest.mark.parametrize("middleware", ["fast dds", "cyclone", "cyclone on humble"])
@pytest.mark.parametrize("skew", [0, 0.4, -3600])
def test_joints_that_are_taken_once_a_frame_keep_their_arrivals(middleware, skew):
    estimator, arrivals = ArrivalEstimator(0.0), np.arange(0.0005, 2, 0.001)
    for start in np.arange(59) / 30:
        taken = start + 1 / 30
        batch = arrivals[(arrivals >= start) & (arrivals < taken)]
        infos = [info(middleware, arrival, taken, skew) for arrival in batch]
        found = estimator.estimate(infos, taken, round((WALL + taken) * 1e9), taken + 1e-4, emptied=True)
        assert found == pytest.approx(batch, abs=0.0015)


@pytest.mark.parametrize("middleware", ["fast dds", "cyclone"])
def test_a_frame_that_has_waited_shows_it(middleware):
    estimator = ArrivalEstimator(0.0)
    for arrival, taken in ((0.1, 0.101), (0.2, 0.7)):
        infos = [info(middleware, arrival, taken, 50)]
        found = estimator.estimate(infos, taken, round((WALL + taken) * 1e9), taken + 1e-4, emptied=True)
    assert found == pytest.approx([0.2], abs=0.002)


def test_without_any_time_a_message_arrives_when_it_is_taken():
    infos = [{"received_timestamp": 0, "source_timestamp": 0}]
    assert ArrivalEstimator(0.0).estimate(infos, 1.0, 10**18, 1.1, emptied=True) == [1.1]
