"""Libraries that only some inputs need."""

import importlib
from typing import Any

from dense_armor_ros.errors import InputError

# The extra's name in setup.py -> what it reads, and its packages
_EXTRAS = {
    "video": ("H.264 and other video topics", "av"),
    "lerobot": ("LeRobot folders", "av 'pyarrow<26'"),  # later ones refuse a robot's NumPy 1
}


def import_extra(module: str, extra: str) -> Any:
    """The module, or an InputError that says what to install."""
    try:
        return importlib.import_module(module)
    except ImportError:
        inputs, packages = _EXTRAS[extra]
        raise InputError(f"{inputs} need the extra '{extra}'. Install it: pip install {packages}") from None
