"""What a replay ran on and with: shown in the report, and written into the files that it saves."""

import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from dense_armor_ros.monitor.inputs.regions import watched_area
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.render.page import tint_url

_REGION_SIZE = (160, 120)
_UNWATCHED_RGBA = (20, 24, 32, 150)


@dataclass(frozen=True)
class ReplaySetup:
    recording: Path
    model: Path | None = None  # None if the replay learned from the recording's start
    model_summary: tuple[str, ...] = ()
    settings: Settings = field(default_factory=Settings)
    input_options: tuple[str, ...] = ()  # those with which another command reads the recording alike

    def for_page(self) -> dict[str, Any]:
        """Paths are absolute, since the browser saves the user's files to a folder of its own."""
        settings, defaults = asdict(self.settings), asdict(Settings())
        for name in ("watch", "ignore"):
            settings[name] = tuple(map(_absolute_if_file, settings[name]))
        watched = watched_area(self.settings.watch, self.settings.ignore, _REGION_SIZE)
        return {
            "recording": str(self.recording.absolute()),
            "model": self.model and str(self.model.absolute()),
            "model_summary": self.model_summary,
            "settings": settings,
            "changed": [name for name, value in settings.items() if value != defaults[name]],
            "decimal": [name for name, value in defaults.items() if isinstance(value, float)],
            "input_options": self.input_options,
            "unwatched": tint_url(~watched, _UNWATCHED_RGBA),
        }


def _absolute_if_file(region: str) -> str:
    return str(Path(region).absolute()) if os.path.isfile(region) else region  # noqa: PTH113 (a long polygon)
