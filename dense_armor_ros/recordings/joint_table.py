"""A CSV of joint positions over time, as loggers and spreadsheets write it."""

import math
import re
from array import array
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime, timezone
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.files.sheet import Line, Sheet, open_sheet
from dense_armor_ros.sync.joint_set import MAX_JOINTS

MAX_TABLE_BYTES = 512 * 2**20  # over an hour and a half of a Franka at 1 kHz
_UNITS = {"s": 1.0, "sec": 1.0, "secs": 1.0, "seconds": 1.0, "ms": 1e-3, "us": 1e-6, "μs": 1e-6, "ns": 1e-9}
_TIME = re.compile(rf"[\W_]*(?:t|time|stamp|time[ _]?stamp|(?=seconds))[\W_]*({'|'.join(_UNITS)})?\W*")
# Columns that would be learned as a joint's position, and are none.
_COUNTER = re.compile(r"(frame|episode|task|row|sample)?[ _]?(index|idx|id|number|no)?|seq|step|unnamed: \d+")
_RATE = re.compile(r"(?<![a-z])(vel|velocity|speed|acc|acceleration|eff|effort|torque)(?![a-z])")
_MISSING = {"", "na", "n/a", "#n/a", "nan", "null", "none", "-"}
_COMMENT = re.compile(r"#(?![A-Z/0]+[!?]?$)")  # unlike a spreadsheet's #N/A or #DIV/0!
_NUMERIC = re.compile(r"\W*\d[\d.,]{0,40}\W*(rad|deg|mm?)?\W*")  # no number, but no word or file name either
_EPOCH_S = 1e9  # dates since 2001 have ten digits in seconds, so their length tells their unit
_JITTER_S = 0.5  # rows further out of order than this are another run


class JointTable(NamedTuple):
    names: tuple[str, ...]
    times: np.ndarray  # seconds, rising
    positions: np.ndarray  # (times, names); NaN where a cell is empty


def table_path(recording: Path) -> Path:
    """The CSV of the same name beside a video or an image folder, or else inside that folder."""
    if not recording.is_dir():
        places = [recording.with_suffix(".csv")]
    else:
        folder = recording.resolve() if recording.name in ("", "..") else recording
        places = [folder.parent / f"{folder.name}.csv", folder / f"{folder.name}.csv"]
    places += [place.with_suffix(".CSV") for place in places]
    return next((place for place in places if place.is_file()), places[0])


def read_joint_table(path: Path, note: Callable[[str], None]) -> JointTable:
    """One column is the time, and each other column of numbers is a joint."""
    with open_sheet(path, _is_header, "the time, as t, and then the joints", MAX_TABLE_BYTES) as sheet:
        if "cause" in sheet.header:
            raise InputError(f"{path} is an output of replay, not a table of joints. Rename one of them.")
        clocks = [name for name in sheet.header if _TIME.fullmatch(name.casefold())]
        columns = [clocks[0], *(name for name in sheet.header if name not in clocks and _is_position(name))]
        columns, values = _read_columns(sheet, columns)
    if len(columns) < 2 or len(values) < 2:
        raise InputError(
            f"{path} holds no joint positions. Give a column for each joint, and a row for each time."
        )
    if len(columns) > MAX_JOINTS + 1:
        raise InputError(f"{path} has over {MAX_JOINTS} joints. Delete the columns that are not needed.")
    if unused := [name for name in sheet.header if name and name not in columns]:
        note(f"columns of {path.name} that are not read as joint positions: {', '.join(unused)[:300]}")
    times = values[:, 0] * _unit(clocks[0], values[0, 0])
    if times[0] > times[-1]:
        times, values = times[::-1], values[::-1]
    if (np.diff(times) < 0).any():
        if (np.maximum.accumulate(times) - times).max() > _JITTER_S:
            raise InputError(
                f"{path}: {clocks[0]} runs backwards. Sort the rows, and keep one run in a file."
            )
        order = np.argsort(times, kind="stable")
        times, values = times[order], values[order]
    return JointTable(tuple(columns[1:]), times, values[:, 1:])


def _is_header(cells: list[str]) -> bool:
    return sum(map(bool, cells)) > 1 and any(_TIME.fullmatch(cell.casefold()) for cell in cells)


def _is_position(name: str) -> bool:
    return not (_COUNTER.fullmatch(name.casefold()) or _RATE.search(name.casefold()))


def _unit(column: str, first: float) -> float:
    if (match := _TIME.fullmatch(column.casefold())) and match[1]:
        return _UNITS[match[1]]
    return next((unit for unit in (1e-9, 1e-6, 1e-3) if first * unit > _EPOCH_S), 1.0)


def _read_columns(sheet: Sheet, wanted: list[str]) -> tuple[list[str], np.ndarray]:
    """Those of the columns that hold numbers, and their values."""
    values, width = array("d"), len(sheet.header)
    columns, pick = wanted, None
    text: dict[str, InputError] = {}  # columns whose first cell is no number
    for row in sheet.rows:
        if pick and len(row) == width:
            with suppress(ValueError):  # `Line` knows the rarer spellings, at ten times the cost
                numbers = [*map(float, pick(row))]
                if math.isfinite(numbers[0]):
                    values.extend(numbers)
                    continue
        if (line := sheet.line(row)) is None or _COMMENT.match(next(filter(None, row))):
            continue
        if not values:
            text = {name: error for name in wanted[1:] if (error := _refusal(line, name))}
            if misspelt := [error for name, error in text.items() if _NUMERIC.fullmatch(line.text(name))]:
                raise misspelt[0]
            columns = [name for name in wanted if name not in text]
            pick = itemgetter(*map(sheet.header.index, columns)) if columns[1:] and not text else None
        for name, error in text.items():
            if line.text(name).casefold() not in _MISSING and not _refusal(line, name):
                raise error  # a column of numbers after all
        values.extend([_seconds(line, columns[0]), *(_position(line, name) for name in columns[1:])])
    if text and len(columns) < 2:
        raise next(iter(text.values()))
    table = np.frombuffer(values).reshape(-1, len(columns))
    filled = np.isfinite(table).any(axis=0)
    return (columns, table) if filled.all() else (np.array(columns)[filled].tolist(), table[:, filled])


def _refusal(line: Line, column: str) -> InputError | None:
    try:
        _position(line, column)
    except InputError as error:
        return error
    return None


def _position(line: Line, column: str) -> float:
    with suppress(ValueError):
        return float(line.text(column))
    return math.nan if line.text(column).casefold() in _MISSING else float(line.number(column))


def _seconds(line: Line, column: str) -> float:
    if ":" in (text := line.text(column)):
        with suppress(ValueError):
            moment = datetime.fromisoformat(text.replace("Z", "+00:00"))
            return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp()
    return float(line.number(column))
