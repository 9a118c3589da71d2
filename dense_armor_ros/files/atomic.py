"""Outputs that appear whole or not at all."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from dense_armor_ros.errors import InputError

# Lists what we wrote into a folder, so that a later run can tell that folder from the user's own.
MANIFEST = ".dense_armor_ros"


@contextmanager
def replacing(path: str | Path, *, folder: bool = False) -> Iterator[Path]:
    """Give a new path of the same name to write; it takes the place of `path` if the block succeeds.

    With `folder`, the block creates a folder there. It replaces only an empty folder, or one that
    was written this way and has gained nothing since.
    """
    try:
        target = Path(path).expanduser()
        if not folder and (target.is_char_device() or target.is_fifo()):
            yield target  # /dev/null or a pipe: there is nothing to lose, and it must stay what it is
            return
        target = Path(os.path.realpath(target))
        _check_replaceable(target, folder)
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=target.parent) as staging:
            fresh = Path(staging, target.name)
            yield fresh
            _check_replaceable(target, folder)
            _move_into_place(fresh, target)
    except OSError as error:
        raise InputError(
            f"cannot write {path}: {error.strerror or error}. Check the path, its permissions and free space."
        ) from error


def real_path(path: str | Path) -> Path:
    """With `~` and links resolved. Unlike Path's own methods, it raises for no unknown user and no loop."""
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111


class FileVersion(NamedTuple):
    """Changes whenever a file is written or replaced."""

    inode: int
    size: int
    modified_ns: int


def file_version(path: str | Path) -> FileVersion | None:
    """None if there is no such file."""
    try:
        status = Path(path).expanduser().stat()
    except (OSError, ValueError, RuntimeError):
        return None
    return FileVersion(status.st_ino, status.st_size, status.st_mtime_ns)


def _check_replaceable(target: Path, folder: bool) -> None:
    if not target.exists():
        return
    if target.is_dir() != folder:
        found, wanted = ("file", "folder") if folder else ("folder", "file")
        raise InputError(f"{target} is a {found}, and this output is a {wanted}. Choose another name.")
    if not os.access(target, os.W_OK):
        raise InputError(f"{target} is read-only. Choose another name, or make it writable.")
    if folder:
        manifest = target / MANIFEST
        ours = {MANIFEST.encode(), *manifest.read_bytes().split(b"\0")} if manifest.is_file() else set()
        if any(name not in ours for name in _contents(target)):
            raise InputError(f"{target} holds files that are not an earlier output. Choose a new folder.")


def _contents(folder: Path) -> Iterator[bytes]:
    return (bytes(entry.relative_to(folder)) for entry in folder.rglob("*"))


def _move_into_place(fresh: Path, target: Path) -> None:
    if fresh.is_dir():
        (fresh / MANIFEST).write_bytes(b"\0".join(_contents(fresh)))
        for entry in fresh.rglob("*"):
            _sync(entry)
    _sync(fresh)
    if target.exists():
        shutil.copymode(target, fresh)
    if target.is_dir():
        # A rename cannot replace a folder that has contents.
        previous = target.rename(fresh.with_name(f"{fresh.name}.previous"))
        try:
            fresh.rename(target)
        except BaseException:
            previous.rename(target)
            raise
    else:
        fresh.replace(target)
    _sync(target.parent)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
