"""What a pipeline has learned, as an `.npz` of plain arrays."""

import json
from pathlib import Path

from dense_armor_ros.errors import InputError
from dense_armor_ros.files.npz import load_arrays, save_arrays
from dense_armor_ros.pipelines.description import Description
from dense_armor_ros.pipelines.graph import StepGraph

KIND, VERSION = "pipeline model", 1
Size = tuple[int, ...]  # (width, height) of the pictures learned; empty if there were none


def save_model(path: str | Path, graph: StepGraph, size: Size) -> None:
    """`graph` must be frozen."""
    arrays: dict[str, object] = {"size": size}
    for name, step in graph.models.items():
        arrays[f"steps/{name}"] = _origin(graph.description, name)
        arrays |= {f"{name}.{key}": array for key, array in step.to_arrays().items()}
    save_arrays(path, KIND, VERSION, arrays)


def load_model(path: str | Path, graph: StepGraph) -> Size:
    """Fill and freeze the steps that learn. Steps that none of them depends on may have changed."""
    arrays = load_arrays(path, KIND, VERSION)
    if not graph.models:
        raise InputError(
            f"no step of this pipeline learns, so it has no use for {path}. Leave the model out."
        )
    for name, step in graph.models.items():
        origin = arrays.get(f"steps/{name}")
        if origin is None or str(origin) != _origin(graph.description, name):
            learned = "has no such step" if origin is None else f"was learned as {str(origin)[:600]}"
            raise InputError(
                f"{path} does not fit the step {name}: it {learned}. Restore the file, or learn anew."
            )
        own = {key[len(name) + 1 :]: array for key, array in arrays.items() if key.startswith(f"{name}.")}
        try:
            step.load(own)
            if not step.ready:
                raise ValueError("it has learned nothing")
        except (KeyError, IndexError, TypeError, ValueError) as error:
            raise InputError(f"{path} is damaged at the step {name} ({error}). Learn it anew.") from error
        step.frozen = True
    size = arrays.get("size")
    if size is None or size.shape not in ((0,), (2,)):
        raise InputError(f"{path} is damaged (it has no picture size). Learn it anew.")
    return tuple(size.tolist())


def _origin(description: Description, name: str) -> str:
    """The step and all that it depends on. A threshold is left out, as it changes nothing that is learned."""
    needed, steps = {name}, {}
    for each, step in reversed([*description.steps.items()]):
        if each in needed:
            needed.update(wire.name for wire in step.reads)
            settings = {key: value for key, value in sorted(step.settings.items()) if key != "threshold"}
            steps[each] = {"use": step.use, **settings, "reads": [wire.text for wire in step.reads]}
    return json.dumps(dict(sorted(steps.items())))
