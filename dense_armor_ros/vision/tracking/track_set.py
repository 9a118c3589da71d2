"""The birth, life and end of tracks."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.vision.features.orientations import Orientation
from dense_armor_ros.vision.tracking import association
from dense_armor_ros.vision.tracking.box_filter import BoxFilter
from dense_armor_ros.vision.tracking.track import Box, Sighting, Track

_SHOWN_MISSES = 1  # a track that has been missed for longer lives on, but is not reported
_TWIN_FRAMES = 15  # after which two tracks on a blob that one would fill become one
_MERGE_MISSES = 3  # a track missed for longer is not looked for inside other blobs


class Followed(NamedTuple):
    """One track's state."""

    filter: BoxFilter
    outline: np.ndarray  # when it was last seen alone
    id: int = 0  # 0 until confirmed
    age: int = 0
    missed: int = 0
    twin_frames: int = 0
    way: complex = 0j  # through the scene, since it was first seen
    travelled: bool = False  # which a patch of light or a switched screen never does

    def as_track(self, factor: float, period: float) -> Track:
        """For frames `factor` times as large, and `period` seconds apart."""
        left, top, width, height = (factor * side for side in self.filter.box)
        if self.outline.size:
            x, y, w, h = cv2.boundingRect(self.outline)
            pixels = cv2.fillPoly(np.zeros((h, w), np.uint8), [self.outline], (1,), offset=(-x, -y))
            shape = Orientation.of(pixels)
            angle, (long, short) = shape.angle, (2 * factor * math.sqrt(each) for each in shape.eigenvalues)
        else:
            angle = 90.0 * (height > width)
            short, long = sorted((width / math.sqrt(3), height / math.sqrt(3)))
        velocity = self.filter.vx * factor / period, self.filter.vy * factor / period
        return Track(
            self.id, (left, top, width, height), velocity, angle, (long, short), self.age, self.missed
        )


class TrackSet(NamedTuple):
    """All tracks at one time. `advanced` returns a new set."""

    confirm: int = 3
    patience: int = 20
    greedy: bool = False
    followed: tuple[Followed, ...] = ()
    born: int = 0
    t: float | None = None
    period: float | None = None  # the usual time between frames

    def advanced(
        self,
        sightings: Sequence[Sighting],
        t: float | None,
        view: Box | None = None,
        motion: np.ndarray | None = None,
    ) -> "TrackSet":
        """One frame later. Unseen tracks end on leaving the `view`, and all follow the camera's `motion`."""
        frames, period = 1.0, self.period
        if t is not None and self.t is not None and 0 < t - self.t < math.inf:
            period = period or t - self.t
            frames = min((t - self.t) / period, 10.0)
            period *= 0.9 + 0.1 * frames
        tracks = [each._replace(filter=each.filter.predicted(frames, motion)) for each in self.followed]
        seen, spare = _sight(tracks, list(sightings), self.greedy)
        followed = [Followed(BoxFilter.of(each.box), each.outline) for each in spare if each.solid]
        for index, each in enumerate(tracks):
            if index in seen:
                followed.append(seen[index]._replace(age=each.age + 1, missed=0))
            elif each.id and (view is None or association.share_inside(each.filter.box, view) > 0.5):
                followed.append(each._replace(age=each.age + 1, missed=each.missed + 1))
        followed = [
            each for each in followed if each.missed <= self.patience and each.twin_frames < _TWIN_FRAMES
        ]
        born = self.born
        for index, each in enumerate(followed):
            if not each.id and each.age + 1 >= self.confirm:
                born += 1
                followed[index] = each._replace(id=born)
        followed.sort(key=lambda each: each.id or math.inf)
        return self._replace(followed=tuple(followed), born=born, t=t, period=period)

    def tracks(self, factor: float = 1.0) -> list[Track]:
        shown = (each for each in self.followed if each.id and each.missed <= _SHOWN_MISSES)
        return [each.as_track(factor, self.period or 1.0) for each in shown]


def _sight(
    tracks: list[Followed], sightings: list[Sighting], greedy: bool
) -> tuple[dict[int, Followed], list[Sighting]]:
    """The tracks that were seen, corrected, by index; and the sightings of something new."""
    boxes, blobs = [each.filter.box for each in tracks], [each.box for each in sightings]
    ranks = [0.3 * min(each.missed, 10) if each.id else 6.0 for each in tracks]
    pairs = association.best_pairs([each.filter for each in tracks], blobs, ranks, greedy)
    groups = {j: [i] for i, j in pairs.items()}
    pieces = set()
    if sightings and sightings[0].outline.size:
        for i, each in enumerate(tracks):
            if each.id and each.missed <= _MERGE_MISSES and i not in pairs:
                j = association.merged_into(boxes[i], blobs)
                if j is not None:
                    groups[j] = sorted([i, *(k for k in groups.get(j, ()) if tracks[k].id)])
        matched = {j: (boxes[i], blobs[j]) for j, (i, *_) in groups.items() if tracks[i].id}
        for j in range(len(blobs)):
            whole = None if j in matched else association.split_from(blobs[j], matched)
            if whole is not None:
                sightings[whole] = Sighting.joining([sightings[whole], sightings[j]])
                pieces.add(j)
    seen = {}
    for j, group in groups.items():
        if j not in pieces:
            group = [i for i in group if not association.is_hidden(boxes[i], [boxes[k] for k in group])]
            if len(group) == 1:
                seen[group[0]] = _seen_alone(tracks[group[0]], sightings[j])
            else:
                seen.update(zip(group, _seen_together([tracks[i] for i in group], sightings[j]), strict=True))
    return seen, [each for j, each in enumerate(sightings) if j not in groups and j not in pieces]


def _seen_alone(track: Followed, sighting: Sighting) -> Followed:
    corrected = track.filter.corrected(sighting.box)
    way = track.way if track.travelled else track.way + complex(corrected.vx, corrected.vy)
    travelled = track.travelled or abs(way) > min(corrected.width, corrected.height) / 2
    return track._replace(
        filter=corrected, outline=sighting.outline, twin_frames=0, way=way, travelled=travelled
    )


def _seen_together(tracks: list[Followed], blob: Sighting) -> list[Followed]:
    boxes = [each.filter.box for each in tracks]
    one_fills_it = association.area(blob.box) < 1.15 * max(map(association.area, boxes))
    return [
        each._replace(
            filter=each.filter.corrected(part, doubt=2, resizing=0.15),
            twin_frames=each.twin_frames + 1 if one_fills_it and each is not tracks[0] else 0,
        )
        for each, part in zip(tracks, association.share_out(blob.outline, boxes), strict=True)
    ]
