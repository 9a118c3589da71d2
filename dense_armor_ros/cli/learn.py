"""`learn`: a model from recordings of normal work."""

import argparse
from pathlib import Path

from dense_armor_ros.cli import options as shared
from dense_armor_ros.cli.console import Console
from dense_armor_ros.cli.main import Parser, quiet_opencv
from dense_armor_ros.cli.outputs import check_outputs
from dense_armor_ros.errors import InputError
from dense_armor_ros.files.atomic import replacing

_SETTINGS = ("joints", "mount", "ignore", "watch")  # the others only matter while watching
_TEST_SETTINGS = ("sensitivity", "trigger_seconds")  # for the test on events marked real


def main(argv: list[str]) -> int:
    parser = Parser(prog="dense-armor-ros learn", description="Learn and calibrate a model from normal work.")
    about = f"{shared.RECORDING_HELP}; or a CSV of events marked normal, to learn, and real, to test on"
    parser.add_argument("recordings", nargs="+", type=shared.path, metavar="RECORDING", help=about)
    parser.add_argument(
        "-o", "--output", required=True, type=shared.path, metavar="MODEL", help="the .npz to write"
    )
    parser.add_argument(
        "--extend", type=shared.path, metavar="MODEL", help="add to what this model has learned"
    )
    shared.add_recording_options(parser)
    shared.add_settings_options(parser, only=_SETTINGS + _TEST_SETTINGS)
    options = parser.parse_intermixed_args(argv)
    quiet_opencv()
    shared.expand_episodes(options)
    check_outputs([options.output], options.recordings, options, model="monitor model")
    with Console() as console:
        with replacing(options.output) as fresh:  # entered first, so that a wrong path fails before the work
            _learn(options, fresh, console)
        console.say(f"wrote {options.output}")
    return 0


def _learn(options: argparse.Namespace, output: Path, console: Console) -> None:
    from dense_armor_ros.checking.assessment import Assessment
    from dense_armor_ros.checking.summary import short_form
    from dense_armor_ros.cli.marking import MarkedInputs
    from dense_armor_ros.events.marks import is_marks_file
    from dense_armor_ros.monitor.model.model import Model
    from dense_armor_ros.monitor.training.learner import Learner
    from dense_armor_ros.recordings.recording import open_recording
    from dense_armor_ros.recordings.sources import check_exists
    from dense_armor_ros.replay.replay import choice_for

    for path in options.recordings:
        check_exists(path)
    inputs = MarkedInputs(options, console)
    given = [name for name in _TEST_SETTINGS if getattr(options, name) is not None]
    if given and not any(map(is_marks_file, options.recordings)):
        raise InputError(
            f"--{given[0].replace('_', '-')} only sets the test on marked events: give it to replay"
        )
    base = options.extend and Model.load(options.extend)
    learner = Learner(shared.settings_from(options), base)
    choice = choice_for(base, shared.topic_choice(options))
    for path in inputs.to_learn:
        with open_recording(path, choice, options.fps) as recording:
            console.start_bar(path.name, recording.frames)
            learner.start_recording(str(path), recording.topics, inputs.has_marks(path))
            frames = 0
            for image, arrival in inputs.normal_images(path, recording.images(learner)):
                image.show_to(learner, arrival)
                console.advance()
                frames += 1
                for note in learner.take_notes():
                    console.say(f"note: {path}: {note}")
            console.say(f"{path}: {frames} frames; {recording.sources}")
            for note in recording.notes:
                console.say(f"note: {note}")
            if recording.problems:
                console.say(f"warning: the recording is partial: {'; '.join(recording.problems)}")
    console.end_bar()
    model = learner.finish(trials=True)
    for line in (*learner.report, *model.summary()):
        console.say(line)
    inputs.test(model, learner.settings, choice)
    assert model.trials
    for line in short_form(Assessment(model, learner.settings, model.trials)):
        console.say(line)
    model.save(output)
