import numpy as np
import pytest

from dense_armor_ros.monitor.decision import Decision
from dense_armor_ros.monitor.scoring import Score
from dense_armor_ros.monitor.settings import Settings

CAUSE_OF = {
    "covered": "camera_covered",
    "blurred": "camera_blurred",
    "stall": "joint_mismatch",
    "intrusion": "intrusion",
}


def causes(frames, **settings):
    decision, settings, found = Decision(), Settings(**settings), []
    for t, cause in frames:
        scores = [Score(channel, own, 2.0 * (own == cause)) for channel, own in CAUSE_OF.items()]
        found.append("".join(decision.update(t, scores, settings).causes[:1]))
    return found


@pytest.mark.parametrize("seed", range(20))
def test_it_rises_and_clears_as_counting_frames_would(seed):
    rng = np.random.default_rng(seed)
    rise, clear = rng.integers(0, 6, 2).tolist()
    above = np.repeat(rng.random(80) < 0.5, rng.integers(1, 5, 80))
    times = np.arange(len(above)) / 10 + rng.uniform(-0.004, 0.004, len(above))
    on, wanted = False, []
    for end in range(1, len(above) + 1):
        frames = (clear if on else rise) + 1
        on ^= end >= frames and bool((above[end - frames : end] != on).all())
        wanted.append("intrusion" * on)
    frames = zip(times, np.where(above, "intrusion", ""), strict=True)
    assert causes(frames, trigger_seconds=rise / 10, release_seconds=clear / 10) == wanted


@pytest.mark.parametrize(("rival", "frames"), [("joint_mismatch", 4), ("camera_covered", 1)])
def test_another_cause_renames_it_once_it_has_held_or_is_plain(rival, frames):
    found = causes((step / 8, rival if step >= 4 else "intrusion") for step in range(12))
    assert found == ["", *["intrusion"] * (3 + frames), *[rival] * (8 - frames)]


def test_a_stop_of_images_counts_towards_the_release():
    frames = [(0, "intrusion"), (0.1, "intrusion"), (0.2, "intrusion"), (5, "")]
    assert causes(frames)[-1] == ""
    assert causes(frames, release_seconds=60)[-1] == "intrusion"


def test_one_calm_frame_of_a_slow_camera_does_not_split_an_alarm():
    assert causes(enumerate(["intrusion"] * 3 + ["", "intrusion"]))[1:] == ["intrusion"] * 4
