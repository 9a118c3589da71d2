"""Tells a file of events that the user has labelled, however it was saved."""

import re
from pathlib import Path

from dense_armor_ros.errors import InputError
from dense_armor_ros.files.sheet import read_sheet

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods", ".fods", ".numbers")
_HEAD_BYTES = 1 << 16
_COLUMNS = (b"label", b"recording")


def may_hold_labels(path: Path) -> bool:
    """True for a table of events that has a label, and for one in which we cannot look for labels."""
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            # Without its zeros, ASCII reads the same in UTF-16, UTF-32 and every code page.
            head = file.read(_HEAD_BYTES).replace(b"\0", b"").lower()
    except OSError:
        return False
    if head and path.suffix.lower() in _WORKBOOKS:
        return True
    if head.startswith(b"<") or not any(map(_is_header, head.splitlines())):
        return False
    try:
        return any(line.text("label") for line in read_sheet(path, ["label"])[1])
    except InputError:
        return True


def _is_header(line: bytes) -> bool:
    cells = {re.sub(rb"[^a-z_]", b"", cell) for cell in re.split(rb"[,;|\t]", line)}
    return cells.issuperset(_COLUMNS)
