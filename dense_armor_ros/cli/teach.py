"""`teach`: train a model to name events, from those that the user has labelled."""

import argparse
import dataclasses
from collections import Counter
from typing import TYPE_CHECKING

from dense_armor_ros.cli import options as shared
from dense_armor_ros.cli.console import Console
from dense_armor_ros.cli.main import Parser, quiet_opencv
from dense_armor_ros.cli.outputs import check_outputs
from dense_armor_ros.errors import InputError

if TYPE_CHECKING:
    from dense_armor_ros.events.labelled import LabelledEvent
    from dense_armor_ros.monitor.model.model import Model

_ENOUGH_EVENTS = 5


def main(argv: list[str]) -> int:
    parser = Parser(
        prog="dense-armor-ros teach",
        description="Train a model to name events. Label them in the report, in the node's events.csv, or "
        "in the file that `replay --events` writes.",
    )
    parser.add_argument(
        "events", nargs="+", type=shared.path, metavar="CSV", help="label,recording,start,end"
    )
    parser.add_argument("--model", required=True, type=shared.path, help="the model that raised the events")
    parser.add_argument("-o", "--output", type=shared.path, metavar="MODEL", help="save here, not in --model")
    shared.add_recording_options(parser)
    shared.add_settings_options(parser)
    options = parser.parse_intermixed_args(argv)
    quiet_opencv()
    with Console() as console:
        _teach(options, console)
    return 0


def _teach(options: argparse.Namespace, console: Console) -> None:
    import numpy as np

    from dense_armor_ros.events.labelled import read_labelled
    from dense_armor_ros.monitor.labels import EventLabeller, cross_validate
    from dense_armor_ros.monitor.model.model import Model

    model, listed = Model.load(options.model), read_labelled(options.events)
    check_outputs(
        [options.output],
        [*options.events, *(event.recording for event in listed)],
        options,
        model="monitor model",
    )
    if not (listed := [event for event in listed if event.names_class]):
        raise InputError(
            f"{options.events[0]} names no class, only normal and real events. Give it to `learn --extend`."
        )
    events = _replayed(listed, model, options, console)
    vectors, labels = [np.array(event.vectors) for event in events], [event.label for event in events]
    if model.labeller and not options.output and (lost := sorted({*model.labeller.classes} - {*labels})):
        raise InputError(
            f"{options.model} would forget {', '.join(lost)}. List their CSV too, or give --output."
        )
    for line in _report(labels, cross_validate(vectors, labels)):
        console.say(line)
    output = options.output or options.model
    dataclasses.replace(model, labeller=EventLabeller.train(vectors, labels)).save(output)
    console.say(f"wrote {output}")


def _replayed(
    events: list["LabelledEvent"], model: "Model", options: argparse.Namespace, console: Console
) -> list["LabelledEvent"]:
    """The events that the model raises again, each with its vectors."""
    from dense_armor_ros.events.labelled import collect
    from dense_armor_ros.monitor.monitor import Monitor
    from dense_armor_ros.recordings.recording import open_recording
    from dense_armor_ros.recordings.sources import is_present
    from dense_armor_ros.replay.replay import choice_for

    settings = dataclasses.replace(shared.settings_from(options), mute=())
    choice = choice_for(model, shared.topic_choice(options))
    # The node's quota deletes old bags, and leaves their lines in the log.
    present = [path for path in dict.fromkeys(event.recording for event in events) if is_present(path)]
    if not present:
        raise InputError(f"{events[0].where}: {events[0].recording} does not exist. Keep the CSV beside it.")
    console.start_bar("replaying", len(present), "recordings")
    for path in present:
        with open_recording(path, choice, options.fps) as recording:
            verdicts = (step.verdict for step in recording.judge(Monitor(model, settings)))
            collect(verdicts, [event for event in events if event.recording == path])
            for problem in recording.problems:
                console.say(f"warning: {path} is partial: {problem}")
        console.advance()
    quiet = "the model raises no alarm there, or only for the camera or a missing input"
    if not any(event.vectors for event in events):
        raise InputError(f"no event can be taught: {quiet}. Give the model and settings that raised them.")
    for event in events:
        if not event.vectors:
            reason = quiet if event.recording in present else f"{event.recording} does not exist"
            console.say(f"warning: left out {event.where}: {reason}")
    return [event for event in events if event.vectors]


def _report(labels: list[str], found: list[str]) -> list[str]:
    outcomes = Counter(zip(labels, found, strict=True))
    counts, width = Counter(labels), max(map(len, [*labels, "label"]))
    lines = [f"{'label':{width}}  events  right  unsure  wrong"]
    for label, count in sorted(counts.items()):
        right, unsure = outcomes[label, label], outcomes[label, ""]
        others = ", ".join(other for other in sorted(counts) if other != label and outcomes[label, other])
        cells = f"{label:{width}}  {count:6}  {right:5}  {unsure:6}  {count - right - unsure:5}"
        lines.append(cells + (f"  (taken for {others})" if others else ""))
    right = sum(outcomes[label, label] for label in counts)
    lines.append(f"cross-validated accuracy: {right / len(labels):.0%} ({right} of {len(labels)} events)")
    if few := [label for label, count in sorted(counts.items()) if count < _ENOUGH_EVENTS]:
        lines.append(f"too few to rely on: {', '.join(few)}. Label {_ENOUGH_EVENTS} or more events of each.")
    return lines
