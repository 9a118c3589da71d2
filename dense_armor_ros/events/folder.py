"""The folder of saved events: their names, and the disk quota."""

import contextlib
import os
import re
import shutil
import time
from collections.abc import Collection
from datetime import datetime
from pathlib import Path

from dense_armor_ros.errors import InputError
from dense_armor_ros.files.atomic import MANIFEST
from dense_armor_ros.monitor.verdict import CAUSES

_NAME = re.compile(rf"\d{{4}}-\d\d-\d\d_\d\d-\d\d-\d\d-\d{{3}}_({'|'.join(CAUSES)})")
_ABANDONED_SECONDS = 3600.0


class EventFolder:
    """Holds a bag NAME and snapshots NAME-1.jpg, NAME-2.jpg, ... for each stretch of alarms.

    Only these count against the quota, and only these are deleted: a renamed event stays, as does any
    file that the user has put beside or inside one.
    """

    def __init__(self, path: str | Path, quota: int) -> None:
        self.path, self.quota = Path(path).expanduser(), quota
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            if not os.access(self.path, os.W_OK):
                raise PermissionError(0, "it is read-only")
            self._clear_abandoned()
            self.survey()
        except OSError as error:
            raise InputError(
                f"cannot use the event_folder {path}: {error.strerror}. Choose another."
            ) from None

    def new_bag(self, cause: str) -> Path:
        while True:
            path = self.path / f"{datetime.now().strftime('%Y-%m-%d_%H-%M-%S-%f')[:-3]}_{cause}"
            if not path.exists():
                return path

    def survey(self, unfinished: Collection[Path] = ()) -> None:
        """Find what is there now, but for the bags that are being written."""
        bags = [path for path in self.path.iterdir() if _is_ours(path) and path not in unfinished]
        bags.sort(key=lambda bag: ((bag / MANIFEST).stat().st_mtime_ns, bag.name))
        self._sizes = {bag: sum(file.stat().st_size for file in _files(bag)) for bag in bags}

    def make_room(self, needed: int = 0) -> None:
        """Delete the oldest events until `needed` more bytes fit."""
        while self._sizes and sum(self._sizes.values()) + needed > self.quota:
            oldest = next(iter(self._sizes))
            del self._sizes[oldest]
            if not _is_ours(oldest):
                continue  # the user has moved it meanwhile
            for file in _files(oldest):
                file.unlink()
            with contextlib.suppress(OSError):
                oldest.rmdir()

    def _clear_abandoned(self) -> None:
        """Remove the half-written snapshots of a node that was killed."""
        for staging in self.path.glob(".unfinished-*/"):
            inside = list(staging.iterdir()) if staging.is_dir() and not staging.is_symlink() else []
            old = time.time() - staging.lstat().st_mtime > _ABANDONED_SECONDS
            if old and len(inside) == 1 and _NAME.match(inside[0].name):
                shutil.rmtree(staging)


def snapshot_path(bag: Path, number: int) -> Path:
    return bag.with_name(f"{bag.name}-{number}.jpg")


def _is_ours(path: Path) -> bool:
    return bool(_NAME.fullmatch(path.name)) and not path.is_symlink() and (path / MANIFEST).is_file()


def _files(bag: Path) -> list[Path]:
    written = set((bag / MANIFEST).read_bytes().split(b"\0"))
    files = [file for file in bag.iterdir() if os.fsencode(file.name) in written]
    number = 1
    while snapshot_path(bag, number).is_file():
        files.append(snapshot_path(bag, number))
        number += 1
    return [*files, bag / MANIFEST]
