"""Stories of minutes and hours, told at low frame rates."""

import gc

import numpy as np
import pytest
from support import scenes
from support.scenes import cell, held, intruder, lit
from support.stories import learn, teach, watch

from dense_armor_ros.monitor.monitor import Monitor
from dense_armor_ros.monitor.training.learner import Learner


def slowed(scene, start, times):
    """From `start` on the robot works so much slower, so that few frames and joint messages follow it."""

    def time(t):
        return min(t, start + (t - start) / times)

    return scene.timed(time, time)


@pytest.mark.parametrize("noise", [2.0, 0.0])
def test_ten_minutes_of_standing_still_raise_nothing(cell_model, noise):
    monitor = Monitor(cell_model if noise else learn(cell(0, noise=0)))
    scene = cell(noise=noise).timed(held(4), held(4)).seen(intruder(), 610)
    watch(monitor, scene, 10).is_quiet()
    watch(monitor, scene, 604, start=10, fps=1, joint_rate=5).catches("intrusion", 610)


def test_daylight_that_drifts_over_an_hour_raises_nothing(monitor):
    window = np.linspace(1, 0, 160)[:, None] * (0.3, 0.15, 0.0)  # warm light from one side

    def daylight(seconds):
        return 1 + (window - 0.5) * seconds / 3600

    scene = slowed(cell(), 0, 40).seen(intruder(), 3600).seen(lit(daylight))
    story = watch(monitor, scene, 3612, fps=0.25, joint_rate=1)
    # So few frames show no motion, which it says. The picture is judged all the same.
    assert {cause for verdict in story.between(end=3600) for cause in verdict.causes} == {"check_unavailable"}
    assert max(verdict.channels["intrusion"] for verdict in story.between(end=3600)) < 0.8
    story.holds("intrusion", 3604)


@pytest.mark.parametrize(
    ("cause", "change"),
    [("intrusion", intruder()), ("camera_blurred", scenes.blurred), ("camera_moved", scenes.knocked)],
    ids=["a thing that stays", "blurred", "moved"],
)
def test_a_fault_is_never_learned_as_normal(monitor, cause, change):
    scene = slowed(cell(), 0, 10).seen(change, 4, 604)
    story = watch(monitor, scene, 600, fps=0.5, joint_rate=2)
    story.holds(cause, 6)
    story = watch(monitor, scene, 7, start=600)
    story.holds(cause, 600, 604)
    story.is_quiet(605)


def test_a_thing_that_fades_in_slowly_is_not_learned_as_daylight(monitor):
    def fading(image, since):
        return (image + min(since / 400, 1) * (intruder()(image, 0) - image.astype(float))).astype(np.uint8)

    watch(monitor, slowed(cell(), 0, 10).seen(fading), 440, fps=0.5, joint_rate=2).holds("intrusion", 400)


def array_bytes(root):
    """The bytes of all arrays that an object holds."""
    seen, waiting, total = set(), [root], 0
    while waiting:
        each = waiting.pop()
        if id(each) in seen or callable(each):
            continue
        seen.add(id(each))
        if isinstance(each, np.ndarray):
            total += each.nbytes if each.base is None else 0
            waiting.append(each.base)
        waiting += gc.get_referents(each)
    return total


def test_memory_and_model_stop_growing_after_three_minutes(tmp_path):
    learner = teach(Learner(), cell(0), 180, joint_rate=20)
    teach(learner, cell(0), 8, start=600, joint_rate=20)  # a later recording is compared with the earlier
    after_minutes = array_bytes(learner)
    for start in range(1200, 10800, 1200):  # a cycle from every twenty minutes of three hours
        teach(learner, cell(0), 8, start=start, joint_rate=20)
    assert array_bytes(learner) < 1.1 * after_minutes
    model = learner.finish()
    model.save(tmp_path / "model.npz")
    assert (tmp_path / "model.npz").stat().st_size < 50e6
    watch(Monitor(model), cell().seen(intruder(), 10), 12).catches("intrusion", 10)


def test_watching_takes_no_more_memory_as_time_goes_on(monitor):
    watch(monitor, cell(), 10)
    early = array_bytes(monitor)
    watch(monitor, cell().seen(intruder(), 15, 25), 20, start=10)
    assert array_bytes(monitor) < early + 200_000
