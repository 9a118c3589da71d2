"""Keeps the guard's latch across a restart."""

import os
from pathlib import Path

from dense_armor_ros.files.atomic import real_path

_RELEASED = "released"
_UNKNOWN = "a stop may have been latched before the restart"
_LONGEST_REASON = 500  # characters


def latch_path(domain: int, node: str) -> Path:
    """Under ROS_HOME. `node` is the guard's full name, so that no two guards share a file."""
    home = real_path(os.environ.get("ROS_HOME") or "~/.ros")
    return home / "dense_armor_ros" / f"domain_{domain}" / f"{node.strip('/')}.latch"


class LatchFile:
    """Holds the word `released`, or the reason for a stop. `problem` says why it is out of date, if it is.

    It is written in place: a write that is cut short, as by a full disk, then leaves a latch.
    """

    def __init__(self, path: Path) -> None:
        self.problem = ""
        self._path = path
        self._held: str | None = None

    def restore(self) -> str:
        """The reason for a stop that an earlier guard left, or may have left; else empty."""
        try:
            with self._path.open(encoding="utf-8", errors="replace") as file:
                text = file.read(_LONGEST_REASON).strip()
        except FileNotFoundError:
            text = _RELEASED
        except OSError:
            text = ""
        reason = "" if text == _RELEASED else text or _UNKNOWN
        self.keep(reason)
        # Where this guard cannot write, an earlier one could not have left its latch either.
        return reason or (_UNKNOWN if self.problem else "")

    def keep(self, reason: str) -> None:
        """Store the reason, empty for none, unless the file holds it already. It never raises."""
        if reason == self._held:
            return
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("w", encoding="utf-8", errors="replace") as file:
                print(reason or _RELEASED, file=file, flush=True)
                os.fsync(file.fileno())
        except OSError as error:
            self._held = None
            self.problem = (
                f"cannot keep the latch in {self._path} ({error.strerror}), so every start needs a reset: "
                "set ROS_HOME to a writable folder"
            )
        else:
            self._held, self.problem = reason, ""
