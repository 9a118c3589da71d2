"""A pipeline's steps, wired together."""

import fnmatch
from collections.abc import Collection, Mapping
from functools import lru_cache
from typing import Any

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.learning.named import Named
from dense_armor_ros.pipelines.description import Description, Wire
from dense_armor_ros.pipelines.kinds import Kind
from dense_armor_ros.pipelines.steps.base import ModelStep
from dense_armor_ros.pipelines.steps.vectors import ReducerStep


class StepGraph:
    """A step runs at each message of the stream behind its first read, with the latest of its other reads."""

    def __init__(self, description: Description) -> None:
        self.description = description
        self.steps = {name: step.build() for name, step in description.steps.items()}
        self.models = {name: step for name, step in self.steps.items() if isinstance(step, ModelStep)}
        self._latest: dict[str, Any] = {}
        self._wanted: tuple[frozenset[str], set[str]] | None = None
        for step in self.steps.values():
            above = self.steps.get(next(iter(step.reads))) if len(step.reads) == 1 else None
            if isinstance(step, ReducerStep) and isinstance(above, ReducerStep):
                step.upstream = above

    def run(
        self, stream: str, inputs: Mapping[str, Any], t: float, interval: float, wanted: frozenset[str]
    ) -> dict[str, Any]:
        """The readings of those `wanted` outputs that are due at this message; None for a lost one."""
        self._latest.update(inputs)
        fresh, read = set(inputs), self._names_read(wanted)
        for name, step in self.steps.items():
            wires = self.description.steps[name].reads
            if wires[0].stream != stream:
                continue
            try:
                values = [self._reading(wire) for wire in wires] if step.has_state or name in read else None
                if values is None or wires[0].name not in fresh or not step.is_due(values, t):
                    self._latest[name] = None
                    continue
                reading = step.run(values, t, name in read)
            except InputError as error:
                raise InputError(f"the step {name}: {error}") from None
            self._latest[name] = None if isinstance(reading, float) and reading != reading else reading
            fresh.add(name)
            if isinstance(step, ModelStep) and not step.frozen and all(map(_is_usable, values)):
                step.seconds += interval
        published = (wire for wire in self.description.publish if wire.text in wanted and wire.name in fresh)
        return {wire.text: self._reading(wire) for wire in published}

    def drop_readings(self, stream: str) -> None:
        """The stream has stopped: its last readings no longer hold for the steps of other streams."""
        for step in self.description.steps.values():
            self._latest.update({wire.name: None for wire in step.reads if wire.stream == stream})

    def restart(self, stream: str) -> None:
        for name, step in self.steps.items():
            if self.description.steps[name].stream == stream:
                step.restart()

    def freeze(self) -> None:
        if unready := [name for name, step in self.models.items() if not step.ready]:
            raise InputError(f"the step {unready[0]} has not learned enough yet. Give it more normal work.")
        for step in self.models.values():
            if not step.frozen:
                step.freeze()

    def _names_read(self, wanted: frozenset[str]) -> Collection[str]:
        """The steps whose readings are used. The others only keep up their state."""
        if self._wanted is None or self._wanted[0] != wanted:
            read = {text.partition(".")[0] for text in wanted}
            for name, step in reversed(self.steps.items()):
                if step.has_state or name in read:
                    read.update(wire.name for wire in self.description.steps[name].reads)
            self._wanted = wanted, read
        return self._wanted[1]

    def _reading(self, wire: Wire) -> Any:
        name, _, part = wire.text.partition(".")
        reading, step = self._latest.get(name), self.steps.get(name)
        if reading is None or not part:
            return reading
        if step and part in step.parts:
            return step.part(part, reading)
        assert wire.kind is Kind.VALUES
        names, places = _matching(reading.names, wire.text)
        return Named(names, reading.vector[places])


def _is_usable(value: Any) -> bool:
    return value is not None and (not isinstance(value, Named) or bool(np.isfinite(value.vector).all()))


@lru_cache(maxsize=256)
def _matching(names: tuple[str, ...], text: str) -> tuple[tuple[str, ...], list[int]]:
    pattern = text.partition(".")[2]
    places = [i for i, name in enumerate(names) if name == pattern or fnmatch.fnmatchcase(name, pattern)]
    if not places:
        more = f" and {len(names) - 40} more" if len(names) > 40 else ""
        raise InputError(f"{text} matches no value. The choices are {', '.join(names[:40])}{more}.")
    return tuple(names[i] for i in places), places
