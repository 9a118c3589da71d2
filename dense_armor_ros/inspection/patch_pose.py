"""A pose from a model of format 1, which holds patches and no pictures that networks could be fitted on."""

from collections.abc import Mapping

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.inspection.region import Region
from dense_armor_ros.inspection.taught_pose import Scores, aspect_doubt
from dense_armor_ros.vision.patches.posed_patches import Viewpoint

_JUDGING_PARTS = 5  # from this many on, the memory can tell that a taught picture is unlike the rest
_UNLIKE_SCORE = 2.0


class PatchPose:
    """Scores as it did in the release that wrote it, and can be taught more good parts."""

    due = False

    def __init__(self, view: Viewpoint, aspect: float) -> None:
        self._view, self._aspect = view, aspect
        self.region = Region.of()

    @property
    def joints(self) -> np.ndarray:
        return self._view.pose

    @property
    def count(self) -> int:
        return self._view.memory.n_learned_

    def teach(self, image: np.ndarray, joints: np.ndarray, name: str) -> None:
        score = self.scores(image).peak
        if self.count >= _JUDGING_PARTS and score > _UNLIKE_SCORE:
            raise InputError(
                f"the picture is unlike those taught at its pose (score {score:.2f}). Leave it out."
            )
        self._view.learn_one(image, joints)

    def fit(self) -> None:
        """Patches need no fit."""

    def scores(self, image: np.ndarray) -> Scores:
        if doubt := aspect_doubt(image, [self._aspect]):
            raise InputError(doubt)
        heat = self._view.heat_map(image)
        return Scores(float(heat.max()), heat, float(heat.max()))

    def to_arrays(self) -> Mapping[str, np.ndarray]:
        return self._view.to_arrays()
