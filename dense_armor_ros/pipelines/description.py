"""A pipeline file, read and checked: its steps, their settings and wiring, and what it publishes."""

import inspect
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple, get_type_hints

import yaml

from dense_armor_ros.errors import InputError
from dense_armor_ros.pipelines.catalog import COMPONENTS, DRAWABLE, Component
from dense_armor_ros.pipelines.kinds import INPUTS, PICTURES, Kind
from dense_armor_ros.pipelines.steps.base import PipelineStep
from dense_armor_ros.pipelines.yaml_values import entries, read_yaml, refusal, typed, unknown

_KEYS = ("max_width", "learn_seconds", "steps", "publish")
_NAME = re.compile(r"[A-Za-z](_?[A-Za-z0-9]){0,50}")  # fit for a topic
_RESERVED = (*INPUTS, "report", "alarm")
_LEAST_WIDTH = 16
# The largest whole numbers, where memory or time grows with them.
_MOST = {"k": 1024, "n_words": 1024, "n_bins": 72, "cells": 32, "flow_cells": 32, "flow_levels": 12}
_MOST |= {"n": 1000, "window": 1000, "patch": 1024, "stride": 1024, "size": 8192, "mask_color": 255}


class Wire(NamedTuple):
    """An input or a step's reading, or a part of it, as `name` or `name.part`."""

    text: str
    kind: Kind
    stream: str  # the input whose messages make it

    @property
    def name(self) -> str:
        return self.text.partition(".")[0]

    @property
    def part(self) -> str:
        return self.text.partition(".")[2]

    @property
    def topic(self) -> str:
        return self.text.replace(".", "/")


class StepDescription(NamedTuple):
    use: str
    settings: Mapping[str, Any]  # those that the file gives
    reads: tuple[Wire, ...]

    @property
    def stream(self) -> str:
        return self.reads[0].stream

    def build(self) -> PipelineStep:
        component = COMPONENTS[self.use]
        defaults = {name: default for name, (hint, default) in component.step.own_settings.items() if hint}
        reads = {wire.text: wire.kind for wire in self.reads}
        return component.step(component.make, {**defaults, **self.settings}, reads)


@dataclass(frozen=True)
class Description:
    steps: Mapping[str, StepDescription]
    publish: tuple[Wire, ...]
    max_width: int | None = None
    learn_seconds: float | None = None

    @property
    def inputs(self) -> set[str]:
        """The names of the inputs that it reads."""
        wires = [*self.publish, *(wire for step in self.steps.values() for wire in step.reads)]
        fused = any(COMPONENTS[step.use].step.needs_joints for step in self.steps.values())
        return {wire.name for wire in wires if wire.name in INPUTS} | ({"joints"} if fused else set())

    @property
    def streams(self) -> set[str]:
        return {INPUTS[name][1] for name in self.inputs}

    @property
    def picture(self) -> Wire | None:
        """The output to look at: the last picture that it publishes."""
        return next((wire for wire in reversed(self.publish) if wire.kind in PICTURES), None)

    def steps_using(self, *components: str) -> set[str]:
        return {name for name, step in self.steps.items() if step.use in components}

    def with_picture(self) -> "Description":
        """If it publishes no picture, with one more step that draws its outputs over the camera's."""
        if self.picture:
            return self
        drawn = (wire for wire in self.publish if wire.kind in DRAWABLE)
        step = StepDescription("Overlay", {}, (Wire("image", Kind.IMAGE, "image"), *drawn))
        name = "overlay" if "overlay" not in self.steps else "overlay_of_outputs"
        publish = (*self.publish, Wire(name, Kind.IMAGE, "image"))
        return replace(self, steps={**self.steps, name: step}, publish=publish)


def settings_of(component: Component) -> dict[str, tuple[Any, Any]]:
    """Each setting's type and default: the arguments of the library's class, and the step's own."""
    make = component.make
    hints = get_type_hints(make.__init__ if inspect.isclass(make) else make)
    parameters = inspect.signature(make).parameters
    found = {name: (hints[name], each.default) for name, each in parameters.items() if hints[name] is not Any}
    return {name: each for name, each in {**found, **component.step.own_settings}.items() if each[0]}


def read_description(path: str | Path) -> Description:
    """Raises InputError, with the file, the line and the right choices."""
    try:
        return _description(read_yaml(Path(path)))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _description(root: yaml.Node) -> Description:
    top = entries(root, "a pipeline file")
    for key, node in top.items():
        if key not in _KEYS:
            raise unknown(node, "key", key, _KEYS)
    if "steps" not in top:
        raise refusal(root, "it has no steps: add 'steps:', and under it lines such as 'flow: DenseFlow'")
    steps: dict[str, StepDescription] = {}
    for name, node in entries(top["steps"], "steps").items():
        if not _NAME.fullmatch(name) or name in _RESERVED:
            rule = f"letters, digits and single underscores, and none of {', '.join(_RESERVED)}"
            raise refusal(node, f"a step cannot be called {name[:80]!r}: its name is a topic's, of {rule}")
        steps[name] = _step(name, node, steps)
    if "publish" not in top:
        raise refusal(root, f"it publishes nothing: add 'publish:' with some of [{', '.join(steps)}]")
    publish = _wires(top["publish"], "publish", steps)
    for wire in publish:
        if wire.name in INPUTS or not _NAME.fullmatch(wire.part or wire.name):
            raise refusal(top["publish"], f"{wire.text} cannot be published: choose from {', '.join(steps)}")
    width = typed(top["max_width"], int | None, "max_width") if "max_width" in top else None
    if width is not None and width < _LEAST_WIDTH:
        raise refusal(top["max_width"], f"max_width must be at least {_LEAST_WIDTH} pixels")
    seconds = typed(top["learn_seconds"], float | None, "learn_seconds") if "learn_seconds" in top else None
    if seconds is not None and not seconds > 0:
        raise refusal(top["learn_seconds"], "learn_seconds must be above 0; leave it out to go on learning")
    return Description(steps, publish, width, seconds)


