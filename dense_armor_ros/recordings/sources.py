"""From the paths that a user gives to the recordings that they hold."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.frame import Frame
from dense_armor_ros.messages.topics import TopicChoice
from dense_armor_ros.recordings.footage import Footage, JointRow, open_footage
from dense_armor_ros.recordings.joint_table import read_joint_table, table_path
from dense_armor_ros.recordings.lerobot.dataset import (
    INFO,
    PARTS,
    Dataset,
    episode_number,
    episode_path,
    is_dataset,
)
from dense_armor_ros.recordings.lerobot.episode import episode_footage

_EPISODE_GAP_S = 2.0  # long enough that an episode's first frame is not compared with the last one's end


def check_exists(path: Path) -> None:
    try:
        if episode_number(path) is None:
            path.stat()
    except OSError as error:
        raise InputError(f"cannot open {path}: {error.strerror}. Check the path.") from None


def is_present(path: Path) -> bool:
    with suppress(InputError):
        check_exists(path)
        return True
    return False


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """An error in the block comes to name the recording."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}. Check permissions and free space.") from error
    except InputError as error:
        raise error if str(path) in str(error) else InputError(f"{path}: {error}") from None


def with_episodes(paths: Iterable[Path], choice: TopicChoice, note: Callable[[str], None]) -> list[Path]:
    """The paths, with each LeRobot folder replaced by its chosen episodes."""
    found, datasets = [], 0
    for path in paths:
        if not os.path.isfile(path / INFO):  # noqa: PTH113 (Path's own raises on a path that cannot be read)
            found.append(path)
            continue
        with naming(path):
            episodes, missing = Dataset(path, choice.image).choose(choice.episodes)
        if missing:
            note(f"{path}: {missing}")
        found += [episode_path(path, episode.number) for episode in episodes]
        datasets += 1
    if choice.episodes and not datasets:
        raise InputError(
            "--episodes chooses within a LeRobot folder. Give the one that holds meta/info.json."
        )
    return found


def footages(path: Path, choice: TopicChoice, fps: float) -> Iterator[Footage]:
    """Of a video, an image folder or an episode, one; of a LeRobot folder, one for each chosen episode."""
    if (number := episode_number(path)) is not None:
        dataset = Dataset(path.parent, choice.image)
        yield episode_footage(dataset, dataset.episode(number), choice)
    elif is_dataset(path):
        dataset = Dataset(path, choice.image)
        for episode in dataset.choose(choice.episodes)[0]:
            yield episode_footage(dataset, episode, choice)
    else:
        yield open_footage(path, choice, fps)


def in_sequence(
    parts: Iterable[Footage], notes: list[str], problems: list[str]
) -> Iterator[Frame | JointRow]:
    """Their frames and joints on one clock. What there is to say of each is added to the lists."""
    offset = end = 0.0
    for part in parts:
        notes += part.notes
        for item in part.in_order():
            end = item.t + offset
            yield item._replace(t=end) if isinstance(item, JointRow) else Frame(item.array, end, item.dropped)
        problems += part.problems
        offset = end + _EPISODE_GAP_S


def holds_recorded_data(file: Path, recordings: Iterable[Path]) -> bool:
    """Whether this file is a table of joints beside one of the recordings, or belongs to a LeRobot folder."""
    if any(folder.name in PARTS and is_dataset(folder.parent) for folder in file.parents):
        return True
    beside = (path for path in recordings if file.stem in (path.name, path.stem) and path != file)
    if file not in map(table_path, beside):
        return False
    with suppress(InputError):
        read_joint_table(file, lambda _: None)
        return True
    return False
