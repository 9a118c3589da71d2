"""The scores of a model's trials. They are kept undecided, so that any settings can be tried on them."""

from dataclasses import dataclass

import numpy as np

DEADLINE_S = 1.0  # a fault counts as caught when the alarm rises within this time
UNAVAILABLE = -1.0  # in place of a score, where a channel could not judge or a place was not probed
PROBE_GRID = (8, 6)


@dataclass(frozen=True, eq=False)
class ScoreTrace:
    """A row for each frame, in runs of consecutive frames."""

    run: np.ndarray
    t: np.ndarray
    values: np.ndarray  # (frames, channels), at sensitivity 1
    inconclusive: np.ndarray  # bool, likewise; see `Reading`
    blind: np.ndarray  # bool: the monitor was blind, whatever the scores

    def __post_init__(self) -> None:
        rows = self.values.shape[:1]
        if self.values.ndim != 2 or self.inconclusive.shape != self.values.shape:
            raise ValueError("its trials' scores are no table")
        if {self.run.shape, self.t.shape, self.blind.shape} != {rows}:
            raise ValueError("its trials' arrays differ in length")

    def runs(self) -> list[np.ndarray]:
        """The rows of each."""
        starts = np.flatnonzero(np.diff(self.run)) + 1
        return np.split(np.arange(len(self.run)), starts) if len(self.run) else []


@dataclass(frozen=True, eq=False)
class TrialRecord:
    channels: tuple[str, ...]
    normal: ScoreTrace
    sources: tuple[str, ...]  # the recording of each normal run
    faulty: ScoreTrace  # a run for each trial: the last normal frame, and then the fault from t = 0
    kinds: tuple[str, ...]  # each trial's, a key of FAULTS
    leads: np.ndarray  # each trial's last normal frame, as a row of `normal`
    probes: np.ndarray  # (rounds, rows, columns): the intrusion score of a thing in each place of PROBE_GRID

    def __post_init__(self) -> None:
        if {self.normal.values.shape[1], self.faulty.values.shape[1]} != {len(self.channels)}:
            raise ValueError("its trials differ from their channels")
        if (len(self.sources), len(self.kinds)) != (len(self.normal.runs()), len(self.faulty.runs())):
            raise ValueError("its trials differ from their names")
        if self.leads.shape != (len(self.kinds),) or not np.isin(self.leads, range(len(self.normal.t))).all():
            raise ValueError("its trials begin outside the normal work")
        if self.leads.dtype.kind != "i" or self.probes.shape[1:] != PROBE_GRID[::-1]:
            raise ValueError("its trials' arrays have the wrong shape or type")
