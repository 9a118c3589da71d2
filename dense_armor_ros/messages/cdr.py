"""CDR, the form that ROS 2 messages have on the wire and in bags.

Working on these bytes lets the nodes and the offline commands share one code, and spares them
the cost of message objects.
"""

import struct
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.encodings import Bytes

_PREAMBLE = 4  # bytes that name the byte order; alignment counts from their end
_ORDERS = {b"\0\0": ">", b"\0\1": "<"}
_COUNT = struct.Struct("<I")


class Reader:
    """Takes a message's fields in order. Raises InputError where the bytes do not hold them."""

    def __init__(self, data: Bytes, at: int = _PREAMBLE) -> None:
        self._data = data
        self._order = _ORDERS.get(bytes(data[:2]), "")
        self.at = at
        if not self._order:
            raise InputError("a message is not in CDR form. Record it with rosbag2's default serialization.")

    def numbers(self, code: str, count: int = 1) -> tuple[Any, ...]:
        """`count` numbers of one `struct` code."""
        if not count:
            return ()
        size = struct.calcsize(code)
        self.at += (_PREAMBLE - self.at) % size
        return struct.unpack_from(f"{self._order}{count}{code}", self._data, self._skip(size * count))

    def count(self) -> int:
        """A uint32, as stands before each sequence."""
        return self.numbers("I")[0]

    def blob(self) -> memoryview:
        """A sequence of bytes, not copied."""
        start = self._skip(self.count())
        return memoryview(self._data)[start : self.at]

    def text(self) -> str:
        return str(self.blob()[:-1], "utf-8", "replace")

    def _skip(self, length: int) -> int:
        start = self.at
        self.at += length
        if self.at > len(self._data):
            raise InputError("a message ends before its last field. Check its publisher and its type.")
        return start


class Writer:
    """Gathers a message's fields in order."""

    def __init__(self) -> None:
        self._parts: list[Bytes] = [b"\0\1\0\0"]
        self._length = 0

    def numbers(self, code: str, *values: float) -> "Writer":
        if not values:
            return self
        padding = -self._length % struct.calcsize(code)
        return self._add(struct.pack(f"<{padding}x{len(values)}{code}", *values))

    def blob(self, data: Bytes) -> "Writer":
        return self.numbers("I", len(data))._add(data)

    def text(self, text: str) -> "Writer":
        return self._add(bytes(-self._length % 4) + _string(text))

    def texts(self, texts: Sequence[str]) -> "Writer":
        """`text` for each. Quick for those that recur, as a report's keys and most of its values do."""
        if not texts:
            return self
        return self._add(bytes(-self._length % 4) + b"".join(map(_padded_string, texts[:-1]))).text(texts[-1])

    def done(self) -> bytes:
        return b"".join(self._parts)

    def _add(self, data: Bytes) -> "Writer":
        self._parts.append(data)
        self._length += len(data)
        return self


def _string(text: str) -> bytes:
    data = text.encode(errors="replace") + b"\0"
    return _COUNT.pack(len(data)) + data


@lru_cache(maxsize=256)
def _padded_string(text: str) -> bytes:
    data = _string(text)
    return data + bytes(-len(data) % 4)
