"""The library's overlay, and the monitor's."""

import math

import numpy as np
import pytest

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.frame import Frame
from dense_armor_ros.monitor.verdict import CAUSES, Verdict
from dense_armor_ros.render.overlay import Overlay
from dense_armor_ros.render.verdict_overlay import STATE_COLORS, VerdictOverlay
from dense_armor_ros.vision.tracking.track import Track

BLACK = np.zeros((240, 320, 3), np.uint8)
SEEN = np.zeros((60, 80, 3), np.uint8)


def drawn_box(picture):
    """Left, top, right and bottom of what is not black."""
    rows, columns = np.nonzero(picture.any(axis=2))
    return columns.min(), rows.min(), columns.max(), rows.max()


@pytest.mark.parametrize("wrap", [lambda x: x, lambda x: Frame(x, 0.0), lambda x: {"frame": x / 255}])
def test_with_nothing_to_draw_it_gives_a_copy_of_the_frame(wrap):
    image = np.random.default_rng(0).integers(0, 256, (24, 32, 3), np.uint8)
    picture = Overlay().draw(wrap(image))
    assert np.array_equal(picture, image)
    assert not np.shares_memory(picture, image)


def test_a_small_mask_is_stretched_over_the_frame_and_keeps_its_holes():
    mask = np.zeros((60, 80), bool)
    mask[10:40, 20:70] = True
    mask[20:30, 30:40] = False
    picture = Overlay().draw(BLACK, mask=mask)
    assert drawn_box(picture) == pytest.approx((80, 40, 279, 159), abs=2)
    assert picture[60, 100].any()
    assert not picture[100, 140].any()


def test_an_arrow_shows_where_and_how_far_the_picture_moves():
    flow = np.zeros((60, 80, 2), np.float32)
    flow[30:33, 39:42] = (2, -1)
    picture = Overlay(flow_gain=4).draw(BLACK, flow=flow)
    assert drawn_box(picture) == pytest.approx((162, 126 - 16, 162 + 32, 126), abs=2)
    assert np.array_equal(picture, Overlay().draw(BLACK, flow={"u": flow[..., 0], "v": flow[..., 1]}))


def test_a_track_shows_its_box_its_long_axis_and_its_id():
    first, second = (
        Overlay().draw(
            BLACK, tracks=[Track(id, (20, 10, 40, 40), angle=45, lengths=(15, 4))], tracks_size=(80, 60)
        )
        for id in (1, 2)
    )
    assert drawn_box(first) == pytest.approx((80, 40, 240, 200), abs=1)
    assert first[120 + 30, 160 + 30].any()
    assert not first[120 - 30, 160 + 30].any()
    assert not np.array_equal(first, second)


def test_a_frame_that_is_no_picture_is_refused():
    with pytest.raises(InputError, match="no picture"):
        Overlay().draw(np.zeros(5))


@pytest.mark.parametrize("state", STATE_COLORS)
def test_the_banner_has_the_colour_of_the_state(state):
    assert tuple(VerdictOverlay().draw(BLACK, Verdict(0.0, state, score=0.5))[0, -1]) == STATE_COLORS[state]


def test_a_frame_that_cannot_be_judged_does_not_look_calm_and_keeps_the_size():
    overlay = VerdictOverlay()
    overlay.draw(SEEN, Verdict(0.0, "watching", score=0.5))
    picture = overlay.draw(None, Verdict(0.1, "watching"))
    assert picture.shape == SEEN.shape
    assert tuple(picture[0, -1]) == STATE_COLORS["blind"]


def test_each_cause_and_label_reads_differently():
    verdicts = [Verdict(0.0, "alarm", 2.0, cause, label) for cause in CAUSES for label in ("", "opérateur")]
    assert len({VerdictOverlay().draw(BLACK, verdict).tobytes() for verdict in verdicts}) == len(verdicts)


