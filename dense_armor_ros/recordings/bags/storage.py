"""What every kind of bag file offers."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path

from dense_armor_ros.frames.encodings import Bytes

MAX_RECORD_BYTES = 1 << 29  # a chunk or a message, unpacked

# Log time in nanoseconds, topic, serialized message
Message = tuple[int, str, Bytes]


class Storage(ABC):
    """One file. Opening it finds its topics; damage is noted in `damaged`, not raised."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.channels: dict[int, tuple[str, str]] = {}  # topic and message type, by the file's own number
        self.counts: Counter[int] = Counter()
        self.ros1_topics: set[str] = set()  # those that are not in CDR form
        self.damaged = False

    @abstractmethod
    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        """These topics' messages in the order of their log times."""

    @abstractmethod
    def span(self) -> list[int]:
        """The first and the last log time on any topic; empty without messages."""

    def _numbers(self, topics: Collection[str]) -> dict[int, str]:
        return {number: topic for number, (topic, _) in self.channels.items() if topic in topics}
