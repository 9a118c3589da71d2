from dataclasses import replace

import cv2
import numpy as np
import pytest

from dense_armor_ros.errors import InputError
from dense_armor_ros.monitor.event_features import describe
from dense_armor_ros.monitor.labels import EventLabeller, cross_validate
from dense_armor_ros.monitor.verdict import Verdict

pytest.importorskip("sklearn")

# Colour, half sides and speed. The forklift and the part share a colour, the operator and the part none.
THINGS = {
    "operator": ((40, 70, 170), (6, 20), 0.8),
    "forklift": ((230, 170, 20), (20, 12), 1.5),
    "dropped part": ((230, 170, 20), (3, 3), 0.0),
}


def event(rng, colour, half_sides, speed, frames=20):
    floor = rng.integers(100, 130, (60, 80, 3), np.uint8)
    colour = (np.array(colour) * rng.uniform(0.85, 1.1)).tolist()
    half_sides = np.rint(np.array(half_sides) * rng.uniform(0.8, 1.25)).astype(int).tolist()
    x, y, angle = rng.uniform(10, 40), int(rng.uniform(20, 40)), rng.normal(0, 10)
    vectors = []
    for frame in range(frames):
        shape = ((int(x + speed * frame), y), half_sides, angle, 0, 360)
        seen = cv2.ellipse(floor.copy(), *shape, colour, -1)
        mask = cv2.ellipse(np.zeros((60, 80), np.uint8), *shape, 255, -1)
        flow = (mask[..., None] > 0) * np.float32([speed, 0])
        vectors.append(describe(Verdict(0, "alarm", 3.0, seen=seen, expected=floor, mask=mask, flow=flow)))
    return np.array(vectors)


@pytest.fixture(scope="module")
def taught():
    rng = np.random.default_rng(0)
    labels = list(THINGS) * 5
    events = [event(rng, *THINGS[label]) for label in labels]
    return EventLabeller.from_arrays(EventLabeller.train(events, labels).to_arrays()), events, labels


def test_new_events_get_their_class_from_the_first_frame_on(taught):
    rng = np.random.default_rng(1)
    for label in list(THINGS) * 5:
        vectors = event(rng, *THINGS[label])
        assert (taught[0].label(vectors[:1]), taught[0].label(vectors)) == (label, label)


@pytest.mark.parametrize(
    "stranger",
    [
        ((200, 30, 30), (6, 20), 0.8),
        ((20, 20, 20), (6, 20), 0.8),
        ((40, 70, 170), (2, 2), 0.0),
        ((30, 180, 60), (20, 12), 1.5),
        ((240, 240, 240), (3, 3), 0.0),
    ],
)
def test_a_thing_unlike_every_class_gets_no_label(taught, stranger):
    rng = np.random.default_rng(2)
    assert {taught[0].label(event(rng, *stranger)) for _ in range(5)} == {""}


def test_a_long_known_event_does_not_lend_its_label_to_what_follows(taught):
    rng = np.random.default_rng(3)
    operator = np.tile(event(rng, *THINGS["operator"]), (30, 1))
    assert taught[0].label([*operator, *event(rng, (200, 30, 30), (5, 5), 0, frames=7)]) == ""


def test_a_second_thing_or_a_jam_beside_a_known_one_takes_the_label_away(taught):
    floor = np.full((60, 80, 3), 115, np.uint8)
    mask = cv2.ellipse(np.zeros((60, 80), np.uint8), (30, 30), (6, 20), 0, 0, 360, 255, -1)

    def label(mask, cause):
        seen = np.where(mask[..., None], np.uint8(THINGS["operator"][0]), floor)
        flow = np.full((60, 80, 2), (0.8, 0), np.float32)
        verdict = Verdict(0, "alarm", 3.0, cause, seen=seen, expected=floor, mask=mask, flow=flow)
        return taught[0].label([describe(verdict)])

    assert label(mask, "intrusion") == "operator"
    assert label(mask, "joint_mismatch") == label(cv2.circle(mask, (42, 30), 3, 255, -1), "intrusion") == ""


def test_one_class_alone_can_be_taught():
    rng = np.random.default_rng(4)
    events = [event(rng, *THINGS["operator"]) for _ in range(4)]
    labeller = EventLabeller.from_arrays(EventLabeller.train(events, ["operator"] * 4).to_arrays())
    assert [labeller.label(event(rng, *thing)) for thing in THINGS.values()] == ["operator", "", ""]


def test_cross_validation_holds_out_whole_events(taught):
    _, events, labels = taught
    assert cross_validate(events, labels) == labels
    # Frames of one event resemble each other, so a split by frame would score well on any labels.
    shuffled = np.random.default_rng(0).permutation(labels).tolist()
    assert np.mean(np.array(cross_validate(events, shuffled)) == shuffled) < 0.5


def test_frames_without_a_fault_do_not_vote_and_odd_masks_are_described(taught):
    calm = Verdict(0, "alarm", 0.4, seen=np.zeros((60, 80, 3), np.uint8))
    assert taught[0].label([]) == taught[0].label([describe(calm), describe(Verdict(0, "blind"))]) == ""
    for mask in (None, np.pad(np.uint8([[255]]), (0, 150)), np.full((30, 40), 255, np.uint8)):
        assert np.isfinite(describe(replace(calm, score=2.0, mask=mask, flow=np.ones((6, 8, 2))))).all()


def test_a_missing_or_misshapen_array_is_an_input_error(taught):
    arrays = taught[0].to_arrays()
    for name in set(arrays):
        for damaged in ({k: v for k, v in arrays.items() if k != name}, arrays | {name: np.ones((4, 1))}):
            with pytest.raises(InputError, match="damaged"):
                EventLabeller.from_arrays(damaged)
