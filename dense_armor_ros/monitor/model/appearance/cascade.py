"""An ensemble of networks at little more than the cost of one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dense_armor_ros.learning.mlp import MLP

LEAST_LOGIT = -3.0  # nothing counts as more normal than this, so that it cannot outweigh its neighbours


@dataclass(frozen=True, eq=False)
class Cascade:
    """One member screens all rows. Those that it does not find plainly normal get the mean of all members.

    Each network errs in its own way on what it has never seen, so their mean raises fewer false alarms.
    """

    screen: MLP
    ensemble: MLP

    def __post_init__(self) -> None:
        if (
            len({(len(each.layers[0]), each.layers[-1].shape[1]) for each in (self.screen, self.ensemble)})
            > 1
        ):
            raise ValueError("the screen and the ensemble differ in their inputs or outputs")

    @classmethod
    def of(cls, members: Sequence[MLP]) -> "Cascade":
        return cls(members[0], MLP.mean_of(members))

    @cached_property
    def checksum(self) -> int:
        """Equal for copies, such as those of two channels in a model file."""
        return hash(tuple(layer.tobytes() for layer in self.screen.layers + self.ensemble.layers))

    def __call__(self, x: np.ndarray) -> np.ndarray:
        logits = self.screen(x)
        if len(rows := (logits[:, 0] > LEAST_LOGIT).nonzero()[0]):
            logits[rows] = self.ensemble(x.take(rows, axis=0))
        return logits
