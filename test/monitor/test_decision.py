import numpy as np
import pytest

from dense_armor_ros.monitor.decision import Decision, FrameContext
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


def rulings(seconds, reading, decision=None, start=0, context=None, **settings):
    """At 10 frames a second. `reading(t)` gives, by channel, a value or the fields of its score."""
    decision, found = decision or Decision(), []
    for t in np.arange(start * 10, (start + seconds) * 10) / 10:
        given = {channel: reading(t).get(channel, 0.0) for channel in CAUSE_OF}
        scores = [
            Score(channel, CAUSE_OF[channel], **(each if isinstance(each, dict) else {"value": each}))
            for channel, each in given.items()
        ]
        found.append(decision.update(t, scores, Settings(**settings), context or FrameContext()))
    return found


def states(found):
    return "".join(ruling.state[0] for ruling in found)


OUT = {"value": np.nan, "reason": "the joints come with gaps"}


def test_scores_are_raw_and_an_alarm_holds_a_little_below_its_threshold():
    found = rulings(4, lambda t: {"intrusion": (0.9, 1.1, 0.9, 0.7)[int(t)]})
    assert states(found) == "w" * 11 + "a" * 24 + "w" * 5
    assert [ruling.score for ruling in found[5::10]] == [0.9, 1.1, 0.9, 0.7]


def test_a_check_that_cannot_run_for_two_seconds_is_blind_with_its_name_and_reason():
    found = rulings(5, lambda t: {"stall": OUT if 1 <= t < 4 else 0.0})
    assert states(found).count("w", 0, 29) == 29 and states(found)[30:44] == "b" * 14 and found[-1].calm
    assert found[35].causes == ("check_unavailable",) and np.isnan(found[35].score)
    assert found[35].unavailable == found[41].unavailable == {"stall": OUT["reason"]}


@pytest.mark.parametrize(("out", "of", "blind"), [(2, 5, True), (4, 5, True), (1, 4, False), (15, 25, False)])
def test_a_check_that_only_runs_for_moments_is_blind_too(out, of, blind):
    found = rulings(60, lambda t: {"stall": OUT if round(t * 10) % of < out else 0.0})
    assert set(states(found)[-100:]) == {"b" if blind else "w"}


def test_a_check_with_gaps_still_raises_its_alarm_and_an_alarm_outranks_a_missing_check():
    assert set(states(rulings(3, lambda t: {"stall": OUT if round(t * 10) % 2 else 2.0}))[2:]) == {"a"}
    last = rulings(3, lambda t: {"stall": OUT, "intrusion": 2.0})[-1]
    assert (last.state, last.causes) == ("alarm", ("intrusion", "check_unavailable"))


@pytest.mark.parametrize(("resting", "least", "most"), [(True, 20, 25), (False, 5, 9)])
def test_a_jam_outlasts_a_rest_of_the_joints_but_not_motion_that_agrees(resting, least, most):
    jam, after = {"value": 3.0, "detail": "elbow"}, {"value": 0.0, "inconclusive": resting}
    found = rulings(5, lambda t: {"stall": jam if t < 1 else after})[10:]
    assert least <= states(found).count("a") <= most
    assert (found[0].score, found[0].joint, found[-1].joint) == (0.0, "elbow", "")


def test_an_alarm_keeps_the_joint_that_it_first_named():
    def blamed(t):
        return {"value": 2.0 + t, "detail": "elbow" if t < 1 else "wrist"} if t < 2 or t > 6 else 0.0

    found = [ruling.joint for ruling in rulings(8, lambda t: {"stall": blamed(t)})]
    assert (set(found[:55]), found[-1]) == ({"", "elbow"}, "wrist")


def test_a_failed_camera_says_nothing_of_the_joints():
    found = rulings(6, lambda t: {"covered": 2.0 * (t < 4), "stall": 3.0 * (t < 4.3)})
    assert {ruling.causes for ruling in found} == {(), ("camera_covered",)}


@pytest.mark.parametrize("other", ["stall", "covered", "blurred"])
def test_a_label_mutes_its_intrusion_and_no_other_cause(other):
    def reading(t):
        return {"intrusion": 3.0, other: 2.0 * (t >= 1)}

    found = rulings(2, reading, context=FrameContext(label="operator"), mute="operator")
    assert states(found) == "w" * 11 + "a" * 9 and found[-1].causes == (CAUSE_OF[other],)


def test_an_accepted_blur_counts_again_once_it_grows_or_has_been_mended():
    decision = Decision()
    last = rulings(1, lambda t: {"blurred": 2.0}, decision)[-1]
    assert decision.accept(last.state, last.causes) == ["camera_blurred"]
    for start, seconds, value, state in (
        (1, 20, 2.2, "w"),
        (21, 1, 4.0, "a"),
        (22, 12, 0.1, "w"),
        (34, 1, 2.0, "a"),
    ):
        assert (
            states(rulings(seconds, lambda t, value=value: {"blurred": value}, decision, start))[-1] == state
        )


@pytest.mark.parametrize(
    ("cumulative", "value", "state"),
    [(True, 1.5, "alarm"), (True, 1.05, "watching"), (False, 1.5, "watching")],
)
def test_a_sum_counts_from_its_crossing_between_two_slow_frames(cumulative, value, state):
    decision = Decision()
    for t, each in [(0.0, 0.0), (0.4, 0.5), (0.8, value)]:
        ruling = decision.update(
            t, [Score("motion", "joint_mismatch", each, cumulative=cumulative)], Settings()
        )
    assert ruling.state == state
