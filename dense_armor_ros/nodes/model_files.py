"""The files that a node's model comes from and goes to. Importing this needs no ROS."""

import itertools
import shutil
from collections.abc import Callable
from pathlib import Path

from dense_armor_ros.errors import InputError
from dense_armor_ros.files.atomic import file_version, real_path, replacing


class ModelFiles:
    """Knows how the files were when the node last read or wrote them, so that saving erases nothing."""

    def __init__(self, model: str, save_path: str) -> None:
        self._model, self._save_path = model, save_path
        self._known = {real_path(path): file_version(path) for path in (model, save_path) if path}
        self.source = ""  # the file that the present model came from; empty if the node learned it

    def first(self) -> str:
        """The file to start from: what an earlier run saved, else `model`."""
        saved = real_path(self._save_path)
        return (
            self._save_path if self._save_path and saved.is_file() and saved.stat().st_size else self._model
        )

    def holds_present_model(self, path: str) -> bool:
        same = bool(path and self.source) and real_path(path) == real_path(self.source)
        return same and file_version(path) == self._known[real_path(path)]

    def choose(self, model: str) -> None:
        """The parameter `model` has changed."""
        self._model = model

    def reading(self, path: str) -> None:
        """Call this before the file is read, and with an empty path when the node starts to learn."""
        self.source = path
        if path:
            self._known[real_path(path)] = file_version(path)

    def check_can_save(self) -> None:
        if not (self._save_path or self._model):
            raise InputError("there is nowhere to save. Start the node with the parameter save_path.")

    def save(self, write: Callable[[Path], object]) -> str:
        """Have `write` save the model, and say where. A file that it does not come from is kept beside it."""
        self.check_can_save()
        path = self._save_path or self._model
        target, kept = real_path(path), ""
        with replacing(target) as fresh:
            write(fresh)
            if target.is_file() and target.stat().st_size:
                if file_version(target) != self._known.get(target):
                    raise InputError(
                        f"another program has written {path} since the node started, and saving would erase "
                        "that. Have the node load that file, or move it away."
                    )
                if not self.holds_present_model(path):
                    kept = f", and kept the previous one as {_keep(target)}"
        self.reading(path)
        return f"saved the model as {path}{kept}"


def _keep(file: Path) -> Path:
    marks = itertools.chain(["previous"], (f"previous-{number}" for number in itertools.count(2)))
    copy = next(path for mark in marks if not (path := file.with_stem(f"{file.stem}.{mark}")).exists())
    with replacing(copy) as fresh:
        shutil.copy2(file, fresh)
    return copy
