"""The simulated cell: a true Franka, whose picture and joints agree except during a fault."""

import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from dense_armor_ros.recordings.cell.camera import CellCamera
from dense_armor_ros.recordings.cell.kinematics import GRIP, READY, link_frames, pose_at
from dense_armor_ros.recordings.cell.script import CYCLE_SECONDS, Fault, SimulatedCell

SIZE = (160, 120)
# The FR3's limits, in radians and radians a second.
LOWEST = [-2.7437, -1.7837, -2.9007, -3.0421, -2.8065, 0.5445, -3.0159]
HIGHEST = [2.7437, 1.7837, 2.9007, -0.1518, 2.8065, 4.5169, 3.0159]
FASTEST = [2.62, 2.62, 2.62, 2.62, 5.26, 4.18, 5.26]


def changed_share(first, second):
    return (cv2.absdiff(first, second).max(axis=2) > 25).mean()


def test_the_chain_agrees_with_the_joint_origins_of_the_robot_description():
    origins = [
        ((0, 0, 0.333), 0),
        ((0, 0, 0), -90),
        ((0, -0.316, 0), 90),
        ((0.0825, 0, 0), 90),
        ((-0.0825, 0.384, 0), -90),
        ((0, 0, 0), 90),
        ((0.088, 0, 0), 90),
    ]
    for pose in np.random.default_rng(0).uniform(LOWEST, HIGHEST, (20, 7)):
        place, turn = np.zeros(3), Rotation.identity()
        for (offset, roll), angle in zip(origins, pose, strict=True):
            place = place + turn.apply(offset)
            turn = turn * Rotation.from_euler("XZ", [np.radians(roll), angle])
        assert link_frames(pose)[-1, :3, 3] == pytest.approx(place + turn.apply((0, 0, 0.107)))


def test_the_pose_for_a_point_grips_there_with_the_hand_down():
    for point in np.random.default_rng(0).uniform((0.35, -0.3, 0.0), (0.55, 0.3, 0.4), (20, 3)):
        hand = link_frames(pose_at(*point))[-1, :3]
        assert hand @ (0, 0, GRIP, 1) == pytest.approx(point)
        assert hand[:, 2] == pytest.approx([0, 0, -1])


def test_the_motion_is_smooth_and_within_the_limits_of_an_fr3():
    times = np.arange(-1, 3 * CYCLE_SECONDS, 0.005)
    cell = SimulatedCell(SIZE, seed=4)
    positions, velocities = np.array([cell.joints(t) for t in times]).swapaxes(0, 1)
    assert ((positions[:, :7] > LOWEST) & (positions[:, :7] < HIGHEST)).all()
    assert (abs(velocities[:, :7]) < FASTEST).all()
    assert np.gradient(positions, times, axis=0)[1:-1] == pytest.approx(velocities[1:-1], abs=0.05)


def test_a_seed_repeats_a_run_and_another_varies_it_a_little():
    first, again, other = (SimulatedCell(SIZE, seed=seed) for seed in (1, 1, 2))
    assert np.array_equal(first.image(2.0), again.image(2.0))
    assert 0 < abs(first.joints(2.0)[0] - other.joints(2.0)[0]).max() < 0.5


@pytest.mark.parametrize("noise", [0.0, 3.0])
def test_a_still_arm_shows_only_the_sensor_noise(noise):
    camera = CellCamera(SIZE, noise=noise)
    difference = camera.render(READY).astype(float) - camera.render(READY)
    assert difference.std() / np.sqrt(2) == pytest.approx(noise, rel=0.05)


def test_every_size_of_one_aspect_ratio_shows_the_same_view():
    small, large = (CellCamera(size, noise=0).render(READY) for size in ((320, 240), (1280, 960)))
    assert changed_share(small, cv2.resize(large, (320, 240), interpolation=cv2.INTER_AREA)) < 0.025


@pytest.mark.parametrize("cause", ["intrusion", "joint_mismatch", "camera_covered"])
def test_a_fault_changes_the_picture_while_it_lasts_and_never_the_joints(cause):
    normal, faulty = (SimulatedCell(SIZE, noise=0, faults=faults) for faults in ([], [Fault(cause, 1, 4)]))
    assert changed_share(normal.image(2.5), faulty.image(np.float64(2.5))) > 0.02
    assert np.array_equal(normal.joints(2.5), faulty.joints(2.5))
    for t in np.array([0.9, 1.001, 3.999, 4.1]):  # nor does anything jump into view
        assert changed_share(normal.image(t), faulty.image(t)) < 0.001


def test_under_a_speed_override_the_velocities_are_still_the_positions_slope():
    cell = SimulatedCell(SIZE, noise=0)
    for t, scale in ((1.0, 0.3), (2.0, 0.0), (2.05, 1.0), (3.0, 0.0)):
        cell.override.set(t, scale)
    for t in np.arange(0.51, 4, 0.033):
        slope = (cell.joints(t + 1e-6)[0] - cell.joints(t - 1e-6)[0]) / 2e-6
        assert cell.joints(t)[1] == pytest.approx(slope, abs=1e-3)
    assert np.array_equal(cell.image(3.5), cell.image(30.0))
