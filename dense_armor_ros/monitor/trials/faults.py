"""The faults that a model is tried on. Each gives a clip's frames as they would be, or None if it cannot."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.monitor.inputs.cell_motion import SPAN_S, levelled, look_of
from dense_armor_ros.monitor.inputs.preprocessor import LEAST_SIZE, relative_contrast
from dense_armor_ros.monitor.inputs.sample import Sample
from dense_armor_ros.monitor.model.appearance.log_colour import PICTURE_SIZE
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.model.motion.agreement import expected_speed
from dense_armor_ros.monitor.training.keyframe_pairs import measured
from dense_armor_ros.monitor.training.synthetic.lens import LensFault, random_lens_fault
from dense_armor_ros.monitor.training.synthetic.parts import carried_part, without_part
from dense_armor_ros.monitor.training.synthetic.things import Rng, lying_thing, pasted, random_thing
from dense_armor_ros.monitor.trials.clips import TrialClip
from dense_armor_ros.sync.joint_window import AGES, position_at
from dense_armor_ros.vision.quality.frame_quality import sharpness

TRIES = 20  # to draw something that is plainly visible
_PLAIN_LEVELS = 35  # by which most of such a thing differs from what it hides
_INTRUDER_SHARES = (0.015, 0.05)  # of the picture
_SEEN_AFTER_S = 0.6  # from when an intruder has that size
# Things, as their length in picture widths and their least share of the picture.
OBJECT, _SMALL_OBJECT = (0.13, 0.005), (0.06, 0.001)
_LEAST_COVERED, _LEAST_SMUDGED = 0.35, 0.2  # shares of the watched picture
_SMUDGE_LEVELS = 3.0  # the mean change under a smudge: on a blank wall nobody sees one
_DEFOCUS_WIDTHS = (0.007, 0.014)  # the blur's sigma
_KNOCK_WIDTHS, _KNOCK_DEGREES = 0.025, 2.0
_DRAG_PACE = 0.5
_SLIP_RAD, _SLIP_S = 0.25, 0.5
_FALL_HEIGHTS, _FALL_S = 0.2, 0.3  # the most that a dropped part falls, and in what time
_OTHER_TIMES = 30  # keyframes that show whether a thing is always there
_NOISE_LEVELS = 0.6  # of a live sensor, in the small picture

Frames = list[Sample] | None


def plainly_visible(layer: np.ndarray, picture: np.ndarray, watched: np.ndarray, least_share: float) -> bool:
    inside = (layer[..., 3] > 0.5) & watched
    if inside.mean() < least_share:
        return False
    colours = layer[inside]
    contrasts = np.abs(colours[:, :3] - picture[inside] * colours[:, 3:]).max(axis=1)
    return bool(2 * np.count_nonzero(contrasts >= _PLAIN_LEVELS) > len(contrasts))


def _intruder(clip: TrialClip, rng: Rng) -> Frames:
    pictures, times, watched = _pictures(clip), clip.times - _SEEN_AFTER_S, clip.detector.observation.watched
    middle = int(np.abs(times).argmin())
    for _ in range(2 * TRIES):
        thing = replace(random_thing(pictures[middle], OBJECT[0], rng), arrival_s=-math.inf)
        if all(
            (layer := thing.layer(times[row], PICTURE_SIZE))[..., 3].mean() <= _INTRUDER_SHARES[1]
            and plainly_visible(layer, pictures[row], watched, _INTRUDER_SHARES[0])
            for row in (middle, -1)
        ):
            layers = (thing.layer(t, PICTURE_SIZE) for t in times.tolist())
            return _showing(clip, list(map(pasted, pictures, layers)))
    return None


def _object(size: tuple[float, float], clip: TrialClip, rng: Rng) -> Frames:
    pictures, watched = _pictures(clip), clip.detector.observation.watched
    for _ in range(TRIES):
        centre = rng.choice(np.argwhere(watched))[::-1].astype(float)
        layer = lying_thing(pictures[0], centre, size[0], rng).layer(0, PICTURE_SIZE)
        if plainly_visible(layer, pictures[0], watched, size[1]):
            return _showing(clip, [pasted(each, layer) for each in pictures])
    return None


def _lost_part(clip: TrialClip, rng: Rng) -> Frames:
    pictures, (model, observation) = _pictures(clip), clip.detector
    others = model.keyframes["picture"][rng.integers(len(model.keyframes["t"]), size=_OTHER_TIMES)]
    part = carried_part(pictures, others, observation.watched, model.mount.fixed)
    if part is None:
        return None
    shown = without_part(pictures, part)
    if model.mount.fixed:  # which goes on seeing it
        falling = np.dstack([pictures[0] * part[..., None], part]).astype(np.float32)
        depths = _FALL_HEIGHTS * rng.random() * PICTURE_SIZE[1] * np.minimum(clip.times / _FALL_S, 1) ** 2
        layers = (
            cv2.warpAffine(falling, np.array([[1.0, 0, 0], [0, 1, y]]), PICTURE_SIZE) for y in depths.round()
        )
        shown = list(map(pasted, shown, layers))
    return _showing(clip, shown)


def _on_lens(covers: bool, clip: TrialClip, rng: Rng) -> Frames:
    pictures, watched = (
        [each.astype(np.float32) for each in _pictures(clip)],
        clip.detector.observation.watched,
    )
    for _ in range(TRIES):
        lens = random_lens_fault(PICTURE_SIZE, covers, rng)
        under = (lens.opacity > 0.5) & watched
        if under.sum() >= (_LEAST_COVERED if covers else _LEAST_SMUDGED) * watched.sum() and (
            np.abs(lens(pictures[0]) - pictures[0])[under].mean() >= _SMUDGE_LEVELS
        ):
            return _showing(clip, list(map(lens, pictures)))
    return None


def _defocus(clip: TrialClip, rng: Rng) -> Frames:
    sigma = rng.uniform(*_DEFOCUS_WIDTHS) * PICTURE_SIZE[0]
    lens = LensFault(False, np.ones(PICTURE_SIZE[::-1], np.float32), sigma, 1.0, np.zeros(3, np.float32))
    frames = _showing(clip, [lens(each.astype(np.float32)) for each in _pictures(clip)])
    # So blurred a picture has no finer detail than the small one, which therefore tells its sharpness.
    greys = (_grey(each.measurements.picture) for each in frames)
    fine = (cv2.resize(grey, LEAST_SIZE, interpolation=cv2.INTER_CUBIC) for grey in greys)
    return [
        _measuring(each, sharpness=min(each.measurements.sharpness, sharpness(grey, 0.0)))
        for each, grey in zip(frames, fine, strict=True)
    ]


def _knock(clip: TrialClip, rng: Rng) -> Frames:
    centre, heading = (np.array(PICTURE_SIZE) / 2).tolist(), rng.uniform(0, 2 * math.pi)
    warp = cv2.getRotationMatrix2D(centre, rng.uniform(-_KNOCK_DEGREES, _KNOCK_DEGREES), 1)
    warp[:, 2] += _KNOCK_WIDTHS * PICTURE_SIZE[0] * np.array([math.cos(heading), math.sin(heading)])
    pictures = [
        cv2.warpAffine(each, warp, PICTURE_SIZE, flags=cv2.INTER_LANCZOS4, borderMode=cv2.BORDER_REFLECT)
        for each in _pictures(clip)
    ]
    return _with_flow(clip, _showing(clip, pictures))


def _freeze(exact: bool, clip: TrialClip, rng: Rng) -> Frames:
    """Unless it is `exact`, the camera goes on printing the time into the picture."""
    last = clip.lead[-1].sample
    held = _with_flow(clip, _showing(clip, [last.measurements.picture] * len(clip.frames)))
    return [_measuring(each, grain=0.0, repeated=(each.t - last.t) * exact) for each in held]


def _jam(clip: TrialClip, rng: Rng) -> Frames:
    last = clip.lead[-1].sample.measurements.picture
    noise = _NOISE_LEVELS * rng.standard_normal((len(clip.frames), *last.shape), np.float32)
    return _with_flow(clip, _showing(clip, list(last + noise)))


def _drag(clip: TrialClip, rng: Rng) -> Frames:
    """The pictures are spread over a longer time. None lies between two of the camera's, so fewer come."""
    samples, times = clip.samples, clip.times
    frames = samples[:1]
    for sample, t in zip(samples[1:], times[1:].tolist(), strict=True):
        shown = samples[np.abs(times - _DRAG_PACE * t).argmin()].measurements
        step = shown.step / _DRAG_PACE
        if sample.t - frames[-1].t > step - shown.step / 2:
            span = max(shown.span, step)
            flow = shown.flow * np.float32(1 - (1 - _DRAG_PACE) * min(t / (span or SPAN_S), 1))
            frames.append(sample._replace(measurements=shown._replace(flow=flow, span=span, step=step)))
    return frames


