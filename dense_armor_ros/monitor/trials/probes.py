"""Lays things all over the picture, to find where an intrusion goes unnoticed."""

from itertools import cycle, product

import numpy as np

from dense_armor_ros.monitor.channels.intrusion import Intrusion
from dense_armor_ros.monitor.model.appearance.log_colour import PICTURE_SIZE
from dense_armor_ros.monitor.training.synthetic.things import Rng, lying_thing, pasted
from dense_armor_ros.monitor.trials.clips import TrialClip
from dense_armor_ros.monitor.trials.faults import OBJECT, TRIES, plainly_visible
from dense_armor_ros.monitor.trials.record import PROBE_GRID, UNAVAILABLE

_STRIDE = (4, 3)  # places between the things that share a picture, so that none draws notice to another
_SIDE = np.divide(PICTURE_SIZE, PROBE_GRID)
_CARRIED_OBJECT = (0.18, 0.01)  # in place of OBJECT, for a moving camera


def probe(clips: list[TrialClip], rounds: int, rng: Rng) -> np.ndarray:
    """See `TrialRecord.probes`."""
    scores = np.full((rounds if clips else 0, *PROBE_GRID[::-1]), UNAVAILABLE, np.float32)
    for (number, left, top), clip in zip(product(range(rounds), *map(range, _STRIDE)), cycle(clips)):
        places = product(range(left, PROBE_GRID[0], _STRIDE[0]), range(top, PROBE_GRID[1], _STRIDE[1]))
        for (x, y), score in _scores(clip, list(places), rng).items():
            scores[number, y, x] = score
    return scores


def _scores(clip: TrialClip, places: list[tuple[int, int]], rng: Rng) -> dict[tuple[int, int], float]:
    (model, observation), frame = clip.detector, clip.lead[-1]
    picture, footprints = frame.sample.measurements.picture, {}
    length, share = OBJECT if model.mount.fixed else _CARRIED_OBJECT
    for place in places:
        centre = (np.add(place, 0.5)) * _SIDE
        for _ in range(TRIES if observation.watched[int(centre[1]), int(centre[0])] else 0):
            layer = lying_thing(picture, centre, length, rng).layer(0, PICTURE_SIZE)
            if plainly_visible(layer, picture, observation.watched, share):
                picture, footprints[place] = pasted(picture, layer), layer[..., 3] > 0.5
                break
    frames = clip.history().triple(frame.sample.t, picture.clip(0, 255).astype(np.uint8))
    evidence = observation.compare(frame.sample, frame.timing, frames, frame.exclusion)
    heat = model.channels[Intrusion.name].fresh().read(evidence).heat
    limit = model.thresholds[Intrusion.name]
    return {place: 0.0 if heat is None else heat[at].max() / limit for place, at in footprints.items()}
