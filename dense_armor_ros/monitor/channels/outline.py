"""From a coarse map of logits to regions that follow the picture's edges."""

import cv2
import numpy as np

from dense_armor_ros.monitor.model.appearance.log_colour import PICTURE_SIZE

_OUTLINE_SHARE = 0.3  # of a region's peak: the surer the network, the further its logits spill over
_WINDOW_PX, _NOISE_LEVELS, _INSIDE_SHARE = (7, 7), 5.5, 0.55  # of the guided filter
_NEAR = np.ones((3, 3), np.uint8)


def region_peaks(
    logits: np.ndarray, shape: np.ndarray, outline: float, guide: np.ndarray | None = None
) -> np.ndarray | None:
    """A heat map: each region in which `shape` exceeds `outline` has its highest logit's value throughout.

    With an RGB picture as `guide`, a region's border moves to the nearest change of colour.
    """
    if not np.count_nonzero(logits > outline):
        return None
    fine = cv2.resize(shape, PICTURE_SIZE)
    count, found = cv2.connectedComponents((fine > outline).view(np.uint8))
    labels = found.astype(np.intp)
    peaks, inside = np.zeros(count, np.float32), labels > 0
    highest = cv2.resize(logits, PICTURE_SIZE, interpolation=cv2.INTER_NEAREST)
    np.maximum.at(peaks, labels[inside], highest[inside])
    inside &= fine > _OUTLINE_SHARE * peaks[labels]
    heat = np.logaddexp(np.float32(0), peaks)[labels] * inside
    if guide is None:
        return heat
    # A region keeps its peak whatever the colours, so that an alarm never loses its place.
    kept = (_guided(inside, guide) > _INSIDE_SHARE) | (inside & (fine >= cv2.dilate(fine, _NEAR)))
    return cv2.dilate(heat, _NEAR) * kept


def _guided(mask: np.ndarray, picture: np.ndarray) -> np.ndarray:
    """The guided filter of He, Sun and Tang, with one variance for all three colours."""

    def mean(values: np.ndarray) -> np.ndarray:
        return np.atleast_3d(cv2.blur(values, _WINDOW_PX))

    def total(colours: np.ndarray) -> np.ndarray:
        return colours @ np.ones((3, 1), np.float32)

    guide, share = picture.astype(np.float32), mask[..., None].astype(np.float32)
    colour, usual = mean(guide), mean(share)
    variance = mean(total(guide * guide)) - total(colour * colour)
    slope = (mean(guide * share) - colour * usual) / (variance + _NOISE_LEVELS**2)
    return (total(mean(slope) * guide) + mean(usual - total(slope * colour)))[..., 0]
