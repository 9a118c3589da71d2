"""The channel stage: every channel of a model reads the evidence, and is scaled by its threshold."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from dense_armor_ros.monitor.channels import CHANNEL_NAMES
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.model.observation import Evidence

_MASK_SCORE = 0.8  # pixels that score this much are in the mask


class Score(NamedTuple):
    """A channel's `Reading`, on the scale where 1 is its threshold."""

    channel: str
    cause: str
    value: float
    detail: str = ""
    inconclusive: bool = False
    reason: str = ""
    cumulative: bool = False


class Scorer:
    def __init__(self, model: Model) -> None:
        self._thresholds = model.thresholds
        self._channels = [model.channels[name].fresh() for name in CHANNEL_NAMES if name in model.channels]

    def restart(self) -> None:
        """The next frame does not follow from the last."""
        self._channels = [channel.fresh() for channel in self._channels]

    def score(self, evidence: Evidence, sensitivity: float) -> tuple[list[Score], dict[str, np.ndarray]]:
        """The scores in the order of `CHANNELS`, and a uint8 mask for each cause that has a place."""
        scores = []
        masks: dict[str, np.ndarray] = {}
        for channel in self._channels:
            reading, scale = channel.read(evidence), sensitivity / self._thresholds[channel.name]
            value = float(reading.value * scale)
            scores.append(
                Score(
                    channel.name,
                    channel.cause,
                    value,
                    reading.detail,
                    reading.inconclusive,
                    reading.reason,
                    channel.cumulative,
                )
            )
            if reading.heat is not None and value > _MASK_SCORE:
                mask = (reading.heat > _MASK_SCORE / scale) * np.uint8(255)
                masks[channel.cause] = masks.get(channel.cause, 0) | mask
        return scores, masks


def joined(masks: list[np.ndarray]) -> np.ndarray | None:
    return reduce(np.bitwise_or, masks) if masks else None
