"""mcap files, after the format's specification (mcap.dev/spec)."""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from dense_armor_ros.frames.encodings import Bytes
from dense_armor_ros.recordings.bags.chunked import Chunk, ChunkedStorage

MAGIC = b"\x89MCAP0\r\n"
_FOOTER, _SCHEMA, _CHANNEL, _MESSAGE, _CHUNK, _MESSAGE_INDEX = range(2, 8)
_RECORD = struct.Struct("<BQ")  # kind, length
_MESSAGE_HEAD = struct.Struct("<H4xQ8x")  # channel, log time
_CHUNK_HEAD = struct.Struct("<Q16xII")  # first log time, checksum, length of the compression's name
_INDEX_ENTRY_BYTES = 16
_DEFINITION_BYTES = 4096  # the names that we need stand at the start
_RUN_BYTES = 1 << 20  # messages outside chunks are read in runs of this size


class McapStorage(ChunkedStorage):
    """Chunked or not, indexed or not, compressed with zstd or lz4 or not."""

    def __init__(self, path: Path) -> None:
        self._schemas: dict[int, str] = {}
        super().__init__(path)

    def _walk(self, file: BinaryIO) -> None:
        at, run = len(MAGIC), None
        while True:
            file.seek(min(at, self.size))
            kind, length = _RECORD.unpack(file.read(_RECORD.size))
            end = at + _RECORD.size + length
            if kind == _FOOTER:
                return
            if kind == _CHUNK:
                start, crc, name_length = _CHUNK_HEAD.unpack(file.read(_CHUNK_HEAD.size))
                compression = file.read(min(name_length, 16)).decode()
                (packed,) = struct.unpack("<Q", file.read(8))
                self._add_chunk(Chunk(file.tell(), packed, compression, crc, start))
                run = None
            elif kind == _MESSAGE:
                if run is None or at - run.offset > _RUN_BYTES:
                    self._add_chunk(run := Chunk(at, 0))
                run.length = end - run.offset
            elif kind == _MESSAGE_INDEX:
                channel, entries = struct.unpack("<HI", file.read(6))
                self._indexed[channel] += entries // _INDEX_ENTRY_BYTES
            elif kind in (_SCHEMA, _CHANNEL):
                self._define(kind, file.read(min(length, _DEFINITION_BYTES)))
            elif kind == 0:
                raise ValueError("zeros, as a power cut leaves them")
            at = end

    def _records(self, data: memoryview) -> Iterator[tuple[int, int, Bytes]]:
        at, size = 0, len(data)
        while at < size:
            kind, length = _RECORD.unpack_from(data, at)
            body = at + _RECORD.size
            at = body + length
            if at > size or not kind:
                raise ValueError("a record is cut off")
            if kind == _MESSAGE:
                channel, time = _MESSAGE_HEAD.unpack_from(data, body)
                yield time, channel, data[body + _MESSAGE_HEAD.size : at]
            elif kind in (_SCHEMA, _CHANNEL):
                self._define(kind, data[body:at])

    def _define(self, kind: int, record: Bytes) -> None:
        number, schema = struct.unpack_from("<HH", record)
        if kind == _SCHEMA:
            self._schemas[number] = _text(record, 2)[0]
        elif not schema or schema in self._schemas:
            topic, after = _text(record, 4)
            self.channels[number] = (topic, self._schemas.get(schema, "unknown"))
            if _text(record, after)[0] == "ros1":
                self.ros1_topics.add(topic)


def _text(record: Bytes, at: int) -> tuple[str, int]:
    end = at + 4 + struct.unpack_from("<I", record, at)[0]
    return str(record[at + 4 : end], "utf-8"), end
