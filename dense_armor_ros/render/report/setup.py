"""What a replay ran on and with: shown in the report, and written into the files that it saves."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from dense_armor_ros.monitor.inputs.regions import anchored, watched_area
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.render.page import tint_url

_REGION_SIZE = (160, 120)
_FINE = 8  # outlines are traced this much finer than the mask, so that they follow its pixels' edges
_UNWATCHED_RGBA = (20, 24, 32, 150)


@dataclass(frozen=True)
class ReplaySetup:
    recording: Path
    model: Path | None = None  # None if the replay learned from the recording's start
    model_summary: tuple[str, ...] = ()
    settings: Settings = field(default_factory=Settings)
    input_options: tuple[str, ...] = ()  # those with which another command reads the recording alike
    model_ignores: np.ndarray | None = None  # (h, w) bool: left out in learning, and so without new regions

    def for_page(self) -> dict[str, Any]:
        """Paths are absolute, since the browser saves the user's files to a folder of its own."""
        settings, defaults = asdict(self.settings), asdict(Settings())
        for name in ("watch", "ignore"):
            settings[name] = tuple(map(anchored, settings[name]))
        # Regions that are given replace the model's own, so the saved file must repeat those.
        inherits = not (self.settings.watch or self.settings.ignore)
        inherited = _polygons(self.model_ignores) if inherits and self.model_ignores is not None else ()
        watched = watched_area(self.settings.watch, self.settings.ignore or inherited, _REGION_SIZE)
        return {
            "recording": str(self.recording.absolute()),
            "model": self.model and str(self.model.absolute()),
            "model_summary": self.model_summary,
            "settings": settings,
            "changed": [name for name, value in settings.items() if value != defaults[name]],
            "decimal": [name for name, value in defaults.items() if isinstance(value, float)],
            "ignored": settings["ignore"] or inherited,
            "input_options": self.input_options,
            "unwatched": tint_url(~watched, _UNWATCHED_RGBA),
        }


def _polygons(mask: np.ndarray) -> tuple[str, ...]:
    """The mask as regions. A hole is joined to the outline around it by a seam without width."""
    fine = np.kron(mask, np.ones((_FINE, _FINE))).astype(np.uint8)
    contours, tree = cv2.findContours(fine, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    outlines: dict[int, list[np.ndarray]] = {}
    for index, contour in enumerate(contours):  # an outline comes before its holes
        corners = cv2.approxPolyDP(contour, _FINE / 2 - 1, True)[:, 0] / np.subtract(fine.shape[::-1], 1)
        parent = tree[0, index, 3]
        outline = outlines.setdefault(index if parent < 0 else parent, [])
        outline += [*corners, corners[0], *outline[:1]]
    return tuple(" ".join(f"{x:.3f},{y:.3f}" for x, y in outline) for outline in outlines.values())
