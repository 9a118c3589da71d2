"""Generated photographs of a textured block, taken by a wrist camera from twelve poses."""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

SIZE = (320, 240)
JOINTS = ("pan", "tilt", "roll")
POSES = np.array([(0.3 + step * np.pi / 3, tilt, 0.2 * step) for tilt in (0.55, 1.0) for step in range(6)])
DEFECTS = ("stain", "scratch", "worn", "hole")
DEFECT_SHARE = 0.005  # of the picture

_HALF_SIDES = np.array([1.0, 0.75, 0.5])
_TEXTURE = 256
# Each face's centre and its two edge directions: the four sides, then the top.
_FACES = [
    ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    ((-1, 0, 0), (0, 1, 0), (0, 0, 1)),
    ((0, 1, 0), (1, 0, 0), (0, 0, 1)),
    ((0, -1, 0), (1, 0, 0), (0, 0, 1)),
    ((0, 0, 1), (1, 0, 0), (0, 1, 0)),
]


class Part:
    """One design of part. Every photograph shows another specimen, placed and lit a little differently."""

    def __init__(self, seed: int = 0) -> None:
        self._rng = np.random.default_rng(seed)
        self._faces = [self._printed_face() for _ in _FACES]
        self._table = 0.35 + 0.03 * self._grain(3.0) + np.zeros(3, np.float32)

    def photograph(self, pose: int, defect: str = "") -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """An RGB picture, the joint positions as reported, and the defect's mask."""
        rng = self._rng
        joints = POSES[pose] + rng.normal(0, 0.004, 3)
        picture, on_part = self._render(joints)
        mask = self._damage(picture, on_part, defect) if defect else np.zeros(SIZE[::-1], bool)
        y, x = np.mgrid[-1 : 1 : SIZE[1] * 1j, -1 : 1 : SIZE[0] * 1j]
        light = rng.uniform(0.75, 1.2) * (1 + rng.uniform(-0.12, 0.12) * x + rng.uniform(-0.12, 0.12) * y)
        picture = cv2.GaussianBlur(picture, (0, 0), 0.7) * light[..., None] * rng.uniform(0.96, 1.04, 3)
        picture += 0.008 * rng.standard_normal(picture.shape, np.float32)
        return np.clip(picture * 255, 0, 255).astype(np.uint8), joints, mask

    def _grain(self, sigma: float) -> np.ndarray:
        noise = cv2.GaussianBlur(self._rng.standard_normal((_TEXTURE, _TEXTURE), np.float32), (0, 0), sigma)
        return (noise / noise.std())[..., None]

    def _printed_face(self) -> np.ndarray:
        rng = self._rng
        face = rng.uniform(0.35, 0.7, 3).astype(np.float32) + 0.05 * self._grain(2) + 0.04 * self._grain(9)
        for _ in range(9):
            x, y, length = (int(value) for value in rng.integers((10, 10, 8), (230, 230, 50)))
            ink, shape = rng.uniform(0.05, 0.8, 3).tolist(), rng.integers(3)
            if shape == 0:
                cv2.circle(face, (x, y), length // 3, ink, -1)
            elif shape == 1:
                cv2.line(face, (x, y), (x + length, int(rng.integers(_TEXTURE))), ink, 3)
            else:
                text = np.zeros(face.shape[:2], np.uint8)
                cv2.putText(text, str(rng.integers(1000)), (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.9, 255, 2)
                face[text > 127] = ink
        return face

    def _render(self, joints: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        pan, tilt, roll = joints
        outward = np.array([np.cos(pan) * np.cos(tilt), np.sin(pan) * np.cos(tilt), np.sin(tilt)])
        right = np.array([-np.sin(pan), np.cos(pan), 0])
        camera = _turn(roll) @ np.array([right, np.cross(right, outward), -outward])

        def project(texture: np.ndarray, corners: np.ndarray) -> np.ndarray:
            points = (corners - 5 * outward) @ camera.T
            pixels = 480 * points[:, :2] / points[:, 2:] + np.array(SIZE) / 2
            square = _TEXTURE * np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)
            return cv2.warpPerspective(
                texture, cv2.getPerspectiveTransform(square, pixels.astype(np.float32)), SIZE
            )

        signs = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
        picture = project(self._table, np.c_[3.5 * signs, np.full(4, -_HALF_SIDES[2])])
        turn, shift = _turn(self._rng.normal(0, 0.015)), np.r_[self._rng.normal(0, 0.025, 2), 0]
        on_part = np.zeros(SIZE[::-1], bool)
        for face, (centre, *edges) in zip(self._faces, _FACES, strict=True):
            corners = ((centre + signs @ np.array(edges)) * _HALF_SIDES) @ turn.T + shift
            if (turn @ centre) @ (5 * outward - corners[0]) > 0:
                specimen = face + 0.012 * self._grain(2)
                cover = project(np.ones_like(face), corners)
                picture = picture * (1 - cover) + project(specimen, corners)
                on_part |= cover[..., 0] > 0.5
        return picture, on_part

    def _damage(self, picture: np.ndarray, on_part: np.ndarray, defect: str) -> np.ndarray:
        rng = self._rng
        y, x = np.mgrid[: SIZE[1], : SIZE[0]]
        row, column = rng.choice(np.argwhere(cv2.erode(on_part.view(np.uint8), np.ones((41, 41), np.uint8))))
        along, across, _ = _turn(rng.uniform(0, np.pi))[:, :2] @ [x.ravel() - column, y.ravel() - row]
        stretch = 20 if defect == "scratch" else rng.uniform(1, 2)
        distance = np.where(on_part, np.hypot(along / stretch, across).reshape(x.shape), np.inf)
        mask = distance <= np.sort(distance, axis=None)[round(DEFECT_SHARE * distance.size)]
        if defect == "stain":
            picture[mask] *= rng.permutation([0.65, 0.8, 0.9]).astype(np.float32)
        elif defect == "scratch":
            picture[mask] += 0.15
        elif defect == "worn":
            picture[mask] = np.median(picture[mask], axis=0) + 0.05
        else:
            picture[mask] *= 0.2
        return mask


def _turn(angle: float) -> np.ndarray:
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])


def write_folder(folder: Path, part: Part, views: Iterable[tuple[int, str]]) -> None:
    """Save a photograph for each pose and defect, and `poses.csv`, as `inspect` reads them."""
    folder.mkdir(parents=True)
    lines = [",".join(("image", *JOINTS))]
    for number, (pose, defect) in enumerate(views):
        picture, joints, _ = part.photograph(pose, defect)
        name = f"{number:03}_{defect or 'good'}.png"
        cv2.imwrite(str(folder / name), picture[..., ::-1])
        lines.append(",".join((name, *(f"{joint:.4f}" for joint in joints))))
    (folder / "poses.csv").write_text("\n".join(lines) + "\n")
