"""The components that a pipeline file may name. It can name nothing else."""

from typing import Any, NamedTuple

from dense_armor_ros.learning.incremental_pca import IncrementalPCA
from dense_armor_ros.learning.kmeans import OnlineKMeans
from dense_armor_ros.learning.mahalanobis import OnlineRobustMahalanobis
from dense_armor_ros.learning.projection import RandomProjection
from dense_armor_ros.pipelines.kinds import NUMBERS, PICTURES, Kind
from dense_armor_ros.pipelines.steps import patches, pictures, points, vectors
from dense_armor_ros.pipelines.steps.base import PipelineStep, ValuesStep
from dense_armor_ros.pipelines.steps.overlay import OverlayStep
from dense_armor_ros.render.false_color import FalseColor
from dense_armor_ros.render.overlay import Overlay
from dense_armor_ros.sync.frame_joint_fusion import FrameJointFusion
from dense_armor_ros.sync.signals import FeatureToSignal, TrackToSignal
from dense_armor_ros.vision.features.frame_features import FrameFeatures
from dense_armor_ros.vision.features.orientations import orientations
from dense_armor_ros.vision.features.palette import ColorPalette
from dense_armor_ros.vision.features.visual_words import BagOfVisualWords
from dense_armor_ros.vision.landmarks.cleaner import LandmarkCleaner
from dense_armor_ros.vision.landmarks.kinematics import Kinematics
from dense_armor_ros.vision.motion.dense_flow import DenseFlow
from dense_armor_ros.vision.motion.difference_image import DifferenceImage
from dense_armor_ros.vision.motion.event_frame import EventFrame
from dense_armor_ros.vision.motion.frame_window import FrameWindow
from dense_armor_ros.vision.motion.global_motion import GlobalMotion
from dense_armor_ros.vision.motion.motion_energy import MotionEnergy
from dense_armor_ros.vision.motion.motion_mask import MotionMask
from dense_armor_ros.vision.motion.registration import Registration, Stabilizer
from dense_armor_ros.vision.motion.scene_change import SceneChange
from dense_armor_ros.vision.patches.patch_features import PatchFeatures
from dense_armor_ros.vision.patches.patch_memory import PatchMemory
from dense_armor_ros.vision.patches.posed_patches import PosedPatchMemory
from dense_armor_ros.vision.quality.frame_quality import FrameQuality
from dense_armor_ros.vision.quality.normalizer import FrameNormalizer
from dense_armor_ros.vision.tracking.tracker import MovingObjectTracker

_POINTS = (Kind.LANDMARKS, Kind.SHAPES, Kind.TRACKS)
DRAWABLE = (Kind.MASK, Kind.FLOW, *_POINTS, *NUMBERS)


class Component(NamedTuple):
    """`takes` holds the kinds allowed for each read that it needs, and `more` those for any further ones."""

    make: Any
    step: type[PipelineStep]
    gives: Kind
    takes: tuple[tuple[Kind, ...], ...] = (PICTURES,)
    more: tuple[Kind, ...] = ()


_ON_NUMBERS: Any = {"takes": (NUMBERS,), "more": NUMBERS}
COMPONENTS = {
    component.make.__name__: component
    for component in (
        Component(BagOfVisualWords, pictures.ClusterStep, Kind.VALUES),
        Component(ColorPalette, pictures.PaletteStep, Kind.IMAGE),
        Component(DenseFlow, pictures.FlowStep, Kind.FLOW),
        Component(DifferenceImage, PipelineStep, Kind.IMAGE),
        Component(EventFrame, points.EventStep, Kind.IMAGE, ((Kind.EVENTS, Kind.IMAGE),)),
        Component(FalseColor, PipelineStep, Kind.IMAGE),
        Component(FeatureToSignal, ValuesStep, Kind.VALUES, **_ON_NUMBERS),
        Component(FrameFeatures, PipelineStep, Kind.VALUES),
        Component(FrameJointFusion, pictures.FusionStep, Kind.VALUES),
        Component(FrameNormalizer, PipelineStep, Kind.IMAGE),
        Component(FrameQuality, PipelineStep, Kind.VALUES),
        Component(FrameWindow, PipelineStep, Kind.VALUES),
        Component(GlobalMotion, PipelineStep, Kind.VALUES),
        Component(IncrementalPCA, vectors.ReducerStep, Kind.VALUES, **_ON_NUMBERS),
        Component(Kinematics, points.LandmarkStep, Kind.VALUES, (_POINTS,)),
        Component(LandmarkCleaner, points.LandmarkStep, Kind.LANDMARKS, (_POINTS,)),
        Component(MotionEnergy, PipelineStep, Kind.VALUES),
        Component(MotionMask, PipelineStep, Kind.MASK),
        Component(MovingObjectTracker, points.TrackerStep, Kind.TRACKS, ((Kind.IMAGE, Kind.SHAPES),)),
        Component(OnlineKMeans, vectors.ReducerStep, Kind.VALUES, **_ON_NUMBERS),
        Component(OnlineRobustMahalanobis, vectors.MahalanobisStep, Kind.SCORE, **_ON_NUMBERS),
        Component(orientations, points.ShapesStep, Kind.SHAPES),
        Component(Overlay, OverlayStep, Kind.IMAGE, more=DRAWABLE),
        Component(PatchFeatures, patches.PatchFeaturesStep, Kind.PATCHES),
        Component(PatchMemory, patches.PatchMemoryStep, Kind.SCORE),
        Component(PosedPatchMemory, patches.PosedPatchStep, Kind.SCORE, (PICTURES, (Kind.VALUES,))),
        Component(RandomProjection, vectors.ProjectionStep, Kind.VALUES, **_ON_NUMBERS),
        Component(Registration, pictures.ReferenceStep, Kind.VALUES),
        Component(SceneChange, pictures.CutStep, Kind.SCORE),
        Component(Stabilizer, pictures.ReferenceStep, Kind.IMAGE),
        Component(TrackToSignal, PipelineStep, Kind.VALUES, ((Kind.TRACKS,),)),
    )
}
