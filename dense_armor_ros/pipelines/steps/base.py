"""The interface of a step, and its plain forms."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.learning.named import Named
from dense_armor_ros.learning.vector import Arrays
from dense_armor_ros.pipelines.kinds import Kind


class PipelineStep:
    """Runs a component that only keeps a short history, such as the last frame. Freezing does not stop it.

    A reading of None means that the input was missing or unusable.
    """

    #: Readings beside the main one, which other steps name as `step.part`.
    parts: ClassVar[Mapping[str, Kind]] = {}
    #: Settings that the step adds to the component's, or whose default it changes: name -> (type, default).
    own_settings: ClassVar[Mapping[str, tuple[Any, Any]]] = {}
    #: Whether it runs even while nobody wants its reading.
    has_state = True
    needs_joints = False

    def __init__(self, make: Any, settings: Mapping[str, Any], reads: Mapping[str, Kind]) -> None:
        self._make, self.settings, self.reads = make, dict(settings), dict(reads)
        self.component = self._new_component()

    def _new_component(self) -> Any:
        return self._make(**self.settings)

    def is_due(self, inputs: Sequence[Any], t: float) -> bool:
        """False passes over this input, with no reading at all."""
        return True

    def run(self, inputs: Sequence[Any], t: float, wanted: bool) -> Any:
        """Take one value for each of `reads`. Unless the reading is `wanted`, it may be left out."""
        x = self._prepare(inputs, t)
        if not wanted:
            self.component.learn_one(x, t=t)
            return None
        reading = self.component.update(x, t)
        return None if self.component.skipped_ or getattr(reading, "missing", False) else reading

    def part(self, name: str, reading: Any) -> Any:
        """One of `parts`, beside the latest reading."""
        return reading[name]

    def restart(self) -> None:
        """The next input does not follow from the last."""
        self.component = self._new_component()

    def _prepare(self, inputs: Sequence[Any], t: float) -> Any:
        """The component's input."""
        return inputs[0]


class ValuesStep(PipelineStep):
    """Reads named values and scores, several of them as one vector."""

    def _prepare(self, inputs: Sequence[Any], t: float) -> Named | None:
        if len(inputs) == 1 and not isinstance(inputs[0], float):
            return inputs[0]
        if any(each is None for each in inputs):
            return None
        names = tuple(None if isinstance(each, float) else each.names for each in inputs)
        values = [[each] if isinstance(each, float) else each.vector for each in inputs]
        return Named(_joined_names(tuple(self.reads), names), np.concatenate(values))


def selected(values: Named, names: tuple[str, ...]) -> Named:
    """The values that a step has learned, out of an input that has others now."""
    if absent := [name for name in names if name not in values]:
        raise InputError(f"it learned {', '.join(absent[:8])}, which its input now lacks")
    return Named(names, [values[name] for name in names])


@lru_cache(maxsize=64)
def _joined_names(reads: tuple[str, ...], names: tuple[tuple[str, ...] | None, ...]) -> tuple[str, ...]:
    return tuple(
        read if name is None else f"{read.partition('.')[0]}.{name}"
        for read, own in zip(reads, names, strict=True)
        for name in own or [None]
    )


class ModelStep(PipelineStep):
    """Learns what is normal until it is frozen; that can be saved."""

    frozen = False
    #: Seconds of usable input so far.
    seconds = 0.0

    @property
    def ready(self) -> bool:
        """Whether it has learned enough to give readings that mean something."""
        raise NotImplementedError

    def run(self, inputs: Sequence[Any], t: float, wanted: bool) -> Any:
        if not self.frozen:
            return super().run(inputs, t, wanted)
        if not wanted:
            return None
        reading = self._read(self._prepare(inputs, t), t)
        return None if self.component.skipped_ else reading

    def _read(self, x: Any, t: float) -> Any:
        return self.component.transform_one(x, t)

    def restart(self) -> None:
        """What is normal stays so."""

    def freeze(self) -> None:
        """Stop learning. The steps above it are frozen already."""
        self.frozen = True

    def to_arrays(self) -> dict[str, np.ndarray]:
        return self.component.to_arrays()

    def load(self, arrays: Arrays) -> None:
        """The inverse of `to_arrays`."""
        self.component = self._make.from_arrays(arrays)
