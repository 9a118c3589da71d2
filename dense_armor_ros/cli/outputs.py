"""Where a command's outputs go, and what they must not replace. Quick to import, for `--help`."""

import argparse
import os
from collections.abc import Iterable
from pathlib import Path

from dense_armor_ros.cli.options import settings_files
from dense_armor_ros.errors import InputError
from dense_armor_ros.files.atomic import real_path
from dense_armor_ros.files.labels import may_hold_labels

OUTPUT_SUFFIXES = {"csv": ".csv", "report": ".html", "video": ".mp4", "bag": ""}


def outputs_by_recording(
    options: argparse.Namespace, names: Iterable[str] = OUTPUT_SUFFIXES
) -> dict[Path, dict[str, Path | None]]:
    """The paths by option. With several recordings, each names a folder that gets one output for each."""
    given = {name: getattr(options, name) for name in names}
    if len(options.recordings) == 1:
        return {options.recordings[0]: given}
    for name, folder in given.items():
        if folder and folder.is_file():
            raise InputError(f"with several recordings --{name} names a folder, and {folder} is a file.")
    recordings = list({real_path(path): path for path in options.recordings}.values())
    return {
        path: {name: folder and folder / (stem + OUTPUT_SUFFIXES[name]) for name, folder in given.items()}
        for path, stem in zip(recordings, output_stems(recordings), strict=True)
    }


def output_stems(recordings: list[Path]) -> list[str]:
    """A name for each recording's outputs: its own, or where two share that, its path below theirs."""
    paths = [Path(os.path.abspath(path)) for path in recordings]  # noqa: PTH100 (it also removes `..`)
    stems = [path.name if path.is_dir() else path.stem for path in paths]
    if len(set(stems)) == len(stems):
        return stems
    common = os.path.commonpath([path.parent for path in paths])
    return [str(path.relative_to(common)) for path in paths]


def check_outputs(
    outputs: Iterable[Path | None],
    inputs: Iterable[Path | None],
    options: argparse.Namespace | None = None,
    *,
    model: str = "",
) -> None:
    """Refuse an output that would replace an input, a bag's file, labelled events, or another output.

    With `options`, the parameter file and the masks of the settings count as inputs. No model is replaced
    either, unless it is of the kind `model`, which the command writes.
    """
    from dense_armor_ros.files.npz import model_kind

    read = {real_path(source) for source in (*inputs, *settings_files(options)) if source}
    holding = {folder for source in read for folder in source.parents}
    taken: set[Path] = set()
    for output in filter(None, outputs):
        target = real_path(output)
        if target in read or target in holding:
            raise InputError(f"the output {output} would replace an input. Choose another name.")
        if _is_recorded(target, read):
            raise InputError(f"the output {output} would replace part of a recording. Choose another name.")
        if may_hold_labels(target):
            raise InputError(f"{output} holds labels, which this output would erase. Choose another name.")
        if (kind := model_kind(target)) not in ("", model):
            raise InputError(
                f"{output} holds {kind[:40]!r}, which this output would erase. Choose another name."
            )
        if target in taken and not target.is_char_device():
            raise InputError(f"two outputs are named {output}. Give each its own name.")
        taken.add(target)
    for target in taken:
        if not taken.isdisjoint(target.parents):
            raise InputError(f"the output {target} lies inside another. Put them side by side.")


def _is_recorded(file: Path, read: set[Path]) -> bool:
    from dense_armor_ros.frames.folder import IMAGE_SUFFIXES
    from dense_armor_ros.recordings.bags.reader import is_bag
    from dense_armor_ros.recordings.sources import holds_recorded_data

    try:
        return file.is_file() and (
            is_bag(file)
            or holds_recorded_data(file, read)
            or (file.parent in read and file.suffix.lower() in IMAGE_SUFFIXES)
        )
    except OSError:
        return False  # writing it fails too, and says why
