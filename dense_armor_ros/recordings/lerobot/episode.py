"""One episode of a LeRobot folder as frames and joints."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.extras import import_extra
from dense_armor_ros.frames.compressed import decode_compressed
from dense_armor_ros.frames.folder import read_image
from dense_armor_ros.frames.frame import Frame
from dense_armor_ros.frames.pyav import read_stretch
from dense_armor_ros.messages.topics import TopicChoice
from dense_armor_ros.recordings.footage import Footage
from dense_armor_ros.recordings.joint_table import JointTable
from dense_armor_ros.recordings.lerobot.dataset import Dataset, Episode, inside, matching, reading
from dense_armor_ros.sync.joint_set import MAX_JOINTS

_STATE = "observation.state"
_IMAGE_BATCH = 32  # rows of embedded pictures in memory at a time


def episode_footage(dataset: Dataset, episode: Episode, choice: TopicChoice) -> Footage:
    with reading(episode.data):
        features = _joint_features(dataset, choice)
        table = import_extra("pyarrow.parquet", "lerobot").read_table(
            episode.data,
            columns=["timestamp", *features],
            filters=[("episode_index", "=", episode.number)],
            partitioning=None,
            use_threads=False,
        )
        times = _numbers(table["timestamp"])[:, 0] if len(table) else np.empty(0)
        if not len(times) or not np.isfinite(times).all() or (np.diff(times) < 0).any():
            raise ValueError(f"episode {episode.number} has no rising timestamps")
        values = {feature: _numbers(table[feature]) for feature in features}
        joints = (
            JointTable(_joint_names(dataset, values), times, np.hstack([*values.values()]))
            if values
            else None
        )
    frames = partial(_video_frames if episode.video else _embedded_frames, dataset, episode, times)
    sources = f"images {dataset.camera}, joints {' '.join(features) or 'none'}"
    return Footage(frames, len(times), joints, sources)


def _joint_features(dataset: Dataset, choice: TopicChoice) -> list[str]:
    numeric = [
        name for name, about in dataset.features.items() if about["dtype"].startswith(("float", "int"))
    ]
    observed = [name for name in numeric if name.startswith("observation.")]
    listed = ", ".join(observed) or "none"
    if choice.joints:
        for asked in choice.joints:
            if len(matching(asked, numeric)) != 1:
                raise InputError(f"{asked} is not one of its features. --joint-topic can be: {listed}.")
        return list(dict.fromkeys(matching(asked, numeric)[0] for asked in choice.joints))
    if not choice.find_joints:
        return []
    if _STATE not in observed and len(observed) > 1:
        raise InputError(f"it has no {_STATE}, but {listed}. Choose with --joint-topic, or --no-joints.")
    return [_STATE] if _STATE in observed else observed


def _numbers(column: Any) -> np.ndarray:
    """(rows, values) of a column of numbers, or of lists of them."""
    values = column.combine_chunks()
    while hasattr(values, "flatten"):
        values = values.flatten()
    return values.to_numpy(zero_copy_only=False).astype(float).reshape(len(column), -1)


def _joint_names(dataset: Dataset, values: dict[str, np.ndarray]) -> tuple[str, ...]:
    """The dataset's own, where it gives each value one; else the feature's with a number."""
    if sum(table.shape[1] for table in values.values()) > MAX_JOINTS:
        raise InputError(f"it has over {MAX_JOINTS} joints. Choose fewer with --joint-topic.")
    names: list[str] = []
    for feature, table in values.items():
        own, width = _flattened(dataset.features[feature].get("names")), table.shape[1]
        if not len(own) == len(set(own) - set(names)) == width:
            own = [f"{feature.removeprefix('observation.')}_{index}" for index in range(width)]
        names += own
    return tuple(names)


def _flattened(names: Any) -> list[str]:
    """Datasets give a list, a list in a list, lists by group, or each name's place."""
    if isinstance(names, dict):
        by_place = all(isinstance(value, int) for value in names.values())
        names = sorted(names, key=names.__getitem__) if by_place else [*names.values()]
    if isinstance(names, list):
        return [name for part in names for name in _flattened(part)]
    return [names] if isinstance(names, str) else []


def _video_frames(dataset: Dataset, episode: Episode, times: np.ndarray) -> Iterator[Frame]:
    assert episode.video
    margin = 0.5 / dataset.fps
    start, stop = episode.start + times[0] - margin, episode.start + times[-1] + margin
    for t, pixels in read_stretch(episode.video, start, stop):
        yield Frame(pixels, max(round(t - episode.start, 6), 0.0))


def _embedded_frames(dataset: Dataset, episode: Episode, times: np.ndarray) -> Iterator[Frame]:
    with reading(episode.data):
        file = import_extra("pyarrow.parquet", "lerobot").ParquetFile(episode.data)
        groups = [
            group
            for group in range(file.num_row_groups)
            if episode.number
            in file.read_row_group(group, ["episode_index"], use_threads=False)[0].to_numpy()
        ]
        stamps = iter(times.tolist())
        for batch in file.iter_batches(
            _IMAGE_BATCH, groups, ["episode_index", dataset.camera], use_threads=False
        ):
            for row in np.flatnonzero(batch.column(0).to_numpy() == episode.number).tolist():
                yield Frame(_embedded_pixels(dataset, batch.column(1)[row].as_py() or {}), next(stamps))


def _embedded_pixels(dataset: Dataset, image: dict[str, Any]) -> np.ndarray:
    try:
        if image.get("bytes"):
            return decode_compressed("", image["bytes"]).pixels
        return read_image(dataset.root / inside(image.get("path") or ""))
    except InputError:
        return np.zeros((0, 0), np.uint8)  # counted as unreadable
