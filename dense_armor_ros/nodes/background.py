"""Runs a long computation in a process of its own, so that a node's topics go on. Needs no ROS.

A thread would compete for the interpreter, could not be stopped, and would leave its memory in the node.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Executor, Future, InvalidStateError
from typing import Any

from dense_armor_ros.errors import InputError

_NICENESS = 10  # the robot's own processes come first


class BackgroundExecutor(Executor):
    """One process for each call. It ends when its future is cancelled, or when ours does."""

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future: Future[Any] = Future()  # stays pending, so that it can be cancelled until it is done
        threading.Thread(target=_supervise, args=(future, (function, args, kwargs)), daemon=True).start()
        return future


def _supervise(future: Future[Any], call: tuple[Any, ...]) -> None:
    try:
        result, error = _in_process(future, call)
    except Exception as failure:
        result, error = None, InputError(f"the background process failed ({failure!r}). Check free memory.")
    with contextlib.suppress(InvalidStateError):  # cancelled meanwhile
        if error is None:
            future.set_result(result)
        else:
            future.set_exception(error)


def _in_process(future: Future[Any], call: tuple[Any, ...]) -> tuple[Any, Exception | None]:
    with subprocess.Popen(
        [sys.executable, "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        start_new_session=True,  # Ctrl-C is for the node
    ) as process:
        assert process.stdin and process.stdout
        future.add_done_callback(lambda _: process.kill())
        pickle.dump(call, process.stdin, pickle.HIGHEST_PROTOCOL)
        process.stdin.flush()
        return pickle.load(process.stdout)


def _serve() -> None:
    answers, sys.stdout = sys.stdout.buffer, sys.stderr
    answer: tuple[Any, Exception | None]
    os.nice(_NICENESS)
    try:
        function, args, kwargs = pickle.load(sys.stdin.buffer)
    except (EOFError, pickle.UnpicklingError):
        return  # the node has ended
    threading.Thread(target=_end_with_node, daemon=True).start()
    try:
        answer = function(*args, **kwargs), None
    except InputError as error:
        answer = None, error
    except Exception as error:
        traceback.print_exc()
        answer = None, RuntimeError(repr(error))
    with contextlib.suppress(BrokenPipeError):
        pickle.dump(answer, answers, pickle.HIGHEST_PROTOCOL)
        answers.flush()
    os._exit(0)


def _end_with_node() -> None:
    os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    _serve()
