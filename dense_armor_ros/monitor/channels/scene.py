"""A picture that is unusual as a whole."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from dense_armor_ros.learning.incremental_pca import IncrementalPCA
from dense_armor_ros.learning.mahalanobis import OnlineRobustMahalanobis
from dense_armor_ros.learning.projection import RandomProjection
from dense_armor_ros.monitor.channels.base import Channel, Reading
from dense_armor_ros.monitor.model.observation import Evidence
from dense_armor_ros.monitor.training.training_set import TrainingSet
from dense_armor_ros.vision.features.frame_features import FrameFeatures
from dense_armor_ros.vision.motion.alignment import match_gain

_MOST_FRAMES = 300
_PERIOD_S = 0.2  # a whole scene changes slowly, so this channel need not cost time on every frame
_LEAST_SPREAD = 0.1  # of a histogram's bin, a share of full brightness, or pixels of flow


@dataclass(eq=False)
class Scene(Channel):
    """Reads the chain features | projection | PCA | robust Mahalanobis distance.

    It takes all of `FrameFeatures`: edges, light and flow, each in units of its own spread.
    """

    name = "scene"
    cause = "unusual_scene"
    floor = 40.0
    margin = 2.0

    spread: np.ndarray
    projection: RandomProjection
    pca: IncrementalPCA
    detector: OnlineRobustMahalanobis

    def __post_init__(self) -> None:
        self._features = FrameFeatures()
        self._chain = self.projection | self.pca | self.detector
        self._read_at, self._distances = -math.inf, [0.0, 0.0]

    @classmethod
    def fit(cls, training: TrainingSet) -> "Scene":
        features, order = FrameFeatures(), np.random.default_rng(0).permutation(len(training.held_out))
        vectors = np.array([_describe(features, training.held_out[row]) for row in order[:_MOST_FRAMES]])
        self = cls(
            np.hypot(vectors.std(axis=0), _LEAST_SPREAD),
            RandomProjection(48, seed=0),
            IncrementalPCA(8, with_error=True),
            OnlineRobustMahalanobis(),
        )
        # The axes settle first, so that the detector learns in the coordinates it will be used in.
        reducer = self.projection | self.pca
        for vector in vectors / self.spread:
            reducer.learn_one(vector)
        for vector in vectors / self.spread:
            self.detector.learn_one(reducer.transform_one(vector))
        return self

    def read(self, evidence: Evidence) -> Reading:
        if abs(evidence.t - self._read_at) >= _PERIOD_S:
            distance = self._chain.score_one(_describe(self._features, evidence) / self.spread)
            self._read_at, self._distances = evidence.t, [self._distances[-1], distance]
        return Reading(min(self._distances) * evidence.pose_familiarity)  # one jolt is no other scene


def _describe(features: FrameFeatures, evidence: Evidence) -> np.ndarray:
    frames = evidence.appearance.frames
    pictures = [frames.previous, frames.present]
    if not evidence.watched.all():
        usual = evidence.appearance.expected
        pictures = [np.where(evidence.watched[..., None], each, usual) for each in pictures]
    previous, present = (cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) for each in pictures)
    return features.learn_one(match_gain(previous, present)).transform_one(present).vector
