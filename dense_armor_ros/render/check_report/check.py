"""Writes the page of `check`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.render.page import jpeg_url, tint_url, write_page

_IGNORED_RGBA = (28, 36, 48, 210)


def write_check_report(
    path: Path, name: str, figures: Mapping[str, Any], model: Model, settings: Settings
) -> None:
    """`figures` are those of `check --json`, and `name` is the model's."""
    pictures = model.keyframes["picture"]
    data = {
        "title": f"Check of {name}",
        "picture": jpeg_url(pictures[len(pictures) // 2]),
        "ignored": tint_url((~model.watched_by(settings)).view("uint8"), _IGNORED_RGBA),
        "aspect": model.camera.width / model.camera.height,
        "fixed": model.mount.fixed,
    }
    parts = "check.html", "check.css", "check.js", "trade_off.js"
    write_page(path, __package__, parts, {**figures, **data})
