"""A picture that is unusual as a whole."""

import math
from dataclasses import dataclass

import numpy as np

from dense_armor_ros.learning.incremental_pca import IncrementalPCA
from dense_armor_ros.learning.mahalanobis import OnlineRobustMahalanobis
from dense_armor_ros.learning.projection import RandomProjection
from dense_armor_ros.monitor.channels.base import Channel, Reading
from dense_armor_ros.monitor.model.observation import Evidence
from dense_armor_ros.monitor.training.training_set import TrainingSet
from dense_armor_ros.vision.features.frame_features import FrameFeatures

_MOST_FRAMES = 400
_PERIOD_S = 0.2  # a whole scene changes slowly, so this channel need not cost time on every frame


@dataclass(eq=False)
class Scene(Channel):
    """Reads the chain features | projection | PCA | robust Mahalanobis distance."""

    name = "scene"
    cause = "unusual_scene"
    floor = 20.0
    margin = 3.0

    projection: RandomProjection
    pca: IncrementalPCA
    detector: OnlineRobustMahalanobis

    def __post_init__(self) -> None:
        self._features = FrameFeatures()
        self._chain = self.projection | self.pca | self.detector
        self._read_at, self._distance = -math.inf, math.nan

    @classmethod
    def fit(cls, training: TrainingSet) -> "Scene":
        held_out = training.held_out
        self = cls(
            RandomProjection(48, seed=0), IncrementalPCA(8, with_error=True), OnlineRobustMahalanobis()
        )
        order = np.random.default_rng(0).permutation(len(held_out))[:_MOST_FRAMES]
        vectors = [self._describe(held_out[row]) for row in order]
        # The axes settle first, so that the detector learns in the coordinates it will be used in.
        reducer = self.projection | self.pca
        for vector in vectors:
            reducer.learn_one(vector)
        for vector in vectors:
            self.detector.learn_one(reducer.transform_one(vector))
        return self

    def read(self, evidence: Evidence) -> Reading:
        if abs(evidence.t - self._read_at) >= _PERIOD_S:
            self._read_at, self._distance = evidence.t, self._chain.score_one(self._describe(evidence))
        return Reading(self._distance * evidence.pose_familiarity)

    def _describe(self, evidence: Evidence) -> np.ndarray:
        picture = evidence.measurements.picture
        if not evidence.watched.all():
            picture = np.where(evidence.watched[..., None], picture, evidence.recall.similar)
        features = self._features.transform_one(picture)
        # Brightness belongs to the light, and flow to the motion channels.
        return features.vector[: features.names.index("mean")]
