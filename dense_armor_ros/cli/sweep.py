"""Carries out `replay`, for one recording or for many."""

import argparse
import os
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from dense_armor_ros.cli import options as shared
from dense_armor_ros.cli.console import Console
from dense_armor_ros.cli.outputs import OUTPUT_SUFFIXES, check_outputs, output_stems, outputs_by_recording
from dense_armor_ros.errors import InputError
from dense_armor_ros.files.atomic import replacing
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.recordings.recording import Recording
from dense_armor_ros.replay.outcome import STATUSES, Outcome, ReplayEvent
from dense_armor_ros.replay.pages import index_path, write_sweep_index
from dense_armor_ros.replay.replay import Job, Listener, replay

_LONGEST_STEM = 50  # characters of a recording's name in its snapshots' names


def sweep(options: argparse.Namespace) -> int:
    """Score, write the outputs, and give the exit status."""
    jobs = _jobs(options)
    totals = {
        name: getattr(options, name) for name in ("events", "summary", "junit") if getattr(options, name)
    }
    outputs = [getattr(job, name) for job in jobs for name in OUTPUT_SUFFIXES]
    if options.report and len(options.recordings) > 1:
        totals["index"] = index_path(options.report, jobs)
    snapshots = _snapshot_folder(options.events)
    check_outputs([*outputs, *totals.values(), snapshots], [*options.recordings, jobs[0].model], options)
    with Console() as console, ExitStack() as stack:
        # Entered first, so that a wrong path fails before the work.
        fresh = {name: stack.enter_context(replacing(path)) for name, path in totals.items()}
        if snapshots:
            fresh["snapshots"] = stack.enter_context(replacing(snapshots, folder=True))
            jobs = _with_snapshots(jobs, fresh["snapshots"])
        if len(jobs) == 1 and not options.scheduler:
            outcomes = [_score_one(jobs[0], console)]
        else:
            outcomes = _score_many(jobs, options, console)
        if fresh:
            _write_totals(outcomes, fresh, options)
        if "index" in fresh:
            write_sweep_index(fresh["index"], options.report, jobs, outcomes)
    return _exit_status(outcomes, options.fail_on_alarm)


def _snapshot_folder(events: Path | None) -> Path | None:
    """Beside the events file, unless that is a pipe or a terminal."""
    if events is None or os.path.abspath(events).startswith("/dev/") or events.is_fifo():  # noqa: PTH100
        return None
    return events.parent / f"{events.stem}-snapshots"


def _with_snapshots(jobs: list[Job], folder: Path) -> list[Job]:
    folder.mkdir()
    stems = output_stems([job.recording for job in jobs])
    # The number keeps `a/b` apart from `a_b`.
    return [
        replace(job, snapshots=folder / f"{number}_{stem.replace(os.sep, '_')[-_LONGEST_STEM:]}")
        for number, (job, stem) in enumerate(zip(jobs, stems, strict=True), 1)
    ]


def _jobs(options: argparse.Namespace) -> list[Job]:
    in_file = shared.node_settings_from(options).model
    model = options.model or (shared.path(in_file) if in_file else None)
    settings, choice = shared.settings_from(options), shared.topic_choice(options)
    job = Job(options.recordings[0], model, settings, choice, options.fps, bag_topics=options.bag_topics)
    outputs: dict[Path, dict[str, Any]] = outputs_by_recording(options)
    return [replace(job, recording=path, **paths) for path, paths in outputs.items()]


class _Printer(Listener):
    def __init__(self, job: Job, console: Console) -> None:
        self._job, self._console = job, console

    def begin(self, recording: Recording) -> None:
        self._console.say(f"{self._job.recording}: {recording.sources}")
        self._console.start_bar(self._job.recording.name, recording.frames)

    def frame(self) -> None:
        self._console.advance()

    def note(self, text: str) -> None:
        self._console.say(f"note: {text}")

    def event(self, finding: ReplayEvent) -> None:
        self._console.say(str(finding))


def _score_one(job: Job, console: Console) -> Outcome:
    outcome = replay(job, _Printer(job, console))
    console.end_bar()
    for caveat in outcome.caveats:
        console.say(f"warning: {caveat}")
    console.say(str(outcome))
    return outcome


def _score_many(jobs: list[Job], options: argparse.Namespace, console: Console) -> list[Outcome]:
    from dense_armor_ros.replay import fleet

    if jobs[0].model and not Model.needs_refit(jobs[0].model):
        Model.load(jobs[0].model)  # a damaged model is one error, not one for each recording
    if options.scheduler:
        running = fleet.on_cluster(jobs, options.scheduler)
    else:
        running = fleet.on_this_machine(jobs, options.jobs)
    console.start_bar("replay", len(jobs), "recordings")
    outcomes = []
    for outcome in running:
        outcomes.append(outcome)
        console.advance()
    console.end_bar()
    outcomes.sort(key=lambda outcome: outcome.recording)
    outcomes.sort(key=lambda outcome: outcome.severity, reverse=True)
    for outcome in outcomes:
        console.say(f"{outcome.status:8} {outcome.error or f'{outcome.recording}: {outcome}'}")
        for line in (*outcome.findings, *outcome.caveats):
            console.say(f"{'':8}   {line}")
    counts = Counter(outcome.status for outcome in outcomes)
    console.say(
        f"{len(outcomes)} recordings: " + ", ".join(f"{counts[s]} {s}" for s in STATUSES if counts[s])
    )
    return outcomes


def _write_totals(outcomes: list[Outcome], fresh: dict[str, Path], options: argparse.Namespace) -> None:
    from dense_armor_ros.replay import summary

    if "summary" in fresh:
        summary.write_summary(fresh["summary"], outcomes)
    if "junit" in fresh:
        summary.write_junit(fresh["junit"], outcomes)
    if "events" in fresh:
        summary.write_events(fresh["events"], outcomes, fresh.get("snapshots", Path()).name)


def _exit_status(outcomes: list[Outcome], fail_on_alarm: bool) -> int:
    failed = [outcome for outcome in outcomes if outcome.error]
    if failed:
        raise InputError(f"{len(failed)} of {len(outcomes)} recordings were not scored. {failed[0].error}")
    if not fail_on_alarm:
        return 0
    if any(outcome.findings for outcome in outcomes):
        return 1
    for outcome in outcomes:
        if outcome.status != "ok":
            raise InputError(f"{outcome.recording}: {outcome.caveats[-1]}")
    return 0
