"""`inspect learn` and `inspect score`: the inspector on folders of pictures."""

import argparse
import csv
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from dense_armor_ros.cli.console import Console
from dense_armor_ros.cli.main import Parser, quiet_opencv
from dense_armor_ros.cli.options import check_outputs, path
from dense_armor_ros.errors import InputError
from dense_armor_ros.files.atomic import replacing
from dense_armor_ros.inspection.settings import InspectorSettings
from dense_armor_ros.parameters.definition import describe, from_values

if TYPE_CHECKING:
    from dense_armor_ros.inspection.inspector import Finding, Inspector
    from dense_armor_ros.recordings.part_pictures import PartPicture


def main(argv: list[str]) -> int:
    options = _parser().parse_args(argv)
    quiet_opencv()
    given = {name: getattr(options, name, None) for name in describe(InspectorSettings)}
    settings = from_values(InspectorSettings, {name: value for name, value in given.items() if value})

    from dense_armor_ros.inspection.inspector import Inspector
    from dense_armor_ros.recordings.part_pictures import POSES_NAME, part_pictures

    inspector = Inspector.load(options.model, settings) if options.model else Inspector(settings)
    pictures = part_pictures(options.pictures, options.poses, inspector.joint_names)
    inputs = [options.poses, *(picture.path for picture in pictures)]
    inputs += {picture.path.with_name(POSES_NAME) for picture in pictures}
    with Console() as console:
        if options.command == "learn":
            check_outputs([options.output], inputs)
            return _learn(inspector, pictures, options.output, console)
        check_outputs([options.csv, options.overlays], [options.model, *inputs])
        return _score(inspector, pictures, options, console)


def _parser() -> Parser:
    parser = Parser(prog="dense-armor-ros inspect", description="Check parts against pictures of good ones.")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    learn = commands.add_parser("learn", help="learn from pictures of good parts")
    learn.add_argument("-o", "--output", required=True, type=path, metavar="MODEL", help="the file to write")
    learn.add_argument("--extend", dest="model", type=path, metavar="MODEL", help="a model to add to")
    score = commands.add_parser("score", help="say pass, fail or unknown for each picture")
    score.add_argument("--model", required=True, type=path, help="from `inspect learn` or the inspector node")
    score.add_argument("--csv", type=path, metavar="FILE", help="write image,result,score,reason")
    score.add_argument("--overlays", type=path, metavar="FOLDER", help="write each picture, defects outlined")
    score.add_argument("--fail-on-alarm", action="store_true", help="exit with 1 unless every part passes")
    for command, unused in ((learn, "sensitivity"), (score, "joints")):
        command.add_argument("pictures", nargs="+", type=path, metavar="FOLDER", help="or single pictures")
        command.add_argument(
            "--poses",
            type=path,
            metavar="CSV",
            help="a column `image` and one for each joint (default: poses.csv beside the pictures)",
        )
        for name, parameter in describe(InspectorSettings).items():
            if name != unused:
                listed = parameter.kind is tuple
                command.add_argument(
                    f"--{name.replace('_', '-')}",
                    action="append" if listed else "store",
                    metavar="NAME" if listed else "VALUE",
                    help=f"{parameter.about} "
                    + ("Repeat it." if listed else f"Default {parameter.default}."),
                )
    return parser


def _learn(inspector: "Inspector", pictures: list["PartPicture"], output: Path, console: Console) -> int:
    from dense_armor_ros.frames.folder import read_image

    posed = any(picture.joints is not None for picture in pictures)
    console.start_bar("learning", len(pictures), "pictures")
    for file, joints in pictures:
        if posed and not joints:
            raise InputError(f"{file} has no pose. Give it a line in the CSV of poses.")
        image = read_image(file)
        try:
            inspector.teach(image, joints or {})
        except InputError as error:
            raise InputError(f"{file}: {error}") from error
        console.advance()
    inspector.save(output)
    for line in (*inspector.summary(), f"wrote {output}"):
        console.say(line)
    return 0


def _score(
    inspector: "Inspector", pictures: list["PartPicture"], options: argparse.Namespace, console: Console
) -> int:
    from dense_armor_ros.files.sheet import as_text

    counts = Counter(dict.fromkeys(("pass", "fail", "unknown"), 0))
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
            finding = _check(
                inspector, picture, overlays and overlays / f"{number:04}_{picture.path.stem}.jpg"
            )
            counts[finding.result] += 1
            console.say(f"{picture.path}  {finding}")
            if table:
                score = "" if finding.result == "unknown" else f"{finding.score:.4f}"
                table.writerow([as_text(str(picture.path)), finding.result, score, as_text(finding.reason)])
    console.say(", ".join(f"{count} {result}" for result, count in counts.items()))
    return int(options.fail_on_alarm and counts["pass"] < len(pictures))


def _check(inspector: "Inspector", picture: "PartPicture", overlay: Path | None) -> "Finding":
    import cv2

    from dense_armor_ros.frames.folder import read_image
    from dense_armor_ros.inspection.inspector import Finding
    from dense_armor_ros.render.finding_overlay import draw_finding

    try:
        image = read_image(picture.path)
    except InputError as error:
        return Finding("unknown", str(error))
    finding = inspector.check(image, picture.joints or {})
    if overlay:
        overlay.write_bytes(cv2.imencode(".jpg", draw_finding(image, finding)[..., ::-1])[1].tobytes())
    return finding
