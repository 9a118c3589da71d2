"""Joins a page's markup, styles, scripts and data in one file."""

import json
from collections.abc import Mapping, Sequence
from importlib import resources
from pathlib import Path
from string import Template
from typing import Any

from dense_armor_ros.files.atomic import replacing


def write_page(path: str | Path, package: str, parts: Sequence[str], data: Mapping[str, Any]) -> None:
    """`parts` are .html, .css and .js files in `package`, taken in order after the shared ones.

    The scripts find `data` under that name, and `data["title"]` heads the page.
    """
    shared, own = resources.files(__package__), resources.files(package)
    files = [shared / "page.css", shared / "page.js", *(own / part for part in parts)]
    joined = {
        kind: "\n".join(file.read_text("utf-8") for file in files if file.name.endswith(f".{kind}"))
        for kind in ("html", "css", "js")
    }
    # Without "<", no text of the user's can end the script element that holds the data.
    text = json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c")
    page = Template((shared / "page.html").read_text("utf-8")).substitute(joined, data=text)
    with replacing(path) as fresh:
        fresh.write_text(page, "utf-8")
