"""Verdicts as rows of a CSV."""

import csv
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from dense_armor_ros.files.atomic import replacing
from dense_armor_ros.files.sheet import as_text
from dense_armor_ros.messages.outputs import unavailable_checks
from dense_armor_ros.monitor.channels import CHANNEL_NAMES
from dense_armor_ros.monitor.verdict import Verdict

COLUMNS = (
    "stamp",
    "state",
    "score",
    "alarm",
    "cause",
    *CHANNEL_NAMES,
    "confidence",
    "label",
    "lag",
    "dropped",
    "causes",
    "joint",
    "unavailable",
)


@contextmanager
def writing_csv(path: Path, columns: Sequence[str]) -> Iterator[Callable[[Sequence[object]], object]]:
    """Give a function that adds a row. The file appears when the block succeeds."""
    with replacing(path) as fresh, fresh.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(columns)
        yield writer.writerow


def verdict_row(verdict: Verdict) -> list[object]:
    """The cells under `COLUMNS`."""
    row: list[object] = [f"{verdict.stamp:.6f}", verdict.state, number(verdict.score), int(verdict.alarm)]
    row += [verdict.cause, *(number(verdict.channels.get(name, math.nan)) for name in CHANNEL_NAMES)]
    row += [number(verdict.confidence), as_text(verdict.label), number(verdict.lag), verdict.dropped]
    return [*row, ",".join(verdict.causes), as_text(verdict.joint), unavailable_checks(verdict)]


def number(value: float) -> str:
    """Empty where nothing is known."""
    return "" if math.isnan(value) else f"{value:.6g}"
