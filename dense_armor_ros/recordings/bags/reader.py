"""Reads a bag of any kind as one run of CDR messages."""

import re
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.encodings import Bytes
from dense_armor_ros.messages.topics import COMPRESSED_VIDEO, Topic
from dense_armor_ros.recordings.bags import mcap, ros1
from dense_armor_ros.recordings.bags.codecs import ZSTD_MAGIC, unpack_file, unpacked
from dense_armor_ros.recordings.bags.storage import Message, Storage

_METADATA = "metadata.yaml"
_SQLITE_MAGIC = b"SQLite format 3\0"
_VIDEO_FIELDS = "builtin_interfaces/Time timestamp\nstring frame_id\nuint8[] data\nstring format"
_MAX_METADATA_BYTES = 1 << 24
_SPLIT = re.compile(r"(.*?)(?:_(\d+))?\.(?:mcap|db3|bag)(?:\.zstd|\.active)?", re.IGNORECASE | re.DOTALL)
_DATED_SPLIT = re.compile(r"(\d+)_(.*)_\d{4}_\d\d_\d\d-\d\d_\d\d_\d\d\.", re.DOTALL)  # from Lyrical on


class Bag:
    """The files of one recording. `problems` says why it may be partial, and can grow while it is read."""

    def __init__(self, parts: dict[str, Storage], problems: list[str]) -> None:
        self._parts = parts
        self._problems = problems
        self.topics: dict[str, Topic] = {}
        for part in parts.values():
            for number, (name, kind) in part.channels.items():
                known = self.topics.get(name, Topic("", 0))
                kind = known.type if known.messages else re.sub(r"^(\w+)/(\w+)$", r"\1/msg/\2", kind)
                self.topics[name] = Topic(kind, known.messages + part.counts[number])

    @property
    def problems(self) -> list[str]:
        return self._problems + [
            f"{name} is cut off or damaged" for name, p in self._parts.items() if p.damaged
        ]

    def span(self) -> tuple[float, float]:
        """The first and the last log time on any topic, in seconds."""
        times = [time * 1e-9 for part in self._parts.values() for time in part.span()]
        return min(times, default=0.0), max(times, default=0.0)

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        """Log time in nanoseconds, topic and CDR bytes, in order of time."""
        for part in self._parts.values():
            for time, topic, data in part.messages(topics):
                if topic in part.ros1_topics or data[:4] == ZSTD_MAGIC:
                    data = self._as_cdr(data, topic, part)
                yield time, topic, data

    def _as_cdr(self, data: Bytes, topic: str, part: Storage) -> Bytes:
        try:
            if topic in part.ros1_topics:
                return self._types.ros1_to_cdr(data, self.topics[topic].type)
            return unpacked(data, "zstd")
        except ImportError:
            raise
        except Exception:  # rosbags does not name what it raises; whoever parses this counts it as unusable
            return b""

    @cached_property
    def _types(self) -> Any:
        from rosbags.typesys import Stores, get_types_from_msg, get_typestore

        types = get_typestore(Stores.ROS2_JAZZY)
        types.register(get_types_from_msg(_VIDEO_FIELDS, COMPRESSED_VIDEO))
        return types


def is_bag(path: Path) -> bool:
    """Whether this is a bag's file, by its name or its start, or a folder that holds one."""
    if path.is_dir():
        return any(_named_like_bag(entry) and entry.is_file() for entry in path.iterdir())
    if path.name == _METADATA or _named_like_bag(path):
        return True
    return path.is_file() and _start(path).startswith((mcap.MAGIC, ros1.MAGIC, _SQLITE_MAGIC))


def _named_like_bag(path: Path) -> bool:
    return bool(_SPLIT.fullmatch(path.name)) and not path.name.startswith("._")  # macOS leaves those


