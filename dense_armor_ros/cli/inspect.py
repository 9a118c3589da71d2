"""`inspect learn` and `inspect score`: the inspector on folders of pictures."""

import argparse
import csv
import os
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from dense_armor_ros.cli.console import Console
from dense_armor_ros.cli.main import Parser, quiet_opencv
from dense_armor_ros.cli.options import path
from dense_armor_ros.cli.outputs import check_outputs
from dense_armor_ros.errors import InputError
from dense_armor_ros.files.atomic import replacing
from dense_armor_ros.inspection.settings import InspectorSettings
from dense_armor_ros.parameters.definition import describe, from_values

if TYPE_CHECKING:
    import numpy as np

    from dense_armor_ros.inspection.inspector import Finding, Inspector
    from dense_armor_ros.recordings.part_pictures import PartFiles, PartPicture


def main(argv: list[str]) -> int:
    options = _parser().parse_args(argv)
    quiet_opencv()
    given = {name: getattr(options, name, None) for name in describe(InspectorSettings)}
    settings = from_values(InspectorSettings, {name: value for name, value in given.items() if value})

    from dense_armor_ros.inspection.inspector import Inspector

    inspector = Inspector.load(options.model, settings) if options.model else Inspector(settings)
    with Console() as console:
        return (_learn if options.command == "learn" else _score)(inspector, options, console)


def _parser() -> Parser:
    parser = Parser(prog="dense-armor-ros inspect", description="Check parts against pictures of good ones.")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    learn = commands.add_parser("learn", help="learn from pictures of good parts")
    learn.add_argument("-o", "--output", required=True, type=path, metavar="MODEL", help="the file to write")
    learn.add_argument("--extend", dest="model", type=path, metavar="MODEL", help="a model to add to")
    learn.add_argument(
        "--bad",
        action="append",
        default=[],
        type=path,
        metavar="FOLDER",
        help="bad parts, which set the threshold together with the good ones. Repeat it.",
    )
    score = commands.add_parser("score", help="say pass, fail or unknown for each picture")
    score.add_argument("--model", required=True, type=path, help="from `inspect learn` or the inspector node")
    score.add_argument("--csv", type=path, metavar="FILE", help="write image,result,score,reason")
    score.add_argument("--overlays", type=path, metavar="FOLDER", help="write each picture, defects outlined")
    score.add_argument("--fail-on-alarm", action="store_true", help="exit with 1 unless every part passes")
    for command, unused in ((learn, ("sensitivity",)), (score, ("joints", "watch", "ignore"))):
        count = "*" if command is learn else "+"
        command.add_argument("pictures", nargs=count, type=path, metavar="FOLDER", help="or single pictures")
        command.add_argument(
            "--poses",
            type=path,
            metavar="CSV",
            help="a column `image` and one for each joint (default: poses.csv beside the pictures)",
        )
        for name, parameter in describe(InspectorSettings).items():
            if name not in unused:
                listed = parameter.kind is tuple
                command.add_argument(
                    f"--{name.replace('_', '-')}",
                    action="append" if listed else "store",
                    metavar="NAME" if listed else "VALUE",
                    help=f"{parameter.about} "
                    + ("Repeat it." if listed else f"Default {parameter.default}."),
                )
    return parser


def _learn(inspector: "Inspector", options: argparse.Namespace, console: Console) -> int:
    from dense_armor_ros.inspection.region import Region
    from dense_armor_ros.recordings.part_pictures import part_files

    if not options.pictures and not (options.model and options.bad):
        raise InputError("no pictures are given. Name a folder of good parts.")
    settings, joints = inspector.settings, inspector.model.joint_names
    good, bad = (part_files(sources, options.poses, joints) for sources in (options.pictures, options.bad))
    check_outputs([options.output], [*_inputs(good), *_inputs(bad)], model="inspector model")
    if both := {each.path.resolve() for each in good.pictures} & {
        each.path.resolve() for each in bad.pictures
    }:
        raise InputError(f"{min(both)} is given as good and as bad. Keep the two kinds in separate folders.")
    _say_skipped(good, console)
    _say_skipped(bad, console)
    given = settings.watch + settings.ignore
    masks = {
        os.path.realpath(text) for text in sum((each.watch + each.ignore for each in good.pictures), given)
    }
    # A pose takes the region of its first picture, and one line of the CSV may give it for all.
    pictures = sorted(good.pictures, key=lambda each: not (each.watch or each.ignore))
    posed, region_of = any(each.joints is not None for each in pictures), cache(Region.of)
    by_option = not any(each.watch or each.ignore for each in pictures)
    console.start_bar("reading", len(pictures) + len(bad.pictures), "pictures")
    for picture in pictures:
        if os.path.realpath(picture.path) in masks:
            continue
        if posed and not picture.joints:
            raise InputError(f"{picture.path} has no pose. Give it a line in the CSV of poses.")
        regions = (settings.watch, settings.ignore) if by_option else (picture.watch, picture.ignore)
        _teach(
            partial(inspector.teach, region=region_of(*regions) if any(regions) else None), picture, console
        )
    for picture in bad.pictures:
        _teach(inspector.teach_bad, picture, console)
    console.start_bar("learning", len(inspector.model.poses), "poses")
    for index in range(len(inspector.model.poses)):
        inspector.fit(index)
        console.advance()
    inspector.save(options.output)
    for line in (*inspector.summary(), f"wrote {options.output}"):
        console.say(line)
    return 0


