"""`check`: what a model will miss, and how often it will alarm in normal work."""

import argparse
import json
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING

from dense_armor_ros.cli import options as shared
from dense_armor_ros.cli.console import Console
from dense_armor_ros.cli.main import Parser, quiet_opencv
from dense_armor_ros.cli.outputs import check_outputs
from dense_armor_ros.errors import InputError
from dense_armor_ros.files.atomic import replacing

if TYPE_CHECKING:
    from dense_armor_ros.checking.assessment import Assessment
    from dense_armor_ros.checking.recorded import RecordedTrials
    from dense_armor_ros.monitor.model.model import Model
    from dense_armor_ros.monitor.settings import Settings

_SETTINGS = ("sensitivity", "trigger_seconds", "release_seconds", "input_timeout", "ignore", "watch")


def main(argv: list[str]) -> int:
    about = "Play made-up faults into normal work, and say what a model catches and how often it alarms."
    parser = Parser(prog="dense-armor-ros check", description=about)
    about = f"normal work that was not learned (else passes held out in learning): {shared.RECORDING_HELP}"
    parser.add_argument("recordings", nargs="*", type=shared.path, metavar="RECORDING", help=about)
    parser.add_argument("--model", required=True, type=shared.path, help="the .npz that `learn` wrote")
    parser.add_argument("--json", type=shared.path, metavar="FILE", help="write the figures")
    about = "write a page: where in the picture it is blind, and what other sensitivities would give"
    parser.add_argument("--report", type=shared.path, metavar="FILE", help=about)
    shared.add_recording_options(parser)
    shared.add_settings_options(parser, only=_SETTINGS)
    options = parser.parse_intermixed_args(argv)
    quiet_opencv()
    shared.expand_episodes(options)
    check_outputs([options.json, options.report], [options.model, *options.recordings], options)

    from dense_armor_ros.checking.summary import as_data, long_form
    from dense_armor_ros.render.check_report import write_check_report

    with Console() as console, ExitStack() as stack:
        # Entered first, so that a wrong path fails before the work.
        figures, page = (
            path and stack.enter_context(replacing(path)) for path in (options.json, options.report)
        )
        found = _assess(options, console)
        for line in long_form(found):
            console.say(line)
        if figures:
            figures.write_text(json.dumps(as_data(found), indent=2, allow_nan=False) + "\n", "utf-8")
        if page:
            write_check_report(page, options.model.name, as_data(found), found.model, found.settings)
    for path in filter(None, (options.json, options.report)):
        console.say(f"wrote {path}")
    return 0


def _assess(options: argparse.Namespace, console: Console) -> "Assessment":
    from dense_armor_ros.checking.assessment import Assessment
    from dense_armor_ros.checking.recorded import RecordedTrials
    from dense_armor_ros.monitor.model.model import Model
    from dense_armor_ros.recordings.sources import check_exists

    for path in options.recordings:
        check_exists(path)
    model, settings = Model.load(options.model), replace(shared.settings_from(options), mute=())
    learned: list[str] = []
    if options.recordings:
        trials = RecordedTrials(model, settings)
        learned = _replay(trials, model, options, console)
        if any(outcome.judged_seconds for outcome in trials.outcomes):
            return Assessment(model, settings, *trials.finish(), learned)
        if trials.outcomes:
            raise InputError(
                "nothing was judged. Check that the recordings have the model's camera and joints."
            )
    return replace(_held_out(model, settings, console), learned=learned)


def _replay(
    trials: "RecordedTrials", model: "Model", options: argparse.Namespace, console: Console
) -> list[str]:
    """Gives the recordings that the model learned from."""
    from dense_armor_ros.checking.seen import LEARNED
    from dense_armor_ros.recordings.recording import open_recording
    from dense_armor_ros.replay.outcome import Outcome
    from dense_armor_ros.replay.replay import choice_for

    choice, learned = choice_for(model, shared.topic_choice(options)), []
    # Twice the same work is no more evidence.
    for path in {path.resolve(): path for path in options.recordings}.values():
        with open_recording(path, choice, options.fps) as recording:
            console.start_bar(path.name, recording.frames)
            outcome = Outcome(path)
            if reason := trials.add(outcome, recording, console.advance):
                console.say(f"warning: left out {path}: {reason}, so it would flatter")
                learned += [str(path)] * (reason == LEARNED)
                continue
            for note in (*outcome.notes, *recording.notes):
                console.say(f"note: {path}: {note}")
            for caveat in outcome.caveats:
                console.say(f"warning: {path}: {caveat}")
    console.end_bar()
    return learned


def _held_out(model: "Model", settings: "Settings", console: Console) -> "Assessment":
    from dense_armor_ros.checking.assessment import Assessment
    from dense_armor_ros.monitor.training.fit import train

    if (model.watched_by(settings) != model.watched_by(replace(settings, watch=(), ignore=()))).any():
        raise InputError("other regions than those of learning can only be checked on recordings: give some")
    if model.trials is None:
        console.say("note: the model holds no trials, so it is fitted again to hold passes out")
        model = train(model, lambda segment: "learning")
    assert model.trials
    return Assessment(model, settings, model.trials)
