"""What the guard reads from a monitor's `~/report`."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np


class MonitorReport(NamedTuple):
    state: str
    causes: tuple[str, ...]
    score: float  # NaN for a frame that was not judged
    regions: tuple[np.ndarray, ...]  # (n, 2) outlines in fractions of the picture; none if unknown

    @classmethod
    def of(cls, values: Mapping[str, str]) -> "MonitorReport":
        """Whatever is absent or unreadable takes the value that restricts the robot most.

        >>> report = MonitorReport.of({"state": "alarm", "cause": "intrusion", "regions": "0,0 1,0 1,1"})
        >>> report.causes, report.regions[0].shape
        (('intrusion',), (3, 2))
        """
        named = [values.get("cause", ""), *values.get("causes", "").split(",")]
        try:
            score = float(values.get("score", "nan"))
        except ValueError:
            score = math.nan
        causes = tuple(dict.fromkeys(filter(None, named)))
        return cls(values.get("state", ""), causes, score, _outlines(values.get("regions", "")))


def _outlines(text: str) -> tuple[np.ndarray, ...]:
    try:
        outlines = [
            np.array(each.replace(",", " ").split(), float).reshape(-1, 2) for each in text.split(";")
        ]
    except ValueError:
        return ()
    sound = all(len(corners) >= 3 and ((corners >= 0) & (corners <= 1)).all() for corners in outlines)
    return tuple(outlines) if sound else ()
