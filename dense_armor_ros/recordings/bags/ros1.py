"""ROS 1 bags, format 2.0."""

import struct
from collections.abc import Iterator
from typing import BinaryIO

from dense_armor_ros.frames.encodings import Bytes
from dense_armor_ros.recordings.bags.chunked import Chunk, ChunkedStorage

MAGIC = b"#ROSBAG V2.0\n"
_MESSAGE, _BAG_HEADER, _INDEX, _CHUNK, _CONNECTION = b"\2", b"\3", b"\4", b"\5", b"\7"
_NUMBER = struct.Struct("<I")
_TIME = struct.Struct("<II")
_MAX_HEADER_BYTES = 1 << 20


class Ros1Storage(ChunkedStorage):
    """Plain, bz2 or lz4; closed, or left `.active` by a recorder that died."""

    def _walk(self, file: BinaryIO) -> None:
        file.seek(len(MAGIC))
        index_at = 0
        while file.tell() < self.size:
            fields = _fields(file.read(min(_number(file.read(4)), _MAX_HEADER_BYTES)))
            length, body = _number(file.read(4)), file.tell()
            if fields[b"op"] == _BAG_HEADER:
                index_at = int.from_bytes(fields[b"index_pos"], "little")
            elif fields[b"op"] == _CHUNK:
                length = length or self.size - body + 1  # a recorder fills this in when the chunk is full
                self._add_chunk(Chunk(body, length, fields[b"compression"].decode().replace("none", "")))
            elif fields[b"op"] == _INDEX and self.chunks and length:
                first, chunk = _nanoseconds(file.read(_TIME.size)), self.chunks[-1]
                chunk.start = min(chunk.start, first) if self._indexed else first
                self._indexed[_number(fields[b"conn"])] += _number(fields[b"count"])
            elif fields[b"op"] == _CONNECTION:
                self._define(fields, file.read(min(length, _MAX_HEADER_BYTES)))
            file.seek(body + length)
        if file.tell() > self.size or not 0 < index_at <= self.size:
            raise ValueError("the bag was not closed")

    def _records(self, data: memoryview) -> Iterator[tuple[int, int, Bytes]]:
        at = 0
        while at < len(data):
            header_end = at + 4 + _number(data, at)
            fields = _fields(bytes(data[at + 4 : header_end]))
            body = header_end + 4
            at = body + _number(data, header_end)
            if at > len(data):
                raise ValueError("a record is cut off")
            if fields[b"op"] == _MESSAGE:
                yield _nanoseconds(fields[b"time"]), _number(fields[b"conn"]), data[body:at]
            elif fields[b"op"] == _CONNECTION:
                self._define(fields, bytes(data[body:at]))

    def _define(self, fields: dict[bytes, bytes], details: bytes) -> None:
        topic = fields[b"topic"].decode()
        self.channels[_number(fields[b"conn"])] = (topic, _fields(details)[b"type"].decode())
        self.ros1_topics.add(topic)


def _fields(header: bytes) -> dict[bytes, bytes]:
    fields, at = {}, 0
    while at < len(header):
        start = at + 4
        at = start + _number(header, at)
        name, value = header[start:at].split(b"=", 1)
        fields[name] = value
    return fields


def _number(data: Bytes, at: int = 0) -> int:
    return _NUMBER.unpack_from(data, at)[0]


def _nanoseconds(data: bytes) -> int:
    seconds, nanoseconds = _TIME.unpack(data)
    return seconds * 10**9 + nanoseconds