def _teach(teach: Callable[..., int], picture: "PartPicture", console: Console) -> None:
    from dense_armor_ros.frames.folder import read_image

    image = read_image(picture.path)
    try:
        teach(image, picture.joints or {}, str(picture.path))
    except InputError as error:
        raise InputError(f"{picture.path}: {error}") from error
    console.advance()


def _inputs(files: "PartFiles") -> list[Path]:
    return [*files.sheets, *(picture.path for picture in files.pictures)]


def _say_skipped(files: "PartFiles", console: Console) -> None:
    for entry, reason in files.skipped.items():
        console.say(f"{entry}  skipped: {reason}")


def _score(inspector: "Inspector", options: argparse.Namespace, console: Console) -> int:
    from dense_armor_ros.files.sheet import as_text
    from dense_armor_ros.frames.folder import read_image
    from dense_armor_ros.inspection.inspector import Finding
    from dense_armor_ros.recordings.part_pictures import part_files

    joints, written = inspector.model.joint_names, [options.overlays] if options.overlays else []
    files = part_files(options.pictures, options.poses, joints, subfolders=True, outputs=written)
    pictures = files.pictures
    check_outputs([options.csv, options.overlays], [options.model, *_inputs(files)])
    _say_skipped(files, console)
    counts = Counter(dict.fromkeys(("pass", "fail", "unknown"), 0))
    unread: list[Path] = []
    with ExitStack() as outputs:
        table = overlays = None
        if options.csv:
            fresh = outputs.enter_context(replacing(options.csv))
            file = fresh.open("w", newline="", encoding="utf-8", errors="replace")
            table = csv.writer(outputs.enter_context(file))
            table.writerow(["image", "result", "score", "reason"])
        if options.overlays:
            overlays = outputs.enter_context(replacing(options.overlays, folder=True))
            overlays.mkdir()
        for number, picture in enumerate(pictures, 1):
            try:
                image = read_image(picture.path)
            except InputError as error:
                finding = Finding("unknown", str(error))
                unread.append(picture.path)
            else:
                finding = inspector.check(image, picture.joints or {})
                if overlays:
                    _write_overlay(overlays / f"{number:04}_{picture.path.stem}.jpg", image, finding)
            counts[finding.result] += 1
            console.say(f"{picture.path}  {finding}")
            if table:
                score = "" if finding.result == "unknown" else f"{finding.score:.4f}"
                table.writerow([as_text(str(picture.path)), finding.result, score, as_text(finding.reason)])
    totals = [f"{count} {result}" for result, count in counts.items()]
    console.say(", ".join(totals + [f"{len(files.skipped)} skipped"] * bool(files.skipped)))
    if unread and not options.fail_on_alarm:
        raise InputError(
            f"{len(unread)} of {len(pictures)} files could not be read, first {unread[0]}. "
            "Convert them to PNG or JPEG, or move them away."
        )
    return int(options.fail_on_alarm and counts["pass"] < len(pictures))


def _write_overlay(file: Path, image: "np.ndarray", finding: "Finding") -> None:
    import cv2

    from dense_armor_ros.render.finding_overlay import draw_finding

    file.write_bytes(cv2.imencode(".jpg", draw_finding(image, finding)[..., ::-1])[1].tobytes())
