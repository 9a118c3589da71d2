"""rosbag2's sqlite3 files."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

from dense_armor_ros.recordings.bags.storage import Message, Storage


class SqliteStorage(Storage):
    """Every schema version: it needs only the two tables that they all have."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        topics = self._rows("SELECT id, name, type FROM topics")
        self.channels = {number: (str(name), str(kind)) for number, name, kind in topics}
        self.counts.update(number for (number,) in self._rows("SELECT topic_id FROM messages"))

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        wanted = self._numbers(topics)
        # The index of a cut-off file is cut too, so there the order of writing has to serve.
        order = "id" if self.damaged else "timestamp"
        slots = ",".join("?" * len(wanted))
        query = f"SELECT timestamp, topic_id, data FROM messages WHERE topic_id IN ({slots}) ORDER BY {order}"
        for time, number, data in self._rows(query, *wanted):
            if isinstance(time, int) and isinstance(data, bytes) and number in wanted:
                yield time, wanted[number], data
            else:
                self.damaged = True

    def span(self) -> list[int]:
        ends = (self._rows(f"SELECT {end}(timestamp) FROM messages") for end in ("min", "max"))
        return [time for rows in ends for (time,) in rows if isinstance(time, int)]

    def _rows(self, query: str, *values: int) -> Iterator[Any]:
        # `immutable` leaves no lock files behind, but would miss what a dead recorder left in its log.
        mode = "mode=ro" if Path(f"{self.path}-wal").exists() else "immutable=1"
        try:
            with closing(sqlite3.connect(f"{self.path.absolute().as_uri()}?{mode}", uri=True)) as database:
                database.execute("PRAGMA writable_schema = ON")  # opens a file shorter than its header says
                yield from database.execute(query, values)
        except (sqlite3.Error, UnicodeDecodeError):
            self.damaged = True
