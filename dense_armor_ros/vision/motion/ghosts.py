"""Telling an object from its ghost: the place it has left, where the background still holds it."""

import cv2
import numpy as np

GHOST, SOLID = 0.2, 0.6  # below and above these, `presence` is conclusive
LIKELY_GHOST = 0.35
_LOGARITHM = np.log(np.arange(256, dtype=np.float32) + 16)  # in which a shadow leaves texture as it is
_SQUARE = np.ones((3, 3), np.uint8)


def contours(mask: np.ndarray) -> list[np.ndarray]:
    """Every pixel of each blob's outer rim."""
    return list(cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0])


def presence(rims: list[np.ndarray], picture: np.ndarray, background: np.ndarray) -> list[float]:
    """For each rim, the share of the step across it that lies in the picture and not in the background.

    That is 1 around an object, and 0 around the ghost where one has left. Other texture cancels.
    """
    if not rims:
        return []
    height, width = picture.shape[:2]
    points = np.concatenate(rims)[:, 0]
    along = np.sign(np.roll(points, 1, axis=0) - np.roll(points, -1, axis=0))
    across = 2 * (along[:, 0] * width - along[:, 1])
    places = points[:, 1] * width + points[:, 0] + np.stack([across, -across])
    inside = ((points > 1) & (points < (width - 2, height - 2))).all(axis=1)
    seen, known = (
        _LOGARITHM.take(each.reshape(height * width, -1).take(places, 0, mode="clip"))
        for each in (picture, background)
    )
    step = seen[0] - seen[1]
    change = step - known[0] + known[1]
    shared, whole = (np.einsum("pc,pc->p", each, change) for each in (step, change))
    weights = np.sqrt(whole) * inside + 1e-6
    votes = np.where(inside, shared.clip(0, whole) / (whole + 1e-9), 0.5)
    starts = np.cumsum([0, *map(len, rims[:-1])])
    return (np.add.reduceat(votes * weights, starts) / np.add.reduceat(weights, starts)).tolist()


def attached_ghosts(
    mask: np.ndarray, resting: np.ndarray, picture: np.ndarray, background: np.ndarray
) -> list[np.ndarray]:
    """Outlines of `resting` ghosts that hang on to something else, as an arm's first pose does to the arm."""
    parts = contours(cv2.morphologyEx(mask * resting, cv2.MORPH_OPEN, _SQUARE))
    inner = cv2.erode(mask, _SQUARE)
    # Only the rim towards the background tells: a plain object that creeps rests inside, with no rim there.
    rims = [(part, part[inner[part[:, 0, 1], part[:, 0, 0]] == 0]) for part in parts]
    rims = [(part, rim) for part, rim in rims if 2 * len(rim) > len(part)]
    shares = presence([rim for _, rim in rims], picture, background)
    return [part for (part, _), share in zip(rims, shares, strict=True) if share < GHOST]
