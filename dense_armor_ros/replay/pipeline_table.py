"""A pipeline's results as rows of a CSV."""

import csv
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from dense_armor_ros.events.table import number
from dense_armor_ros.files.atomic import replacing
from dense_armor_ros.files.sheet import as_text
from dense_armor_ros.pipelines.description import Description, Wire
from dense_armor_ros.pipelines.kinds import Kind
from dense_armor_ros.pipelines.runner import Result

_FIRST_COLUMNS = ("stamp", "input", "state")


@contextmanager
def writing_results(path: Path, description: Description) -> Iterator[Callable[[Result], None]]:
    """Give a function that adds a row. The file appears when the block succeeds.

    Names such as the joints' are known only once they are read, so the rows wait in a file for the header.
    """
    wires = [wire for wire in description.publish if wire.name not in description.steps_using("Overlay")]
    # By the output's place in `publish`, and the column's name. A score has its columns in any case.
    places: dict[tuple[int, str], int] = {}
    for order, wire in enumerate(wires):
        for suffix in ("", ".threshold") if wire.kind is Kind.SCORE else ():
            places[order, wire.text + suffix] = len(_FIRST_COLUMNS) + len(places)

    def add(result: Result) -> None:
        row = [f"{result.stamp:.6f}", result.stream, result.state] + [""] * len(places)
        for order, wire in enumerate(wires):
            if (reading := result.readings.get(wire.text)) is not None:
                for column, value in _numbers(wire, reading, result).items():
                    place = places.setdefault((order, column), len(row))
                    row[place : place + 1] = [number(value)]
        spool.writerow(row)

    with (
        replacing(path) as fresh,
        fresh.open("w", encoding="utf-8", errors="replace", newline="") as file,
        tempfile.TemporaryFile("w+", newline="", dir=fresh.parent if fresh.is_file() else None) as waiting,
    ):
        spool = csv.writer(waiting)
        yield add
        columns, writer = sorted(places, key=lambda column: column[0]), csv.writer(file)
        writer.writerow([*_FIRST_COLUMNS, *(as_text(name) for _, name in columns)])
        cells = [*range(len(_FIRST_COLUMNS)), *map(places.__getitem__, columns)]
        waiting.seek(0)
        writer.writerows(
            [row[place] if place < len(row) else "" for place in cells] for row in csv.reader(waiting)
        )


def _numbers(wire: Wire, reading: Any, result: Result) -> dict[str, float]:
    """The cells of one reading. Pictures and lists are summed up."""
    if wire.kind is Kind.SCORE:
        return {wire.text: reading, f"{wire.text}.threshold": result.scores[wire.text][1]}
    if wire.kind is Kind.VALUES:
        values = reading.to_dict()
        if values.keys() == {wire.part}:
            return {wire.text: values[wire.part]}
    elif wire.kind is Kind.FLOW:
        values = {name: cv2.mean(part)[0] for name, part in reading.items()}
    elif wire.kind is Kind.MASK:
        values = {"share": cv2.countNonZero(reading) / reading.size}
    elif wire.kind in (Kind.TRACKS, Kind.SHAPES):
        values = {"count": len(reading)}
    elif wire.kind is Kind.LANDMARKS:
        values = {f"{'xyz'[axis]}{i}": value for (i, axis), value in np.ndenumerate(reading.points)}
    else:
        values = {"mean": float(reading.mean())}
    return {f"{wire.text}.{name}": value for name, value in values.items()}
