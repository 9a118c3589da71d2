"""Writes the index of a sweep."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from dense_armor_ros.render.page import rounded, write_page


class IndexRow(NamedTuple):
    """One recording."""

    recording: str
    report: Path | None  # relative to the index; None if the recording could not be scored
    status: str
    alarms: int
    outages: int  # events in which the monitor was blind
    judged_seconds: float
    peak: float
    causes: str
    remarks: str


def write_index(path: Path, rows: Sequence[IndexRow], model: Path | None) -> None:
    """`rows` are in order, the most severe first."""
    cells = [
        row._asdict() | {"report": row.report and quote(bytes(row.report)), "peak": rounded(row.peak)}
        for row in rows
    ]
    data = {"title": f"Sweep of {len(rows)} recordings", "model": model and str(model), "rows": cells}
    write_page(path, __package__, ("index.html", "index.css", "index.js"), data)
