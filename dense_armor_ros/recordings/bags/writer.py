"""Writes rosbag2 folders."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from dense_armor_ros.errors import InputError
from dense_armor_ros.files.atomic import replacing
from dense_armor_ros.frames.encodings import Bytes

# Topic, message type, log time in nanoseconds, serialized message
Write = Callable[[str, str, int, Bytes], None]


@contextmanager
def writing_bag(path: str | Path, *, compressed: bool = False) -> Iterator[Write]:
    """Give a function that adds messages of the standard types. The bag appears when the block succeeds.

    It is sqlite3, which every ROS 2 distribution plays, or with `compressed` mcap with zstd chunks.
    """
    from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
    from rosbags.typesys import Stores, get_typestore

    types = get_typestore(Stores.ROS2_JAZZY)
    storage = StoragePlugin.MCAP if compressed else StoragePlugin.SQLITE3
    connections: dict[str, Any] = {}

    def write(topic: str, kind: str, nanoseconds: int, data: Bytes) -> None:
        if topic not in connections:
            connections[topic] = bag.add_connection(topic, kind, typestore=types)
        bag.write(connections[topic], nanoseconds, data)

    with replacing(path, folder=True) as fresh:
        # Version 8 is the last that writes QoS profiles as text, which Humble expects.
        bag = Writer(fresh, version=8, storage_plugin=storage)
        if compressed:
            bag.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        try:
            with bag:
                yield write
        except sqlite3.Error as error:
            raise InputError(f"cannot write {path}: {error}. Check the path and free space.") from error
