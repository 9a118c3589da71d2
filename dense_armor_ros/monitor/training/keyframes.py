"""A bounded store of samples that, once full, gives up what it has seen most often."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from dense_armor_ros.monitor.inputs.sample import Sample
from dense_armor_ros.monitor.inputs.synchronizer import PERIOD_S

CAPACITY = 1750
_MOST_BYTES = 40 * 10**6  # leaves room for the rest of a model within 50 MB
_THIN_PERIOD_S = 0.18
_CLIP_S, _LEAST_CLIP_SAMPLES = 2.0, 10
_MOST_PAIRS = 300**2  # of clips compared at once: joints that come and go leave very many short ones
_THUMBNAILS = 4  # pictures by which one clip is compared with another


@dataclass(eq=False)
class _Stretch:
    """Calibration needs samples that follow each other, so they are kept and dropped in clips."""

    names: tuple[str, ...]
    samples: list[Sample] = field(default_factory=list)
    thumbnails: np.ndarray | None = None
    thinned: bool = False

    def full(self, t: float) -> bool:
        return t - self.samples[0].t >= _CLIP_S and len(self.samples) >= _LEAST_CLIP_SAMPLES

    def close(self) -> None:
        chosen = np.linspace(0, len(self.samples) - 1, _THUMBNAILS).astype(int)
        small = [
            cv2.resize(self.samples[row].measurements.picture, (10, 6), interpolation=cv2.INTER_AREA)
            for row in chosen
        ]
        thumbnails = np.array(small, np.float32).reshape(_THUMBNAILS, -1) + 1
        self.thumbnails = thumbnails / thumbnails.mean(axis=1, keepdims=True) - 1
        self.thinned |= len(self.samples) == 1

    def thin(self) -> None:
        kept = self.samples[:1]
        for sample in self.samples:
            if sample.t - kept[-1].t >= _THIN_PERIOD_S:
                kept.append(sample)
        self.samples, self.thinned = kept, True


class KeyframeBuffer:
    def __init__(self) -> None:
        self._clips: list[_Stretch] = []
        self._count = 0
        self._rng = np.random.default_rng(0)

    def add(self, sample: Sample, names: tuple[str, ...]) -> None:
        """`names` are those of the sample's joints."""
        clip = self._clips[-1] if self._clips else None
        follows = clip is not None and clip.samples[-1].segment == sample.segment
        if clip and follows and sample.t - clip.samples[-1].t < PERIOD_S:
            return
        if not (clip and follows and clip.names == names and not clip.full(sample.t)):
            if clip:
                clip.close()
            size = sum(
                np.asarray(part).nbytes for part in (*sample.measurements, sample.pose, sample.joint_window)
            )
            while self._count > min(CAPACITY, _MOST_BYTES // size):
                self._make_room()
            self._clips.append(_Stretch(names))
        self._clips[-1].samples.append(sample)
        self._count += 1

    def __len__(self) -> int:
        return self._count

    def samples(self, names: tuple[str, ...]) -> list[Sample]:
        """Those that have all of these joints, with only these."""
        samples = []
        for clip in self._clips:
            if set(names) <= set(clip.names):
                columns = [clip.names.index(name) for name in names]
                samples += [
                    s._replace(pose=s.pose[columns], joint_window=s.joint_window[:, columns])
                    for s in clip.samples
                ]
        return samples

    def _make_room(self) -> None:
        """Thin the clip most like others; once all are thin, drop it. Marked ones get half the room."""
        rows = [row for row, clip in enumerate(self._clips) if not clip.samples[0].marked]
        if 2 * sum(len(self._clips[row].samples) for row in rows) < self._count:
            rows = list(range(len(self._clips)))
        candidates = [row for row in rows if not self._clips[row].thinned] or rows
        if len(candidates) > (most := _MOST_PAIRS // len(self._clips)):
            candidates = self._rng.choice(candidates, most, replace=False).tolist()
        thumbnails = np.array([clip.thumbnails for clip in self._clips])
        every, own = (
            thumbnails.reshape(-1, thumbnails.shape[-1]),
            thumbnails[candidates].reshape(-1, thumbnails.shape[-1]),
        )
        distances = (own**2).sum(axis=1)[:, None] - 2 * own @ every.T + (every**2).sum(axis=1)
        distances = distances.reshape(len(candidates), _THUMBNAILS, len(thumbnails), _THUMBNAILS)
        distances[np.arange(len(candidates)), :, candidates] = np.inf
        # The third nearest: calibration must still find a second pass of everything.
        third = np.partition(distances.min(axis=3), min(2, len(thumbnails) - 1), axis=2)[
            :, :, min(2, len(thumbnails) - 1)
        ]
        clip = self._clips[candidates[int(third.max(axis=1).argmin())]]
        self._count -= len(clip.samples)
        if clip.thinned:
            self._clips.remove(clip)
        else:
            clip.thin()
            self._count += len(clip.samples)
