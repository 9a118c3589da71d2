"""Each component of the library, beside dense-armor's of the same name."""

import json
import os
import subprocess
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from pathlib import Path

import cv2
import numpy as np

import dense_armor_ros as library
from benchmarks.speed import SIZES, Row
from benchmarks.speed.clip import real_frames
from benchmarks.speed.steps import Bench, step_for
from benchmarks.speed.timing import Timer, in_turns, to_and_fro

_ON_FRAMES = """chain ArrayStream ImageFolderStream VideoFileStream FrameFeatures BagOfVisualWords DenseFlow
    MotionMask MotionEnergy GlobalMotion SceneChange FrameWindow MovingObjectTracker FrameJointFusion
    Registration Stabilizer DifferenceImage FrameQuality FrameNormalizer FalseColor Overlay PatchFeatures
    PatchMemory ColorPalette""".split()  # noqa: SIM905
_OTHERS = {
    "RandomProjection": "130 values",
    "IncrementalPCA": "130 values",
    "OnlineRobustMahalanobis": "8 values",
    "OnlineKMeans": "130 values",
    "FeatureToSignal": "130 values",
    "TrackToSignal": "1 track",
    "LandmarkCleaner": "17 points",
    "Kinematics": "17 points",
    "EventFrame": "1000 events",
}
COMPONENTS = (*_ON_FRAMES, *_OTHERS)
_TARGETS = {"chain": 12, "DenseFlow": 10, "MovingObjectTracker": 10, "PatchMemory": 10}
_CHAIN_ONLY = (320, 240)


def measure(data: Path, peer_python: Path | None = None, only: Collection[str] = COMPONENTS) -> Iterator[Row]:
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        peer = None if peer_python is None else stack.enter_context(_start_peer(peer_python))
        for name in only:
            sizes = (
                SIZES[:1] if name in _OTHERS else sorted([*SIZES, _CHAIN_ONLY]) if name == "chain" else SIZES
            )
            for size in sizes:
                folder = root / "{}x{}".format(*size)
                if not folder.exists():
                    _save_inputs(data, size, folder)
                # Its patch memory takes half a second a frame at 640x480, and would hold up the run at 1080p.
                has_peer = name != "ColorPalette" and (name, size) != ("PatchMemory", SIZES[-1])
                yield _compare(name, folder, peer if has_peer else None)


def _compare(name: str, folder: Path, peer: "subprocess.Popen[str] | None") -> Row:
    what, size = "the chain" if name == "chain" else f"`{name}`", _OTHERS.get(name, folder.name)
    ours = Timer(step_for(name, Bench(library, False, folder)))
    if peer is None:
        return Row(what, size, in_turns(ours)[0])
    _ask(peer, name, str(folder))
    our_time, peer_time = in_turns(ours, lambda: _ask(peer))
    return Row(what, size, our_time, "dense-armor", peer_time, _TARGETS.get(name, 3))


def _start_peer(python: Path) -> "subprocess.Popen[str]":
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    return subprocess.Popen(
        [python.absolute(), "-W", "ignore", "-m", "benchmarks.speed.peer"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        cwd=Path(__file__).parents[2],
        env=environment,
    )


def _ask(peer: "subprocess.Popen[str]", *request: str) -> float:
    assert peer.stdin and peer.stdout
    print(json.dumps(request), file=peer.stdin, flush=True)
    if not (answer := peer.stdout.readline()):
        raise library.InputError("the peer stopped: install 'dense-armor[vision]==1.2.0' in its environment")
    return float(answer)


def _save_inputs(data: Path, size: tuple[int, int], folder: Path) -> None:
    (folder / "images").mkdir(parents=True)
    rgb = real_frames(data, size, 300 if size == SIZES[0] else 16)
    np.save(folder / "rgb.npy", rgb[:16])
    np.save(folder / "gray.npy", [frame.array for frame in library.ArrayStream(rgb)])
    features = library.FrameFeatures()
    np.save(folder / "features.npy", [features.update(image).vector for image in rgb])
    video = cv2.VideoWriter(str(folder / "clip.avi"), cv2.VideoWriter.fourcc(*"mp4v"), 30, size)
    for i, image in enumerate(rgb):
        cv2.imwrite(str(folder / "images" / f"{i}.jpg"), image[:, :, ::-1])
    for i in range(max(len(rgb), 90)):
        video.write(cv2.cvtColor(to_and_fro(rgb, i), cv2.COLOR_RGB2BGR))
    video.release()
