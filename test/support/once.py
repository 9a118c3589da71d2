"""Files that take long to make, made once in a run for all of its workers."""

import fcntl
import os
from pathlib import Path

FOLDER_VARIABLE = "DENSE_ARMOR_TEST_FILES"  # set in conftest.py


def made_once(name, make):
    """The path that `make(path)` has written. Tests copy it before they change it."""
    path = Path(os.environ[FOLDER_VARIABLE], name)
    with path.with_name(f"{name}.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not lock.seek(0, os.SEEK_END):
            make(path)
            lock.write("made")
    return path
