"""Scores many recordings at once, on this machine's cores or on a Dask cluster."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2

from dense_armor_ros.errors import InputError
from dense_armor_ros.replay.outcome import Outcome
from dense_armor_ros.replay.replay import Job, replay

CONNECT_SECONDS = 10
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def on_this_machine(jobs: Sequence[Job], processes: int) -> Iterator[Outcome]:
    """Each job's outcome as it finishes. Each has a process of its own, so a crash takes no other with it."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])

    workers: set[int] = set()

    def alone(job: Job) -> Outcome:
        with ProcessPoolExecutor(1, context) as process:
            workers.add(worker := process.submit(_start_worker).result())
            try:
                return process.submit(replay, job).result()
            finally:
                workers.remove(worker)

    pool = ThreadPoolExecutor(processes)
    try:
        futures = {pool.submit(alone, job): job for job in jobs}
        yield from (_outcome(future, futures[future]) for future in as_completed(futures))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for worker in workers.copy():  # there are some only if we were interrupted
            with suppress(ProcessLookupError):
                os.kill(worker, signal.SIGTERM)
        pool.shutdown()


def _start_worker() -> int:
    cv2.setNumThreads(1)

    def unwind(*_: object) -> None:
        for number in _STOP_SIGNALS:
            signal.signal(number, lambda *_: None)  # a second one must not cut the cleaning up short
        sys.exit()

    for number in _STOP_SIGNALS:
        signal.signal(number, unwind)
    return os.getpid()


def on_cluster(jobs: Sequence[Job], scheduler: str) -> Iterator[Outcome]:
    """Each job's outcome as it finishes. The workers need this package, and the files at these paths."""
    try:
        import distributed
    except ImportError:
        raise InputError("--scheduler needs Dask. Install it with: pip install 'dask[distributed]'") from None
    try:
        client = distributed.Client(scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {scheduler}: {error}. Check the address.") from None
    with client:
        futures = {client.submit(replay, _anchored(job), pure=False): job for job in jobs}
        finished = distributed.as_completed(futures, loop=client.loop)
        yield from (_outcome(future, futures[future]) for future in finished)


def _anchored(job: Job) -> Job:
    """The job with absolute paths, since a worker has a working folder of its own."""
    paths: dict[str, Any] = {name: at.absolute() for name, at in vars(job).items() if isinstance(at, Path)}
    regions: dict[str, Any] = {
        name: [_anchored_region(region) for region in getattr(job.settings, name)]
        for name in ("watch", "ignore")
    }
    return replace(job, settings=replace(job.settings, **regions), **paths)


def _anchored_region(region: str) -> str:
    return str(Path(region).absolute()) if os.path.isfile(region) else region  # noqa: PTH113 (a long polygon)


def _outcome(future: Any, job: Job) -> Outcome:
    try:
        return replace(future.result(), recording=job.recording)
    except InputError as error:
        return Outcome(job.recording, str(error))
    except Exception as error:  # a worker that died, or a fault of ours: the other recordings go on
        return Outcome(job.recording, f"{job.recording}: {type(error).__name__}: {error}")
