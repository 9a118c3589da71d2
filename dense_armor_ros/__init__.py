"""Watch a robot through its camera, and report what its joints do not explain.

The library's names load on first use, so that commands start fast.
"""

from importlib import import_module
from typing import Any

_NAMES_BY_MODULE = {
    "errors": "InputError",
    "frames.arrays": "ArrayStream CubeStream",
    "frames.camera": "CameraStream",
    "frames.folder": "ImageFolderStream",
    "frames.frame": "Frame",
    "frames.stream": "VideoStream",
    "frames.video_file": "VideoFileStream",
    "sync.frame_joint_fusion": "FrameJointFusion",
    "sync.signals": "FeatureToSignal Signal TrackToSignal",
    "sync.lag": "LagEstimator",
    "learning.base": "Detector Estimator Transformer",
    "learning.incremental_pca": "IncrementalPCA",
    "learning.kmeans": "OnlineKMeans",
    "learning.mahalanobis": "OnlineRobustMahalanobis",
    "learning.named": "Named",
    "learning.pca": "PCA",
    "learning.pipeline": "Pipeline",
    "learning.projection": "RandomProjection johnson_lindenstrauss_k",
    "learning.svm": "SVM",
    "monitor.training.learner": "Learner",
    "monitor.model.model": "Model",
    "monitor.monitor": "Monitor",
    "monitor.settings": "Settings",
    "monitor.verdict": "Verdict",
    "render.false_color": "FalseColor",
    "render.overlay": "Overlay",
    "render.video_writer": "VideoWriter",
    "vision.motion.dense_flow": "DenseFlow",
    "vision.motion.difference_image": "DifferenceImage",
    "vision.motion.event_frame": "EventFrame",
    "vision.features.frame_features": "FrameFeatures",
    "vision.motion.frame_window": "FrameWindow",
    "vision.motion.global_motion": "GlobalMotion",
    "vision.landmarks.kinematics": "Kinematics",
    "vision.landmarks.cleaner": "LandmarkCleaner",
    "vision.landmarks.stream": "Landmarks LandmarkStream",
    "vision.motion.motion_energy": "MotionEnergy",
    "vision.motion.motion_mask": "MotionMask",
    "vision.quality.normalizer": "FrameNormalizer",
    "vision.features.orientations": "Orientation orientations",
    "vision.features.palette": "ColorPalette",
    "vision.patches.patch_features": "PatchFeatures",
    "vision.patches.patch_memory": "PatchMemory",
    "vision.patches.posed_patches": "PosedPatchMemory",
    "vision.quality.frame_quality": "FrameQuality",
    "vision.motion.registration": "Registration Stabilizer",
    "vision.motion.scene_change": "SceneChange",
    "vision.tracking.track": "Track",
    "vision.tracking.tracker": "MovingObjectTracker",
    "vision.features.visual_words": "BagOfVisualWords",
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
    return value


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
