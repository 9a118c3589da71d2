"""The picture that stands for an event."""

import cv2
import numpy as np

from dense_armor_ros.monitor.verdict import Verdict
from dense_armor_ros.render.verdict_overlay import VerdictOverlay


def snapshot_jpeg(pixels: np.ndarray | None, verdict: Verdict) -> bytes:
    """The verdict's overlay on its image."""
    picture = VerdictOverlay().draw(pixels, verdict)
    return cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes()
