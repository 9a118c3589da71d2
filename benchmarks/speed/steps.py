"""One step of work for each component, in our library and in dense-armor's public interface.

A step reads an input and then learns it, with default settings. Both sides get the same inputs.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from benchmarks.speed.timing import Step, to_and_fro


class Bench(NamedTuple):
    """`library` has the classes by name. `folder` holds the inputs that `library.py` saved."""

    library: Any
    is_peer: bool
    folder: Path

    def frames(self) -> Callable[[int], Any]:
        gray, frame = np.load(self.folder / "gray.npy"), self.library.Frame
        return lambda i: frame(to_and_fro(gray, i), i / 30)

    def vectors(self, count: int | None = None) -> Callable[[int], Any]:
        """Frame features, in the form in which that library's steps pass them on."""
        rows = np.load(self.folder / "features.npy")[:, :count]
        names = tuple(f"f{i}" for i in range(rows.shape[1]))
        values = [
            dict(zip(names, row.tolist(), strict=True)) if self.is_peer else self.library.Named(names, row)
            for row in rows
        ]
        return lambda i: values[i % len(values)]


def step_for(name: str, bench: Bench) -> Step:
    if name in _SPECIAL:
        return _SPECIAL[name](bench)
    return _read_and_learn(getattr(bench.library, name)(), bench.frames())


def _read_and_learn(component: Any, inputs: Callable[[int], Any]) -> Step:
    read = component.score_one if hasattr(component, "score_one") else component.transform_one

    def step(i: int) -> None:
        x = inputs(i)
        read(x)
        component.learn_one(x)

    return step


def _chain(bench: Bench) -> Step:
    library, frames = bench.library, bench.frames()
    features, projection = library.FrameFeatures(), library.RandomProjection(32, seed=0)
    pca, detector = library.IncrementalPCA(8), library.OnlineRobustMahalanobis()
    if not bench.is_peer:
        return _read_and_learn(features | projection | pca | detector, frames)

    def step(i: int) -> None:  # its pipeline cannot score; by hand, nothing is transformed twice
        frame = frames(i)
        values = features.transform_one(frame)
        projected = projection.transform_one(values)
        reduced = pca.transform_one(projected)
        detector.score_one(reduced)
        features.learn_one(frame)
        projection.learn_one(values)
        pca.learn_one(projected)
        detector.learn_one(reduced)

    return step


def _dense_flow(bench: Bench) -> Any:
    """dense-armor's NumPy solver, as its default one takes over a second for even a small frame."""
    return bench.library.DenseFlow(use_jax=False) if bench.is_peer else bench.library.DenseFlow()


def _motion_mask(bench: Bench) -> Step:
    mask, frames = bench.library.MotionMask(), bench.frames()
    if not bench.is_peer:
        return _read_and_learn(mask, frames)
    flow = _dense_flow(bench)  # its mask reads flow, not frames
    return lambda i: (mask.transform_one(flow.transform_one(frames(i))), flow.learn_one(frames(i)))


def _patch_memory(bench: Bench) -> Step:
    """Scoring a picture against a memory of ten."""
    memory, frames = bench.library.PatchMemory(), bench.frames()
    describe = bench.library.PatchFeatures().transform_one if bench.is_peer else lambda frame: frame
    for i in range(10):
        memory.learn_one(describe(frames(i)))
    return lambda i: memory.score_one(describe(frames(i)))


def _fusion(bench: Bench) -> Step:
    """A joint sample and a frame in, the lag out."""
    fusion, frames = bench.library.FrameJointFusion(), bench.frames()

    def step(i: int) -> None:
        if bench.is_peer:
            fusion.add_joint_speed(abs(math.cos(i / 30)), i / 30)
            fusion.add_frame(frames(i), i / 30)
            fusion.estimate()
        else:
            fusion.add_joints([math.sin(i / 30)], i / 30).update(frames(i))

    return step


