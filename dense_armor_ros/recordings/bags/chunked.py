"""The part that mcap and ROS 1 bags share: chunks of messages, read one after another."""

import struct
from abc import abstractmethod
from bisect import bisect_right
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from operator import itemgetter
from pathlib import Path
from typing import BinaryIO
from zlib import crc32

from dense_armor_ros.frames.encodings import Bytes
from dense_armor_ros.recordings.bags.codecs import unpacked
from dense_armor_ros.recordings.bags.storage import MAX_RECORD_BYTES, Message, Storage

DAMAGE = (struct.error, ValueError, KeyError, OverflowError)
_MAX_HELD_BYTES = 1 << 27  # of chunks whose times overlap
_TIME = itemgetter(0)


@dataclass(slots=True)
class Chunk:
    """Where a run of records lies in the file."""

    offset: int
    length: int
    compression: str = ""
    crc: int = 0
    start: int = 0  # the earliest log time in it
    channels: tuple[int, ...] | None = None  # None until an index or a look inside tells


class ChunkedStorage(Storage):
    """Walks the file from its start and needs no closing index, so a cut-off file reads like a whole one."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.size = path.stat().st_size
        self.chunks: list[Chunk] = []
        self._indexed: Counter[int] = Counter()  # messages by channel, as the index of the last chunk tells
        with path.open("rb") as file:
            try:
                self._walk(file)
            except DAMAGE:
                self.damaged = True
                self._indexed.clear()  # the last chunk's index may be cut short
            self._close_chunk()
            self._look_inside(file)
        self.chunks.sort(key=lambda chunk: chunk.start)

    @abstractmethod
    def _walk(self, file: BinaryIO) -> None:
        """Add the chunks and fill `_indexed` after each. Raise one of DAMAGE where the file ends early."""

    @abstractmethod
    def _records(self, data: memoryview) -> Iterator[tuple[int, int, Bytes]]:
        """A chunk's messages as log time, channel and bytes. Learns the channels that it defines."""

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        wanted = self._numbers(topics)
        held: list[Message] = []
        held_bytes = 0
        with self.path.open("rb") as file:
            for chunk in self.chunks:
                if wanted.keys().isdisjoint(chunk.channels or ()):
                    continue
                due = (
                    bisect_right(held, chunk.start, key=_TIME) if held_bytes < _MAX_HELD_BYTES else len(held)
                )
                yield from held[:due]
                # Copies, so that a few late messages do not keep their whole chunks in memory.
                held = [(time, topic, bytes(data)) for time, topic, data in held[due:]]
                held += [(time, wanted[n], data) for time, n, data in self._read(file, chunk) if n in wanted]
                held_bytes = sum(len(message[2]) for message in held)
                held.sort(key=_TIME)
        yield from held

    def span(self) -> list[int]:
        filled = [chunk for chunk in self.chunks if chunk.channels]
        if not filled:
            return []
        with self.path.open("rb") as file:
            return [filled[0].start, max(map(_TIME, self._read(file, filled[-1])), default=filled[-1].start)]

    def _add_chunk(self, chunk: Chunk) -> None:
        self._close_chunk()
        self.chunks.append(chunk)

    def _close_chunk(self) -> None:
        if self.chunks and self._indexed:
            self.chunks[-1].channels = tuple(self._indexed)
            self.counts.update(+self._indexed)
        self._indexed.clear()

    def _look_inside(self, file: BinaryIO) -> None:
        """Open the chunks that have no index, and more until every channel is known."""
        for chunk in self.chunks:
            if chunk.channels is None:
                records = self._read(file, chunk)
                counts = Counter(channel for _, channel, _ in records)
                chunk.start, chunk.channels = min(map(_TIME, records), default=0), tuple(counts)
                self.counts.update(counts)
        for chunk in self.chunks:
            if self.counts.keys() <= self.channels.keys():
                return
            self._read(file, chunk)
        self.damaged |= not self.counts.keys() <= self.channels.keys()

    def _read(self, file: BinaryIO, chunk: Chunk) -> list[tuple[int, int, Bytes]]:
        records: list[tuple[int, int, Bytes]] = []
        try:
            for record in self._records(memoryview(self._unpack(file, chunk))):
                records.append(record)  # one by one: those before the damage count
        except DAMAGE:
            self.damaged = True
        return records

    def _unpack(self, file: BinaryIO, chunk: Chunk) -> bytes:
        length = min(chunk.length, self.size - chunk.offset)
        if not 0 <= length <= MAX_RECORD_BYTES:
            raise ValueError("a chunk past the limit")
        file.seek(chunk.offset)
        data, whole = file.read(length), length == chunk.length
        if chunk.compression:
            data = unpacked(data, chunk.compression)
        if whole and chunk.crc and crc32(data) != chunk.crc:
            raise ValueError("a chunk's checksum differs")
        return data
