"""What learning finds out about the joints, from keyframes whose flow follows a known law."""

import numpy as np
import pytest

from dense_armor_ros.monitor.inputs.cell_motion import CELLS
from dense_armor_ros.monitor.inputs.preprocessor import FrameMeasurements
from dense_armor_ros.monitor.inputs.sample import Sample, to_columns
from dense_armor_ros.monitor.model.run_lag import RunLag
from dense_armor_ros.monitor.training.joint_fit import fit_joints, jumps
from dense_armor_ros.sync.joint_window import AGES

LAG, SPAN = 0.2, 0.2
TIMES = np.arange(2, 80, 0.2)
NAMES = ("pan", "tilt", "other_arm", "parked")
WATCHED = np.ones(CELLS[::-1], np.float32)
Y, X = np.indices(CELLS[::-1])


def working(t):
    waves = (
        np.sin(t) + np.sin(2.3 * t) / 2,
        np.sin(0.7 * t) + np.sin(3.1 * t) / 3,
        np.sin(1.37 * t + 1),
        0 * t,
    )
    return np.stack(waves, axis=-1)


def true_flow(pose, velocity):
    """The tilt moves the picture more where the pan is high."""
    return 0.1 * np.array([velocity[0], velocity[1] * (1 + 0.3 * pose[0])])


def sample(t, truth=working, reported=None, lag=LAG):
    rng, shown = np.random.default_rng(round(t * 100)), truth(np.float64(t - lag - SPAN / 2))
    velocity = (truth(np.float64(t - lag)) - truth(np.float64(t - lag - SPAN))) / SPAN
    flow = (true_flow(shown, velocity) + rng.normal(0, 0.005, (*X.shape, 2))).astype(np.float32)
    change = min(np.linalg.norm(true_flow(shown, velocity)), 0.1)
    detail = np.broadcast_to(np.float16([0.1, change, change / 5]), (*X.shape, 3))
    look = (128 + 50 * np.sin(X / 3 + shown[0]) + 50 * np.sin(Y / 3 + shown[1])).astype(np.uint8)
    given = {"look": look, "flow": flow, "detail": detail, "span": SPAN, "step": SPAN}
    measurements = FrameMeasurements(**dict.fromkeys(FrameMeasurements._fields, 0.0) | given)
    positions = (reported or truth)(t - AGES)
    return Sample(t, 0, measurements, positions[0], (positions - positions[0]).astype(np.float32))


def fitted(**how):
    keyframes = to_columns([sample(t, **how) for t in TIMES])
    return fit_joints(NAMES, keyframes, TIMES, WATCHED), keyframes


@pytest.fixture(scope="module")
def space():
    return fitted()[0]


def prediction_error(space, **how):
    errors = []
    for t in np.arange(100, 110, 0.5):
        motion = space.compare(sample(t, **how), space.lag, 0.04, WATCHED)
        errors.append(abs((motion.prediction.flow - motion.cells.flow).mean()))
    return np.median(errors)


def test_it_finds_the_lag_and_predicts_unseen_flow(space):
    assert space.lag == pytest.approx(LAG, abs=0.02)
    assert space.explained > 0.9
    assert prediction_error(space) < 0.005  # of about 0.1


def test_a_joint_that_moves_out_of_view_is_no_part_of_flow_or_pose(space):
    assert space.moves_view.tolist() == [True, True, False, False]
    assert (space.weights > 0).tolist() == [True, True, False, True]


@pytest.mark.parametrize(("joint", "familiar"), [(2, True), (3, False)], ids=NAMES[2:])
def test_only_a_joint_that_was_never_tried_makes_the_prediction_doubtful(space, joint, familiar):
    def reported(t):
        return working(t) + 2 * (t[:, None] - 100) * np.eye(4)[joint]

    motion = space.compare(sample(100.2, reported=reported), space.lag, 0.04, WATCHED)
    assert (motion.familiarity > 0.5) == familiar


@pytest.mark.parametrize("lag", [-0.08, 1.2])
def test_any_lag_in_range_is_found(lag):
    assert fitted(lag=lag)[0].lag == pytest.approx(lag, abs=0.02)


def test_the_joints_units_do_not_matter():
    def in_degrees_and_ticks(t):
        return working(t) * (57.3, 651.9, 1, 1)

    space = fitted(reported=in_degrees_and_ticks)[0]
    assert prediction_error(space, reported=in_degrees_and_ticks) < 0.01


def test_jumps_of_a_joint_spoil_neither_the_lag_nor_the_scale():
    space, keyframes = fitted(reported=lambda t: working(t) + 300 * (t[:, None] // 10) * np.eye(4)[1])
    assert space.lag == pytest.approx(LAG, abs=0.02)
    assert prediction_error(space) < 0.02
    assert 0 < jumps(keyframes, space.lag).mean() < 0.1


def test_the_rare_moves_of_a_robot_that_mostly_rests_are_not_jumps():
    def rarely(t):
        return np.multiply.outer(np.tanh(3 * (t - 20)) - np.tanh(3 * (t - 62)), np.eye(4)[0])

    space, keyframes = fitted(truth=rarely)
    assert space.lag == pytest.approx(LAG, abs=0.02)
    assert space.moves_view.tolist() == [True, False, False, False]
    assert not jumps(keyframes, space.lag).any()


def test_joints_that_say_nothing_of_the_picture_are_not_used():
    space = fitted(reported=lambda t: working(1.618 * t + 5))[0]
    assert space.explained < 0.2


def lags_of_a_run(space, lag):
    run, found = RunLag(space.lag), []
    for t in np.arange(100, 112, 0.1):
        each = sample(t, lag=lag(t - 100))
        run.add(each, space.compare(each, run.seconds, 0.04, WATCHED), 2.0, 0.1)
        found.append(run.seconds)
    return np.array(found)


@pytest.mark.parametrize("lag", [0.0, LAG, 0.5, 1.1])
def test_each_run_finds_its_own_lag(space, lag):
    assert lags_of_a_run(space, lambda t: lag)[20:] == pytest.approx(lag, abs=0.05)


def test_a_lag_that_keeps_growing_is_not_followed(space):
    assert (lags_of_a_run(space, lambda t: LAG + 0.15 * max(t - 4, 0)) == space.lag).all()
