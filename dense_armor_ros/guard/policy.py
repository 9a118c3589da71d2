"""The level that one monitor's alarm calls for, by its causes and its place in the picture."""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.guard.settings import GuardSettings
from dense_armor_ros.monitor.inputs.regions import region_mask
from dense_armor_ros.monitor.verdict import BLIND_CAUSES, CAUSES

ZONED_CAUSE = "intrusion"
_GRID = (320, 240)  # pixels on which zones and regions are compared


class Level(IntEnum):
    GO = 0
    SLOW = 1
    STOP = 2


class Demand(NamedTuple):
    level: Level
    reason: str


class Zone(NamedTuple):
    name: str
    level: Level
    inside: np.ndarray  # bool, on _GRID


class Policy:
    """Zones decide for an intrusion inside them. Elsewhere, and for other causes, the cause decides."""

    def __init__(self, settings: GuardSettings, monitor: str) -> None:
        self._levels = _cause_levels(settings)
        self._zones = list(_zones(settings, monitor))

    def demand(self, causes: Sequence[str], regions: Sequence[np.ndarray]) -> Demand:
        """The strictest of what the causes call for. No regions means that the place is unknown."""
        # The picture of a faulty camera no longer lines up with the zones, or hides a part of them.
        trusted = () if any(cause.startswith("camera_") for cause in causes) else regions
        demands = []
        for cause in causes:
            elsewhere = Demand(self._levels.get(cause, Level.STOP), cause)
            demands += self._by_place(elsewhere, trusted) if cause == ZONED_CAUSE else [elsewhere]
        return max(demands, key=lambda demand: demand.level, default=Demand(Level.STOP, "alarm"))

    def _by_place(self, elsewhere: Demand, regions: Sequence[np.ndarray]) -> list[Demand]:
        if not self._zones:
            return [elsewhere]
        if not regions:
            strictest = max(elsewhere.level, *(zone.level for zone in self._zones))
            return [Demand(strictest, f"{ZONED_CAUSE} at an unknown place")]
        covered = np.zeros(_GRID[::-1], np.uint8)
        for corners in regions:  # one by one, or their overlap would count as outside
            cv2.fillPoly(covered, [np.rint(corners * np.subtract(_GRID, 1)).astype(np.int32)], (1,))
        left = covered.view(bool)
        demands = []
        for zone in self._zones:
            if (left & zone.inside).any():
                demands.append(Demand(zone.level, f"{ZONED_CAUSE} in {zone.name}"))
                left &= ~zone.inside
        if left.any():
            demands.append(Demand(elsewhere.level, f"{ZONED_CAUSE} outside the zones"))
        return demands


def _cause_levels(settings: GuardSettings) -> dict[str, Level]:
    allowed = [cause for cause in CAUSES if cause not in BLIND_CAUSES]
    levels = {}
    for key, level in (("go_causes", Level.GO), ("slow_causes", Level.SLOW)):
        for cause in getattr(settings, key):
            if cause not in allowed:
                why = "means blind, which always stops" if cause in CAUSES else "is no cause"
                raise InputError(f"parameter '{key}': {cause[:80]!r} {why}; choose from {', '.join(allowed)}")
            levels[cause] = level
    return levels


def _zones(settings: GuardSettings, monitor: str) -> Iterator[Zone]:
    """The zones in this monitor's picture, the strictest first."""
    monitors = [name.strip("/") for name in settings.monitors]
    for key, level in (("stop_zones", Level.STOP), ("slow_zones", Level.SLOW)):
        for text in getattr(settings, key):
            title, _, region = (part.strip() for part in text.partition(":"))
            owner, _, name = title.strip("/").rpartition("/")
            if not name or not region:
                raise InputError(f"parameter '{key}': write {text[:80]!r} like 'table: 0,0 0.5,0 0.5,1'")
            if owner not in monitors and (owner or len(monitors) > 1):
                choices = " or ".join(f"'{each}/{name}'" for each in monitors)
                raise InputError(f"parameter '{key}': say whose picture {title[:80]!r} is in: {choices}")
            if owner in ("", monitor.strip("/")):
                inside = region_mask(key, [region], _GRID)
                if not inside.any():
                    raise InputError(f"parameter '{key}': {title[:80]!r} is too small to hold anything")
                yield Zone(name, level, inside)