def _step(name: str, node: yaml.Node, above: Mapping[str, StepDescription]) -> StepDescription:
    given = {"use": node} if isinstance(node, yaml.ScalarNode) else entries(node, f"the step {name}")
    if "use" not in given:
        raise refusal(node, f"the step {name} needs 'use:' with one of {', '.join(COMPONENTS)}")
    use = typed(given["use"], str, "use")
    if use not in COMPONENTS:
        raise unknown(given["use"], "component", use, COMPONENTS)
    reads = (
        _wires(given["reads"], "reads", above)
        if "reads" in given
        else (_wire_to([*above][-1] if above else "image", above),)
    )
    _check_reads(given.get("reads", node), use, reads, above)
    step = StepDescription(use, _settings(node, use, given), reads)
    try:
        step.build()
    except InputError as error:
        raise refusal(node, f"{name}: {error}") from None
    return step


def _settings(node: yaml.Node, use: str, given: Mapping[str, yaml.Node]) -> dict[str, Any]:
    known, settings = settings_of(COMPONENTS[use]), {}
    for key, value in given.items():
        if key in known:
            settings[key] = typed(value, known[key][0], key, _MOST.get(key, 2**31))
            if settings[key] in (float("inf"), -float("inf")):
                raise refusal(value, f"{key} must be finite")
        elif key not in ("use", "reads"):
            raise unknown(value, f"setting of {use}", key, [*known, "reads"])
    for key, (_, default) in known.items():
        if default is inspect.Parameter.empty and key not in settings:
            raise refusal(node, f"{use} needs the setting {key}, as in {{use: {use}, {key}: 8}}")
    return {key: value for key, value in settings.items() if value != known[key][1]}


def _wire_to(name: str, steps: Mapping[str, StepDescription]) -> Wire:
    if name in INPUTS:
        return Wire(name, *INPUTS[name])
    return Wire(name, COMPONENTS[steps[name].use].gives, steps[name].stream)


def _offered(steps: Mapping[str, StepDescription]) -> dict[str, Wire]:
    """All that can be read, but for single named values."""
    wires = [_wire_to(name, steps) for name in (*INPUTS, *steps)]
    for name, step in steps.items():
        parts = COMPONENTS[step.use].step.parts
        wires += [Wire(f"{name}.{part}", kind, step.stream) for part, kind in parts.items()]
    return {wire.text: wire for wire in wires}


def _wires(node: yaml.Node, key: str, steps: Mapping[str, StepDescription]) -> tuple[Wire, ...]:
    offered, wires = _offered(steps), []
    for text in dict.fromkeys(typed(node, Sequence[str], key)):
        whole = offered.get(text.partition(".")[0])
        if text in offered:
            wires.append(offered[text])
        elif whole and whole.kind is Kind.VALUES and text.partition(".")[2]:
            wires.append(whole._replace(text=text))
        else:
            raise unknown(node, "input or step above" if key == "reads" else "step", text, offered)
    if not wires:
        raise refusal(node, f"{key} is empty: choose from {', '.join(offered)}")
    return tuple(wires)


def _check_reads(
    node: yaml.Node, use: str, reads: Sequence[Wire], above: Mapping[str, StepDescription]
) -> None:
    takes, more = COMPONENTS[use].takes, COMPONENTS[use].more
    if len(reads) < len(takes) or (len(reads) > len(takes) and not more):
        needs = ", then ".join(map(_in_words, takes))
        raise refusal(node, f"{use} reads {len(takes)} ({needs}), and 'reads' gives it {len(reads)}")
    for wire, kinds in zip(reads, (*takes, *[more] * len(reads)), strict=False):
        if wire.kind not in kinds:
            fitting = ", ".join(text for text, each in _offered(above).items() if each.kind in kinds)
            remedy = f"Set 'reads' to one of {fitting}" if fitting else "Put a step that gives that above it"
            raise refusal(
                node, f"{use} reads {_in_words(kinds)}, but {wire.text} gives {wire.kind.value}. {remedy}."
            )
    for kind in (Kind.MASK, Kind.FLOW):
        if sum(wire.kind is kind for wire in reads[1:]) > 1:
            raise refusal(node, f"{use} draws {kind.value} only once: give each its own step")


def _in_words(kinds: Sequence[Kind]) -> str:
    return " or ".join(kind.value for kind in kinds)
