"""A whole frame as one short vector: edges, light and motion."""

import math
from itertools import product

import cv2
import numpy as np

from dense_armor_ros.frames.frame import full_scale, gray_float, to_rgb
from dense_armor_ros.learning.named import Named
from dense_armor_ros.learning.vector import positive_int
from dense_armor_ros.vision.base import FrameTransformer
from dense_armor_ros.vision.features.cell_flow import CellFlow
from dense_armor_ros.vision.features.histograms import orientation_histograms

_Work = tuple[np.ndarray, np.ndarray]  # the values, and the grey picture


class FrameFeatures(FrameTransformer):
    """Histograms of gradient directions, moments of the light, and Lucas-Kanade flow; 130 values by default.

    The names are `hog_{row}_{column}_{bin}`, `mean`, `contrast`, `centroid_x`, `centroid_y`, and
    `flow_u_{row}_{column}`, `flow_v_...`, `flow_mag_...` in pixels since the last frame learned.
    `gray=False` adds `mean_R`, `contrast_R` and so on. One flow level sees motion of about a pixel;
    each further one doubles that. A cell with no texture reads as still.

    >>> y, x = np.mgrid[:120, :160]
    >>> def waves(shift):
    ...     return 0.5 + 0.2 * np.sin((x - shift) / 9) + 0.2 * np.sin(y / 7)
    >>> values = FrameFeatures(flow_levels=4).learn_one(waves(0)).transform_one(waves(8))
    >>> len(values), round(values["contrast"], 2), round(values["flow_u_0_1"], 1)
    (130, 0.2, 8.0)
    """

    def __init__(
        self,
        n_bins: int = 9,
        cells: tuple[int, int] = (3, 4),
        flow_cells: tuple[int, int] = (2, 3),
        flow_levels: int = 1,
        gray: bool = True,
        eps: float = 1e-8,
    ) -> None:
        self.n_bins = positive_int("n_bins", n_bins)
        self.cells = positive_int("cells", cells[0]), positive_int("cells", cells[1])
        self.flow_cells = positive_int("flow_cells", flow_cells[0]), positive_int("flow_cells", flow_cells[1])
        self.flow_levels = positive_int("flow_levels", flow_levels)
        self.gray, self.eps = gray, max(eps, 1e-30)
        self.names = (
            *(f"hog_{y}_{x}_{b}" for y, x, b in product(*map(range, (*cells, n_bins)))),
            *("mean", "contrast", "centroid_x", "centroid_y"),
            *(f"{what}_{band}" for band in ("" if gray else "RGB") for what in ("mean", "contrast")),
            *(
                f"flow_{what}_{y}_{x}"
                for y, x in product(*map(range, flow_cells))
                for what in ("u", "v", "mag")
            ),
        )
        self._laid_out: tuple[int, ...] = ()
        self._restart()

    def _restart(self) -> None:
        self._previous: np.ndarray | None = None

    def _lay_out(self, height: int, width: int) -> None:
        self._histograms = orientation_histograms((height, width), self.cells, self.n_bins)
        self._flow = CellFlow((height, width), self.flow_cells, self.flow_levels, self.eps)
        self._along_x, self._along_y = (np.linspace(0, 1, side, dtype=np.float32) for side in (width, height))
        self._across, self._down = np.ones(width, np.float32), np.ones(height, np.float32)
        self._laid_out = (height, width)

    def _compute(self, image: np.ndarray, t: float | None) -> _Work:
        gray = gray_float(image)
        if gray.shape != self._laid_out:
            self._lay_out(*gray.shape)
        histograms = self._histograms(gray, self.eps)
        values = self._moments(gray)
        if not self.gray:
            values += (np.hstack(cv2.meanStdDev(to_rgb(image))) / full_scale(image)).ravel().tolist()
        if self._previous is None:
            values += [0.0] * (3 * math.prod(self.flow_cells))
        else:
            for u, v in self._flow(self._previous, gray):
                values += u, v, math.hypot(u, v)
        return np.concatenate((histograms.ravel(), np.array(values))), gray

    def _moments(self, gray: np.ndarray) -> list[float]:
        mean, contrast = cv2.meanStdDev(gray)
        total = mean.item() * gray.size
        x = float(self._down.dot(gray).dot(self._along_x))
        y = float(self._along_y.dot(gray).dot(self._across))
        centroid = (x / total, y / total) if abs(total) > self.eps else (0.5, 0.5)
        return [mean.item(), contrast.item(), *centroid]

    def _learn(self, image: np.ndarray, t: float | None, work: _Work) -> None:
        # Grey floats are the caller's own buffer, which may have been another one when they were read.
        if image.ndim == 3 or image.dtype != np.float32:
            self._previous = work[1]
        else:
            self._previous = self._own_copy(image, self._previous)

    def _output(self, work: _Work) -> Named:
        return Named(self.names, work[0])

    def _blank(self) -> Named:
        return Named.blank(self.names)