@contextmanager
def open_bag(path: str | Path) -> Iterator[Bag]:
    """Open a rosbag2 folder or file, or a ROS 1 bag."""
    path, problems = Path(path), list[str]()
    with ExitStack() as stack:
        try:
            if path.name == _METADATA:
                path = path.parent
            files = _files(path, problems) if path.is_dir() else [path]
            parts = {file.name: _storage(file, stack, problems) for file in files}
        except OSError as error:
            raise InputError(
                f"cannot read {path}: {error.strerror}. Check the path and its permissions."
            ) from None
        problems += [f"{name} is empty or not a bag" for name, part in parts.items() if part is None]
        bag = Bag({name: part for name, part in parts.items() if part is not None}, problems)
        if not any(topic.messages for topic in bag.topics.values()):
            reason = f" ({bag.problems[-1]})" if bag.problems else ""
            raise InputError(
                f"{path} holds no readable messages{reason}. "
                "Check that it is the right file, and was recorded and copied whole."
            )
        yield bag


def _files(folder: Path, problems: list[str]) -> list[Path]:
    """The folder's bag files, in the order of their recording."""
    listed = _listed_files(folder)
    if any(file.is_file() for file in listed):
        problems += [f"{file.name} is missing" for file in listed if not file.is_file()]
        return [file for file in listed if file.is_file()]
    splits = {file: _split_of(file.name) for file in folder.iterdir() if _named_like_bag(file)}
    stems = {stem for stem, _ in splits.values()}
    by_number = {splits[file][1]: file for file in sorted(splits, reverse=True)}  # .zstd loses
    if len(stems) > 1 or len({file.name.removesuffix(".zstd") for file in splits}) > len(by_number):
        raise InputError(f"{folder} holds several recordings. Name each, as in {folder}/*")
    if by_number and max(by_number) - min(by_number) >= len(by_number):
        problems.append("some of its numbered files are missing")
    if not listed and not any(".bag" in file.suffixes for file in splits):
        problems.append(f"it has no readable {_METADATA}, as when a recorder is killed")
    return [by_number[number] for number in sorted(by_number)]


def _split_of(name: str) -> tuple[str, int]:
    """The recording's name and the split's number. Lyrical and ROS 1 also put the split's date there."""
    if dated := _DATED_SPLIT.match(name):
        return dated[2], int(dated[1])
    plain = _SPLIT.fullmatch(name)
    assert plain
    return re.sub(r"\d{4}(-\d\d){5}$", "", plain[1]), int(plain[2] or 0)


def _listed_files(folder: Path) -> list[Path]:
    import yaml

    try:
        with (folder / _METADATA).open("rb") as file:
            metadata = yaml.load(file.read(_MAX_METADATA_BYTES), yaml.BaseLoader)
        names = metadata["rosbag2_bagfile_information"]["relative_file_paths"]
        return [folder / Path(name).name for name in names]  # old versions put the folder's name first
    except (OSError, yaml.YAMLError, KeyError, TypeError, RecursionError):
        return []


def _storage(path: Path, stack: ExitStack, problems: list[str]) -> Storage | None:
    if _start(path).startswith(ZSTD_MAGIC):
        packed, path = path, Path(stack.enter_context(tempfile.TemporaryDirectory()), "unpacked")
        with packed.open("rb") as source, path.open("wb") as target:
            try:
                if not unpack_file(source, target):
                    problems.append(f"{packed.name} cannot be unpacked to its end")
            except OSError as error:
                raise InputError(
                    f"cannot unpack {packed}: {error.strerror}. Set TMPDIR to a larger disk."
                ) from None
    start = _start(path)
    if start.startswith(mcap.MAGIC):
        return mcap.McapStorage(path)
    if start.startswith(ros1.MAGIC):
        return ros1.Ros1Storage(path)
    if start == _SQLITE_MAGIC:
        from dense_armor_ros.recordings.bags.sqlite import SqliteStorage

        return SqliteStorage(path)
    return None


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(len(_SQLITE_MAGIC))
