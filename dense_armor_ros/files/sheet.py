"""Reads a CSV as people and spreadsheets save it, and keeps text from becoming a formula."""

import csv
import io
import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from dense_armor_ros.errors import InputError

MAX_BYTES = 32 * 2**20
_MAX_COLUMNS = 1024
_MAX_TITLE_ROWS = 20
_NUMBER = re.compile(r"[+-]?([0-9]{1,30}\.?[0-9]{0,30}|\.[0-9]{1,30})(e[+-]?[0-9]{1,2})?", re.IGNORECASE)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<mark>[,.' ])\d{3}((?P=mark)\d{3})*((?!(?P=mark))[.,]\d+)?")


@dataclass(frozen=True)
class Line:
    """One row. Columns are named in any case, and one that is absent reads as empty."""

    file: Path
    where: str  # for messages
    cells: dict[str, str]
    delimiter: str

    def text(self, column: str) -> str:
        return self.cells.get(column.casefold(), "")

    def path(self, column: str) -> Path:
        """The cell as a real path; a relative one starts at the CSV's folder."""
        text = self.text(column).replace("\\", "/")
        if "\0" in text:
            raise InputError(f"{self.where}: {column} is no path. Retype it.")
        path = Path.home() / text[2:] if text.startswith("~/") else self.file.parent / text
        return Path(os.path.realpath(path))

    def number(self, column: str) -> Decimal:
        """The cell as a number that knows how many digits it was given with."""
        typed = self.text(column)
        text = unicodedata.normalize("NFKC", typed).replace("\N{MINUS SIGN}", "-").removeprefix("'")
        grouped = _GROUPED.fullmatch(text)
        if grouped and (len(re.findall(r"[,.' ]", text)) > 1 or grouped["mark"] in "' "):
            text = text.replace(grouped["mark"], "")
        elif grouped and grouped["mark"] == self.delimiter:
            raise InputError(f"{self.where}: {column} is {typed!r}, which is ambiguous. Use a decimal point.")
        if not _NUMBER.fullmatch(text := text.replace(",", ".")):
            raise InputError(f"{self.where}: {column} is {typed[:40]!r}. Give a plain number, such as 1.25.")
        return Decimal(text)


def read_sheet(path: str | Path, required: Sequence[str]) -> tuple[list[str], list[Line]]:
    """The column names, and the rows under the first line that names all the `required` ones."""

    def is_header(cells: list[str]) -> bool:
        return set(required) <= {name.casefold() for name in cells}

    with open_sheet(path, is_header, " and ".join(required)) as sheet:
        return [name for name in sheet.header if name], [
            line for row in sheet.rows if (line := sheet.line(row))
        ]


class Sheet(NamedTuple):
    """An open CSV, with `rows` at the first one under the header."""

    file: Path
    header: list[str]
    rows: Any  # a csv.reader

    def line(self, row: list[str]) -> Line | None:
        """The row just read. None if it is empty, or repeats the header."""
        return _line(self.file, self.rows.line_num, self.header, row, self.rows.dialect.delimiter)


@contextmanager
def open_sheet(
    path: str | Path, is_header: Callable[[list[str]], bool], wanted: str, max_bytes: int = MAX_BYTES
) -> Iterator[Sheet]:
    """Find the delimiter and the header. `wanted` says what a header names, for the error without one."""
    file = Path(path).expanduser()
    try:
        with file.open("rb") as stream:
            data = stream.read(max_bytes + 1)
        if len(data) > max_bytes:
            raise InputError(f"{path} is larger than {max_bytes >> 20} MB. Split it.")
        for delimiter in ",;\t":
            text = io.TextIOWrapper(io.BytesIO(data), "utf-8-sig", newline="")
            rows = csv.reader(text, delimiter=delimiter, skipinitialspace=True)
            for row in islice(rows, _MAX_TITLE_ROWS):
                if is_header(header := [cell.strip() for cell in row]):
                    _check_header(file, header)
                    yield Sheet(file, header, rows)
                    return
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}. Give the path of a CSV file.") from error
    except (UnicodeDecodeError, csv.Error) as error:
        raise InputError(f"{path} is not a CSV in UTF-8. Save it as 'CSV UTF-8'.") from error
    raise InputError(f"{path} has no header that names {wanted}. Add one as its first line.")


def as_text(cell: str) -> str:
    """A cell that no spreadsheet runs as a formula."""
    return f"'{cell}" if cell.startswith(("=", "+", "-", "@", "\t", "\r")) else cell


def _check_header(file: Path, header: list[str]) -> None:
    names = [name.casefold() for name in header if name]
    if len(header) > _MAX_COLUMNS:
        raise InputError(f"{file} has more than {_MAX_COLUMNS} columns. Delete those that are not needed.")
    if twice := next((name for name in names if names.count(name) > 1), None):
        raise InputError(f"{file} has two columns named {twice[:40]!r}. Delete or rename one.")


def _line(file: Path, number: int, header: list[str], row: list[str], delimiter: str) -> Line | None:
    row, where = [cell.strip() for cell in row], f"{file}, line {number}"
    if not any(row) or row == header:
        return None
    if any(row[len(header) :]):
        raise InputError(f"{where} has more cells than the header. Quote any cell that holds {delimiter!r}.")
    cells = {name.casefold(): cell for name, cell in zip(header, row, strict=False) if name}
    return Line(file, where, cells, delimiter)
