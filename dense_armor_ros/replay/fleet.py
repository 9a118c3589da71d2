"""Scores many recordings at once, on this machine's cores or on a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import cv2

from dense_armor_ros.errors import InputError
from dense_armor_ros.monitor.inputs.regions import anchored
from dense_armor_ros.replay.outcome import Outcome
from dense_armor_ros.replay.replay import Job, replay

CONNECT_SECONDS = 10
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def on_this_machine(jobs: Sequence[Job], processes: int) -> Iterator[Outcome]:
    """Each job's outcome as it finishes. A worker that crashes takes only its present job with it."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload([__name__])
    workers: dict[int, tuple[ProcessPoolExecutor, int]] = {}  # each thread's pool of one, and its process id

    def in_own_worker(job: Job) -> Outcome:
        thread = threading.get_ident()
        if thread not in workers:
            process = ProcessPoolExecutor(1, context)
            workers[thread] = process, process.submit(_start_worker).result()
        try:
            return workers[thread][0].submit(_work, job).result()
        except BrokenProcessPool:
            workers.pop(thread)[0].shutdown()
            raise

    pool = ThreadPoolExecutor(processes)
    try:
        futures = {pool.submit(in_own_worker, job): job for job in jobs}
        yield from (_outcome(future, futures[future]) for future in as_completed(futures))
    except BaseException:
        pool.shutdown(wait=False, cancel_futures=True)
        for _, worker in list(workers.values()):
            with suppress(ProcessLookupError):
                os.kill(worker, signal.SIGTERM)
        raise
    finally:
        pool.shutdown()
        for process, _ in workers.values():
            process.shutdown()


def _start_worker() -> int:
    cv2.setNumThreads(1)

    def unwind(*_: object) -> None:
        for number in _STOP_SIGNALS:
            signal.signal(number, lambda *_: None)  # a second one must not cut the cleaning up short
        sys.exit()

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)

    for number in _STOP_SIGNALS:
        signal.signal(number, unwind)
    threading.Thread(target=end_with_parent, daemon=True).start()
    return os.getpid()


def _work(job: Job) -> Outcome:
    try:
        return replay(job)
    except SystemExit:
        os._exit(1)  # the pool would catch it, and wait for the next job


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
        name: [anchored(region) for region in getattr(job.settings, name)] for name in ("watch", "ignore")
    }
    return replace(job, settings=replace(job.settings, **regions), **paths)


def _outcome(future: Any, job: Job) -> Outcome:
    try:
        return replace(future.result(), recording=job.recording)
    except InputError as error:
        return Outcome(job.recording, str(error))
    except Exception as error:  # a worker that died, or a fault of ours: the other recordings go on
        return Outcome(job.recording, f"{job.recording}: {type(error).__name__}: {error}")
