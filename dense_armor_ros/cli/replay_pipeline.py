"""Carries out `replay --pipeline`."""

import argparse
import math
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from dense_armor_ros.cli import options as shared
from dense_armor_ros.cli.console import Console
from dense_armor_ros.cli.outputs import check_outputs, outputs_by_recording
from dense_armor_ros.errors import InputError
from dense_armor_ros.files.atomic import replacing
from dense_armor_ros.messages.points import POINT_TYPES
from dense_armor_ros.pipelines.description import Description, read_description
from dense_armor_ros.pipelines.examples import find_pipeline
from dense_armor_ros.pipelines.runner import PipelineRunner
from dense_armor_ros.replay.pipeline import PipelinePlayback, Writer, open_outputs

_OUTPUTS = ("csv", "video", "bag")
_OPTIONS = {
    "recordings",
    "pipeline",
    "model",
    "save",
    "learn_seconds",
    "input_timeout",
    "fail_on_alarm",
    "jobs",
}
_OPTIONS |= {*_OUTPUTS, *(f"{stream}_topic" for stream in POINT_TYPES)}


def replay_pipeline(options: argparse.Namespace, parser: argparse.ArgumentParser) -> int:
    """Run the recordings, write the outputs, and give the exit status."""
    _check_options(options, parser)
    file, settings = find_pipeline(options.pipeline), shared.settings_from(options)
    description = read_description(file)
    if options.learn_seconds is not None or options.save:
        seconds = math.inf if options.learn_seconds is None else float(options.learn_seconds)
        description = replace(description, learn_seconds=seconds)
    jobs = outputs_by_recording(options, _OUTPUTS)
    written = [path for paths in jobs.values() for path in paths.values()]
    check_outputs(
        [*written, options.save],
        [*options.recordings, options.model, file],
        model="pipeline model" if options.save else "",
    )
    runner, alarmed = None, False
    with Console() as console, ExitStack() as stack:
        # Entered first, so that a wrong path fails before the work.
        saved = stack.enter_context(replacing(options.save)) if options.save else None
        for recording, paths in jobs.items():
            if runner and saved:
                runner.start_recording()
            else:
                runner = _runner(description, options, settings.input_timeout)
            with ExitStack() as outputs:
                writers = open_outputs(description, paths["csv"], paths["video"], paths["bag"], outputs)
                alarmed |= _play(recording, runner, writers, options, console)
                if saved and recording == [*jobs][-1]:
                    runner.save(saved)
    if saved:
        console.say(f"saved what the pipeline learned as {options.save}")
    return int(alarmed and options.fail_on_alarm)


def _check_options(options: argparse.Namespace, parser: argparse.ArgumentParser) -> None:
    inputs = argparse.ArgumentParser()
    shared.add_recording_options(inputs)
    for name, value in vars(options).items():
        if name not in {*_OPTIONS, *vars(inputs.parse_args([]))} and value != parser.get_default(name):
            raise InputError(
                f"--{name.replace('_', '-')} is for the monitor, and does not go with --pipeline."
            )
    if options.model and (options.save or options.learn_seconds is not None):
        raise InputError("with --model the pipeline is frozen: leave out --save and --learn-seconds.")


def _runner(description: Description, options: argparse.Namespace, timeout: float) -> PipelineRunner:
    runner = PipelineRunner(
        description.with_picture() if options.video else description, options.model, timeout
    )
    if options.save:
        runner.check_learns()
    if not (options.video or options.bag):
        runner.wanted -= description.steps_using("Overlay")
    return runner


def _play(
    path: Path, runner: PipelineRunner, writers: list[Writer], options: argparse.Namespace, console: Console
) -> bool:
    """True unless all of the recording that followed the learning was judged, and found normal."""
    point_topics = {stream: getattr(options, f"{stream}_topic") for stream in POINT_TYPES}
    playback = PipelinePlayback(path, shared.topic_choice(options), point_topics, options.fps)
    states: Counter[str] = Counter()
    start = None
    for (state, reason), run in groupby(
        playback.results(runner), lambda each: (each[0].state, each[0].reason)
    ):
        first = None
        for result, header in run:
            if start is None:
                start = result.arrival
                console.start_bar(path.name, playback.frames, "inputs")
            first = result.arrival if first is None else first
            states[state] += bool(result.stream) or state not in states
            console.advance()
            for write in writers:
                write(result, header)
        if reason and first is not None and start is not None:
            console.say(f"{first - start:8.2f} to {result.arrival - start:.2f} s  {state}: {reason}")
    console.end_bar()
    for note in (*playback.notes, *(f"the recording is partial: {problem}" for problem in playback.problems)):
        console.say(f"note: {note}")
    console.say(f"{path}: " + ", ".join(f"{count} {state}" for state, count in states.items()))
    judged = states["running"] or states["alarm"]
    if not (judged or options.save):
        if not states["learning"]:
            raise InputError(f"{path}: the pipeline gave no reading for any of it. Check the lines above.")
        console.say("note: it ended while the pipeline was learning. Lower --learn-seconds, or give --model.")
    return bool(states["alarm"] or states["blind"] or playback.problems or not (judged or options.save))
