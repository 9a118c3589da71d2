"""Takes judged frames of normal work, and then plays the faults into some of them."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import cycle, islice

import numpy as np

from dense_armor_ros.monitor.channels import CHANNEL_NAMES
from dense_armor_ros.monitor.inputs.sample import Sample
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.scoring import Score, Scorer, joined
from dense_armor_ros.monitor.trials.clips import ClipReservoir, JudgedFrame, TrialClip, brisk
from dense_armor_ros.monitor.trials.faults import FAULTS
from dense_armor_ros.monitor.trials.probes import probe
from dense_armor_ros.monitor.trials.record import UNAVAILABLE, ScoreTrace, TrialRecord

_LONGEST_STEP_S = 1.5  # after a longer one, a new run begins
_TRIALS_PER_PROBE = 5
_CLIPS_PER_TRIAL = 3  # that are tried, until one suits the fault
_UNIFORM = ("camera_frozen", "camera_covered", "camera_moved")  # alike at any moment: half the trials do
# To save time, only the channels of a fault's cause and of these read it. That can only lower a share.
_MISTAKEN_FOR = {
    "intrusion": (),
    "part_missing": ("intrusion",),
    "joint_mismatch": ("camera_frozen", "part_missing"),
    "camera_frozen": ("joint_mismatch",),
    "camera_covered": ("camera_blurred", "intrusion"),
    "camera_blurred": ("camera_covered", "intrusion"),
    "camera_moved": ("intrusion",),
}
_WITHOUT_JOINTS = (
    "intrusion",
    "camera_covered",
    "camera_blurred",
    "camera_moved",
)  # none of those reads them


class _TraceWriter:
    def __init__(self, channels: tuple[str, ...]) -> None:
        self._channels, self._numbers, self._width = channels, array("d"), 3 + 2 * len(channels)

    def __len__(self) -> int:
        return len(self._numbers) // self._width

    def add(self, run: int, t: float, scores: Sequence[Score], blind: bool = False) -> None:
        by_name = {each.channel: each for each in scores}
        ordered = [by_name.get(name, Score(name, "", 0.0)) for name in self._channels]
        self._numbers.extend((run, t, blind))
        self._numbers.extend(each.value if each.value >= 0 else UNAVAILABLE for each in ordered)
        self._numbers.extend(each.inconclusive for each in ordered)

    def truncate(self, rows: int) -> None:
        del self._numbers[rows * self._width :]

    def trace(self) -> ScoreTrace:
        table = np.array(self._numbers).reshape(-1, self._width)
        values, inconclusive = np.hsplit(table[:, 3:], 2)
        return ScoreTrace(
            table[:, 0].astype(int),
            table[:, 1].copy(),
            np.minimum(values, 1e6).astype(np.float32),
            inconclusive > 0,
            table[:, 2] > 0,
        )


class TrialRunner:
    """Call `start` for each recording and `add` for each of its frames, and then `finish`."""

    def __init__(self, model: Model) -> None:
        self._model, self._rng = model, np.random.default_rng(0)
        self._channels = tuple(name for name in CHANNEL_NAMES if name in model.channels)
        self._normal, self._reservoir = _TraceWriter(self._channels), ClipReservoir(self._rng)
        self._sources: list[str] = []
        self.start("")

    def start(self, source: str) -> None:
        self._source, self._before = source, (len(self._normal), len(self._sources), self._reservoir.copy())
        self._last: Sample | None = None

    def discard(self) -> None:
        """Forget what was added since `start`."""
        rows, runs, self._reservoir = self._before
        self._normal.truncate(rows)
        del self._sources[runs:]

    def add(self, frame: JudgedFrame, scores: Sequence[Score], blind: bool = False) -> None:
        """`scores` are at sensitivity 1."""
        sample, last = frame.sample, self._last
        follows = last is not None and last.segment == sample.segment and sample.t - last.t <= _LONGEST_STEP_S
        if not follows:
            self._sources.append(self._source)
        self._reservoir.add(frame, len(self._normal), follows)
        self._normal.add(len(self._sources) - 1, sample.t, scores, blind)
        self._last = sample

    def finish(self, count: int, period: float = 0.0) -> TrialRecord:
        """With about `count` trials for each cause. Those not in motion get a frame every `period` s."""
        faulty, kinds, leads = _TraceWriter(self._channels), list[str](), []
        clips = self._reservoir.clips
        supply = {False: cycle([clip.thinned(period) for clip in clips]), True: cycle(brisk(clips))}
        for name in _schedule(self._model, count):
            if played := self._played(name, supply):
                clip, samples = played
                for t, scores in _scored(clip, samples, FAULTS[name].cause):
                    faulty.add(len(kinds), t, scores)
                kinds.append(name)
                leads.append(clip.lead_row)
        return TrialRecord(
            self._channels,
            self._normal.trace(),
            tuple(self._sources),
            faulty.trace(),
            tuple(kinds),
            np.array(leads, int),
            probe(clips, max(count // _TRIALS_PER_PROBE, 1), self._rng),
        )

    def _played(
        self, name: str, supply: Mapping[bool, Iterator[TrialClip]]
    ) -> tuple[TrialClip, list[Sample]] | None:
        for clip in islice(supply[FAULTS[name].in_motion], _CLIPS_PER_TRIAL):
            if samples := FAULTS[name].play(clip, self._rng):
                return clip, samples
        return None


def _schedule(model: Model, count: int) -> Iterator[str]:
    """The kind of each trial."""
    for cause in dict.fromkeys(kind.cause for kind in FAULTS.values()):
        kinds = {name: kind for name, kind in FAULTS.items() if kind.cause == cause and kind.applies(model)}
        turn = [name for name, kind in kinds.items() for _ in range(kind.weight)]
        if turn:
            yield from turn * max(round(count / (1 + (cause in _UNIFORM)) / len(turn)), 1)


def _scored(clip: TrialClip, samples: list[Sample], cause: str) -> Iterator[tuple[float, list[Score]]]:
    """The time since the onset and the scores: of the last normal frame, and of each faulty one."""
    (model, observation), causes = clip.detector, (cause, *_MISTAKEN_FOR[cause])
    channels = {name: each for name, each in model.channels.items() if each.cause in causes}
    scorer, history = Scorer(replace(model, channels=channels)), clip.history()
    normal = {frame.sample.t: frame for frame in (clip.lead[-1], *clip.frames)}
    for sample in (clip.lead[-1].sample, *samples):
        frame, picture = normal[sample.t], sample.measurements.picture
        seen = sample._replace(pose=sample.pose[:0]) if cause in _WITHOUT_JOINTS else sample
        evidence = observation.compare(seen, frame.timing, history.triple(sample.t, picture), frame.exclusion)
        scores, masks = scorer.score(evidence, 1.0)
        motion = evidence.appearance.motion if "intrusion" in causes else None
        history.add(sample.t, picture, motion.matrix if motion else None, joined(list(masks.values())))
        yield sample.t - samples[0].t, scores
