"""From made-up scores, whose right figures are known, to an assessment."""

from types import SimpleNamespace

import numpy as np
import pytest
from scipy.stats import poisson

from dense_armor_ros import Settings
from dense_armor_ros.checking.advice import next_steps
from dense_armor_ros.checking.alarms import decide, hourly_bound
from dense_armor_ros.checking.assessment import Assessment
from dense_armor_ros.checking.recorded import Replayed
from dense_armor_ros.checking.summary import long_form
from dense_armor_ros.monitor.decision import Decision
from dense_armor_ros.monitor.scoring import Score
from dense_armor_ros.monitor.trials.record import ScoreTrace, TrialRecord

MODEL = SimpleNamespace(
    mount=SimpleNamespace(fixed=False, joints=True), channels=("motion", "part_missing"), trials=None
)


def trace(runs, start=0.0):
    values = np.concatenate([[], *runs])[:, None]
    run = np.repeat(np.arange(len(runs)), [len(each) for each in runs])
    t = np.concatenate([[], *(start + np.arange(len(each)) / 10 for each in runs)])
    return ScoreTrace(run, t, values, np.zeros(values.shape, bool), np.zeros(len(t), bool))


def record(normal, faulty=(), leads=None):
    """Intrusion scores at 10 fps; `normal` by recording."""
    return TrialRecord(
        ("intrusion",),
        trace(list(normal.values())),
        tuple(normal),
        trace([[0, *each] for each in faulty], -0.1),
        ("arm or person",) * len(faulty),
        np.array(leads or [0] * len(faulty), int),
        np.empty((0, 6, 8)),
    )


@pytest.mark.parametrize("alarms", [0, 1, 7, 300])
def test_at_the_bound_so_few_alarms_come_once_in_twenty(alarms):
    assert poisson.cdf(alarms, hourly_bound(alarms, minutes=30) / 2) == pytest.approx(0.05, rel=0.01)


def test_a_fault_is_caught_only_if_the_alarm_was_off_and_then_rises():
    normal = {"a": [0] * 20 + [3] * 20}
    faulty = [[3] * 11, [0] * 5 + [3] * 6, [0, 3] + [0] * 9, [0.9] * 11, [3] * 11]
    outcome = decide(record(normal, faulty, [5, 5, 5, 5, 30]), Settings())
    np.testing.assert_allclose(outcome.delays, [0.1, 0.6, np.nan, np.nan, np.nan])
    assert [each[:2] for each in outcome.false_alarms] == [("a", "intrusion")]


@pytest.mark.parametrize("seed", range(5))
def test_skipping_quiet_frames_loses_no_alarm(seed):
    rng = np.random.default_rng(seed)
    values = np.repeat(rng.choice([0, 0, 0, 0.9, 2, -1], 200), rng.geometric(0.12, 200))
    decision = Decision()
    states = [
        decision.update(
            row / 10, [Score("intrusion", "intrusion", v, reason="out" * (v < 0))], Settings()
        ).state
        for row, v in enumerate(values.tolist())
    ]
    rises = np.diff(np.array(states) != "watching", prepend=False) & (np.array(states) != "watching")
    assert len(decide(record({"a": values}), Settings()).false_alarms) == rises.sum() > 0


def test_an_odd_recording_is_named():
    found = Assessment(MODEL, Settings(), record({"a": [0.1] * 9, "odd": [0.9] * 9, "b": [0.2] * 9}))
    assert list(found.unlike) == ["odd"] and not found.false_alarms


def test_a_check_that_cannot_judge_or_catches_nothing_is_dead():
    out = Assessment(MODEL, Settings(), record({"a": [-1] * 9}))
    dull = Assessment(MODEL, Settings(), record({"a": [0] * 9}, [[0.5] * 11]))
    assert "could not judge 100%" in out.dead["intrusion"] and "0 of 1" in dull.dead["intrusion"]


def test_without_normal_work_nothing_reads_as_caught_or_quiet():
    found = Assessment(MODEL, Settings(), record({}))
    assert found.caught == {} and found.hourly_bound is None and len(found.not_measured) == 8
    assert "false alarms: not measured, for lack of normal work" in long_form(found)


def test_it_suggests_the_least_sensitivity_that_catches_more_without_a_false_alarm():
    found = Assessment(MODEL, Settings(), record({"a": [0.4] * 50}, [[0.7] * 11]), Replayed([], 1.0))
    assert [each.false_alarms for each in found.trade_off] == [0] * 7 + [1]
    assert next_steps(found)[-1].startswith("try sensitivity 1.5 ")