@pytest.mark.parametrize(("cause", "shown"), [("joint_mismatch", True), ("intrusion", False)])
def test_a_jam_shows_the_picture_that_the_joints_lead_us_to_expect(cause, shown):
    picture = VerdictOverlay().draw(BLACK, Verdict(0.0, "alarm", 2.0, cause, expected=SEEN + 77))
    assert (picture[60, 50] == 77).all() == shown


def test_flow_and_tracks_keep_clear_of_the_mask_and_are_faint_beside_it():
    mask = np.zeros((60, 80), np.uint8)
    mask[20:40, 30:50] = 255
    alarm = {"score": 2.0, "cause": "intrusion", "seen": SEEN}
    busy = alarm | {"flow": np.full((60, 80, 2), 2, np.float32)}
    tracks = [Track(1, (30, 20, 20, 20), lengths=(20, 9))]
    alone = VerdictOverlay().draw(BLACK, Verdict(0.0, "alarm", mask=mask, **alarm))
    buried = VerdictOverlay().draw(BLACK, Verdict(0.0, "alarm", mask=mask, **busy), tracks)
    unmasked = VerdictOverlay().draw(BLACK, Verdict(0.0, "alarm", **busy), tracks)
    assert np.array_equal(alone[78:162, 118:202], buried[78:162, 118:202])
    assert 0 < buried[40:200, :100].max() < unmasked[40:200, :100].max() / 2


@pytest.mark.parametrize("rows", [slice(3, 6), slice(12, 18), slice(55, 60)], ids=["words", "inset", "strip"])
def test_nothing_that_the_overlay_adds_hides_the_mask(rows):
    mask = np.zeros((60, 80), np.uint8)
    mask[rows, 5:15] = 255
    picture = VerdictOverlay().draw(
        BLACK, Verdict(0.0, "alarm", 2.0, "joint_mismatch", expected=SEEN, mask=mask)
    )
    assert (picture[4 * rows.start - 2 : 4 * rows.start + 3, 40] == (255, 50, 50)).all(axis=1).any()


def test_the_strip_is_red_above_the_threshold_and_has_a_gap_where_nothing_was_judged():
    overlay = VerdictOverlay()
    for score in [0.2] * 100 + [math.nan] * 100 + [4.0] * 100:
        picture = overlay.draw(BLACK, Verdict(0.0, "watching", score=score))
    strip = picture[-26:].astype(int)
    redness = strip[..., 0] - strip[..., 1]
    assert redness[13:, 50].min() < -50
    assert not redness[:, 150].any()
    assert redness[:13, 250].max() > 50


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_depth_and_thermal_are_shown_in_false_colour(dtype):
    ramp = np.tile(np.linspace(3000, 3100, 320), (240, 1)).astype(dtype)
    near, far = VerdictOverlay().draw(ramp, Verdict(0.0, "watching", score=0.1))[120, [50, 260]]
    assert near[2] > near[0]
    assert far[0] > far[2]


@pytest.mark.parametrize("shape", [(2, 2), (2, 900, 3), (900, 3, 3), (121, 163), (1080, 1920, 3)])
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
def test_any_image_takes_a_full_verdict_and_is_left_unchanged(shape, dtype):
    random = np.random.default_rng(0)
    flow = random.normal(0, 2, (30, 40, 2)).astype(np.float32)
    flow[::3] = np.nan
    mask = (random.random((60, 80)) > 0.9).astype(np.uint8) * 255
    verdict = Verdict(
        0.0, "alarm", math.inf, "joint_mismatch", "x" * 500, seen=SEEN, expected=SEEN, mask=mask, flow=flow
    )
    image = np.ones(shape, dtype)
    picture = VerdictOverlay().draw(image, verdict, [Track(1, (-20, 50, 200, 30), lengths=(90, 9))])
    assert (picture.shape, picture.dtype) == ((*shape[:2], 3), np.uint8)
    assert (image == 1).all()
