"""Runs one node as a process: start, spin, and a clean exit. Importing this needs no ROS."""

import contextlib
import ctypes
import importlib.util
import itertools
import re
import signal
from collections.abc import Callable, Iterator
from typing import Any

from dense_armor_ros.errors import InputError
from dense_armor_ros.parameters.file import check_given_once

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # glibc's malloc.h


def run(make_node: Callable[[], Any], argv: list[str]) -> int:
    """Spin the node until Ctrl-C, SIGTERM, or its own `rclpy.try_shutdown()`; then destroy it.

    `argv` holds the `--ros-args`. Import the node inside `make_node`, so that a signal during
    the imports also ends the process cleanly.
    """
    with _signals() as received:
        if importlib.util.find_spec("rclpy") is None:
            raise InputError("this command needs ROS 2: source its setup.bash, or use `make setup`'s .venv")
        _spare_the_machine()
        import rclpy
        from rclpy.signals import SignalHandlerOptions

        from dense_armor_ros.nodes.spinner import Spinner

        # rclpy's own handlers shut the context down under a running callback, which then raises.
        with _as_input_error():
            rclpy.init(args=["dense_armor_ros", *argv], signal_handler_options=SignalHandlerOptions.NO)
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(rclpy.try_shutdown)
            with _as_input_error():
                node = make_node()
            cleanup.callback(node.destroy_node)
            for option, file in itertools.pairwise(argv):
                if option == "--params-file":
                    check_given_once(file, node.get_parameters_by_prefix(""), node.get_name())
            spinner = Spinner(node)
            while not received and rclpy.ok():
                spinner.spin_once()
    return 0


@contextlib.contextmanager
def _signals() -> Iterator[list[int]]:
    received: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _frame: received.append(number))
    try:
        yield received
    finally:
        # Under `ros2 launch`, Ctrl-C comes twice: from the terminal, then from launch.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)


@contextlib.contextmanager
def _as_input_error() -> Iterator[None]:
    """Turn ROS's refusal of an argument, a parameter file or a name into one line."""
    from rclpy.exceptions import NameValidationException
    from rclpy.impl.implementation_singleton import rclpy_implementation as rcl

    try:
        yield
    except (rcl.RCLError, rcl.UnknownROSArgsError, NameValidationException) as error:
        reason = re.sub(r", at \S+:\d+", "", " ".join(str(error).split()))
        raise InputError(f"ROS refuses the arguments; check those after --ros-args: {reason}") from None


def _spare_the_machine() -> None:
    """Keep to one core, and reuse image buffers instead of mapping fresh pages for each message."""
    import cv2

    cv2.setNumThreads(0)
    with contextlib.suppress(AttributeError, OSError, TypeError):  # only glibc has mallopt
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 64 << 20)