def _runaway(clip: TrialClip, rng: Rng) -> Frames:
    first = clip.frames[0]
    held = first.sample.pose + position_at(first.sample.joint_window, first.timing.lag)
    return _reporting(clip, lambda true, since: np.where(since > 0, held, true) if held.size else true)


def _slip(clip: TrialClip, rng: Rng) -> Frames:
    """The joint is drawn by how much its travel in the work moves the picture."""
    model, first = clip.detector.model, clip.samples[0]
    joints, spans = model.mount.joints, np.diag(model.keyframes["pose"].std(axis=0))
    assert joints
    travel = (joints.weights > 0) * 1.0
    if joints.jacobian and first.pose.size:
        places = joints.placed(np.tile(first.pose, (len(spans), 1)))
        travel *= np.square(expected_speed(joints.jacobian.predict(places, spans, 0 * spans))) + 1e-12
    creep = _SLIP_RAD * rng.choice([-1, 1]) * rng.multinomial(1, travel / travel.sum())
    return _reporting(clip, lambda true, since: true + (since / _SLIP_S).clip(0, 1) * creep)


def _reporting(clip: TrialClip, reported: Callable[[np.ndarray, np.ndarray], np.ndarray]) -> list[Sample]:
    """`reported` takes the true positions, and each one's time since the onset."""
    frames = []
    for sample, t in zip(clip.samples, clip.times + clip.frames[0].timing.lag, strict=True):
        if sample.pose.size:
            positions = reported(sample.pose + sample.joint_window, t - AGES[:, None])
            window = (positions - positions[0]).astype(np.float32)
            frames.append(sample._replace(pose=positions[0], joint_window=window))
        else:
            frames.append(sample)
    return frames


