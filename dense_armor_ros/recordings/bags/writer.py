"""Writes rosbag2 folders."""

import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, cast

from dense_armor_ros.errors import InputError
from dense_armor_ros.files.atomic import replacing
from dense_armor_ros.frames.encodings import Bytes

LEAST_ROSBAGS = "0.11.11"

# Topic, message type, log time in nanoseconds, serialized message
Write = Callable[[str, str, int, Bytes], None]


class GrowingBag:
    """A new bag of the standard types, written in place. What `commit` has stored outlives a killed process.

    It is sqlite3, which every ROS 2 distribution plays, or with `compressed` mcap with zstd chunks.
    """

    def __init__(self, path: Path, *, compressed: bool = False) -> None:
        from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
        from rosbags.typesys import Stores, get_typestore

        self._types = get_typestore(Stores.ROS2_JAZZY)
        self._connections: dict[str, Any] = {}
        storage = StoragePlugin.MCAP if compressed else StoragePlugin.SQLITE3
        # Version 8 is the last that writes QoS profiles as text, which Humble expects.
        self._bag = Writer(path, version=8, storage_plugin=storage)
        if compressed:
            self._bag.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        self._bag.open()
        # rosbags commits only when it closes.
        self._database = None if compressed else cast(Any, self._bag.storage).conn

    def write(self, topic: str, kind: str, nanoseconds: int, data: Bytes) -> None:
        if topic not in self._connections:
            self._connections[topic] = self._bag.add_connection(topic, kind, typestore=self._types)
        self._bag.write(self._connections[topic], nanoseconds, data)

    def commit(self) -> None:
        if self._database:
            self._database.commit()
            self._database.execute("PRAGMA cache_spill = OFF")  # the file stays as it is until the next one

    def close(self) -> None:
        self._bag.close()

    def abort(self) -> None:
        """Stop after an error, and leave what was committed."""
        with suppress(Exception):
            self._bag.abort()


def check_rosbags(folder: Path) -> None:
    """Write a small bag in `folder`, and delete it. rosdep accepts any version of rosbags, however old."""
    import rosbags.rosbag2  # noqa: F401 (where it is missing, the command says so)

    try:
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=folder) as scratch:
            bag = GrowingBag(Path(scratch, "trial"))
            bag.write("/trial", "std_msgs/msg/Bool", 0, b"\0\1\0\0\0")
            bag.commit()
            bag.close()
    except (ImportError, AttributeError, TypeError) as error:
        raise InputError(
            f"the installed rosbags cannot write our bags ({str(error).partition(' (')[0]}). "
            f"Upgrade it: pip install 'rosbags>={LEAST_ROSBAGS}'"
        ) from None
    except (OSError, sqlite3.Error):
        pass  # a full disk must not keep a node from watching, and the real bag tells of it


@contextmanager
def writing_bag(path: str | Path, *, compressed: bool = False) -> Iterator[Write]:
    """Give a `GrowingBag`'s `write`. The bag appears when the block succeeds."""
    with replacing(path, folder=True) as fresh:
        check_rosbags(fresh.parent)
        try:
            with ExitStack() as on_error:
                bag = GrowingBag(fresh, compressed=compressed)
                on_error.callback(bag.abort)
                yield bag.write
                bag.close()
        except sqlite3.Error as error:
            raise InputError(f"cannot write {path}: {error}. Check the path and free space.") from error