def _landmarks(bench: Bench) -> Callable[[int], Any]:
    points = np.random.default_rng(0).normal(0, 0.3, (200, 17, 2)).cumsum(axis=0) + np.arange(17)[:, None] * 9
    if bench.is_peer:
        return lambda i: {"points": to_and_fro(points, i), "t": i / 30}
    return lambda i: to_and_fro(points, i)


def _events(bench: Bench) -> Step:
    """A thousand events in, a 160x120 picture out."""
    events = np.random.default_rng(0).integers(0, (160, 120, 2, 1), (1000, 4)).astype(float)
    if not bench.is_peer:
        return _read_and_learn(
            bench.library.EventFrame((160, 120)), lambda i: np.add(events, (0, 0, 0, i / 30))
        )
    picture = bench.library.EventFrame((120, 160))
    singles = [{"x": int(x), "y": int(y), "polarity": int(2 * p - 1), "t": t} for x, y, p, t in events]
    return lambda i: ([picture.learn_one(event) for event in singles], picture.transform_one(None))


def _track(bench: Bench) -> Any:
    if bench.is_peer:
        return {"id": 1, "box": (40, 30, 60, 70), "missing": 0}
    return bench.library.Track(1, (40, 30, 20, 40), (0, 0))


def _track_signal(bench: Bench) -> Step:
    tracks = {"tracks": [_track(bench)]} if bench.is_peer else [_track(bench)]
    return _read_and_learn(bench.library.TrackToSignal(), lambda i: tracks)


def _overlay(bench: Bench) -> Step:
    """A mask and a track."""
    overlay, frames, tracks = bench.library.Overlay(), bench.frames(), [_track(bench)]
    mask = np.abs(frames(0).array - frames(5).array) > 0.1
    if bench.is_peer:
        return lambda i: overlay.transform_one({"array": frames(i).array, "mask": mask, "tracks": tracks})
    mask = mask * np.uint8(255)
    return lambda i: overlay.draw(frames(i), mask, tracks)


def _source(name: str, place: Callable[[Path], Any]) -> Callable[[Bench], Step]:
    def make(bench: Bench) -> Step:
        stream = getattr(bench.library, name)(place(bench.folder))
        frames: Iterator[Any] = itertools.chain.from_iterable(itertools.repeat(stream))
        return lambda i: next(frames)

    return make


_TRIPLES, _PAIRS = [(i, i + 1, i + 2) for i in range(8)], [(i, i + 8) for i in range(4)]
_SPECIAL: dict[str, Callable[[Bench], Step]] = {
    "chain": _chain,
    "DenseFlow": lambda b: _read_and_learn(_dense_flow(b), b.frames()),
    "MotionMask": _motion_mask,
    "PatchMemory": _patch_memory,
    "FrameJointFusion": _fusion,
    "EventFrame": _events,
    "TrackToSignal": _track_signal,
    "Overlay": _overlay,
    "FrameWindow": lambda b: _read_and_learn(b.library.FrameWindow(n=10), b.frames()),
    "RandomProjection": lambda b: _read_and_learn(b.library.RandomProjection(16, seed=0), b.vectors()),
    "IncrementalPCA": lambda b: _read_and_learn(b.library.IncrementalPCA(8), b.vectors()),
    "OnlineRobustMahalanobis": lambda b: _read_and_learn(b.library.OnlineRobustMahalanobis(), b.vectors(8)),
    "OnlineKMeans": lambda b: _read_and_learn(b.library.OnlineKMeans(8), b.vectors()),
    "FeatureToSignal": lambda b: _read_and_learn(b.library.FeatureToSignal(), b.vectors()),
    "LandmarkCleaner": lambda b: _read_and_learn(b.library.LandmarkCleaner(), _landmarks(b)),
    "Kinematics": lambda b: _read_and_learn(b.library.Kinematics(_TRIPLES, _PAIRS), _landmarks(b)),
    "ArrayStream": _source("ArrayStream", lambda folder: np.load(folder / "rgb.npy")),
    "ImageFolderStream": _source("ImageFolderStream", lambda folder: str(folder / "images")),
    "VideoFileStream": _source("VideoFileStream", lambda folder: str(folder / "clip.avi")),
}