def _pictures(clip: TrialClip) -> list[np.ndarray]:
    return [each.measurements.picture for each in clip.samples]


def _grey(picture: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def _measuring(sample: Sample, **measurements: np.ndarray | float) -> Sample:
    return sample._replace(measurements=sample.measurements._replace(**measurements))  # type: ignore[arg-type]


def _showing(clip: TrialClip, pictures: Sequence[np.ndarray]) -> list[Sample]:
    """The flow stays. Sharpness falls only as it does in the small picture, which shows less of a blur."""
    frames = []
    for sample, each in zip(clip.samples, pictures, strict=True):
        picture, before = cv2.convertScaleAbs(np.maximum(each, 0)), sample.measurements
        grey = _grey(picture)
        kept = (sharpness(grey, 0.0) + 1e-3) / (sharpness(_grey(before.picture), 0.0) + 1e-3)
        shown = {"picture": picture, "look": look_of(levelled(grey)), "contrast": relative_contrast(grey)}
        frames.append(_measuring(sample, **shown, sharpness=before.sharpness * kept))
    return frames


def _with_flow(clip: TrialClip, frames: list[Sample]) -> list[Sample]:
    every = [*(each.sample for each in clip.lead), *frames]
    times, spans = np.array([each.t for each in every]), np.array([each.measurements.span for each in frames])
    pairs = (
        [_grey(one.measurements.picture) for one in (every[np.abs(times - each.t + span).argmin()], each)]
        for each, span in zip(frames, spans, strict=True)
    )
    flow = measured(pairs, spans)
    return [
        _measuring(each, flow=flow["flow"][row], detail=flow["detail"][row])
        for row, each in enumerate(frames)
    ]


def _always(model: Model) -> bool:
    return True


def _fixed(model: Model) -> bool:
    return model.mount.fixed


def _jointed(model: Model) -> bool:
    return model.mount.joints is not None


def _posed(model: Model) -> bool:
    return model.mount.joints is not None and model.mount.joints.has_pose


class FaultKind(NamedTuple):
    cause: str
    play: Callable[[TrialClip, Rng], Frames]
    applies: Callable[[Model], bool] = _always
    weight: int = 1  # among the trials of its cause
    in_motion: bool = False  # it begins while the robot moves briskly; the others begin at any time


FAULTS = {
    "arm or person": FaultKind("intrusion", _intruder, weight=3),
    "object": FaultKind("intrusion", partial(_object, OBJECT), _fixed),
    "small object": FaultKind("intrusion", partial(_object, _SMALL_OBJECT), _fixed),
    "dropped part": FaultKind("part_missing", _lost_part, in_motion=True),
    "jam": FaultKind("joint_mismatch", _jam, _jointed, in_motion=True),
    "runaway": FaultKind("joint_mismatch", _runaway, _jointed, in_motion=True),
    "half speed": FaultKind("joint_mismatch", _drag, _jointed, in_motion=True),
    "slipped joint": FaultKind("joint_mismatch", _slip, _posed, in_motion=True),
    "frozen": FaultKind("camera_frozen", partial(_freeze, True)),
    "frozen under a clock": FaultKind("camera_frozen", partial(_freeze, False)),
    "cover": FaultKind("camera_covered", partial(_on_lens, True)),
    "defocus": FaultKind("camera_blurred", _defocus),
    "smudge": FaultKind("camera_blurred", partial(_on_lens, False)),
    "knock": FaultKind("camera_moved", _knock, _fixed),
}
