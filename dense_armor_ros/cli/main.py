"""The entry of every command. It imports only the command that is asked for."""

import argparse
import importlib
import os
import sys
from pathlib import Path
from typing import NoReturn

from dense_armor_ros.cli.console import printable
from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.limits import limit_opencv

# Each is a module of this package with `main(argv) -> exit status`.
COMMANDS = {
    "demo": "run the real nodes on a simulated Franka cell",
    "cell": "the node that publishes the simulated Franka cell",
    "learn": "learn a model from recordings of normal work",
    "check": "say what a model will miss, and how often it will alarm in normal work",
    "replay": "score recordings and print their events",
    "teach": "train a model to name events that you have labelled",
    "inspect": "learn good parts from image folders, and check others",
    "monitor": "the node that watches the robot",
    "guard": "the node that slows and stops the robot",
    "inspector": "the node that checks parts for defects",
    "pipeline": "the node that runs a chain of the library's components from a YAML file",
    "player": "the node that publishes a recording or a camera",
}
_ROS_MODULES = ("rclpy", "rcl_interfaces", "std_srvs")


class Parser(argparse.ArgumentParser):
    """Reports a wrong command line like any other bad input, in one line."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See `{self.prog} --help`.")


def use_one_thread() -> None:
    """Keep BLAS and OpenCV from spinning on the controller's cores. Works only before they load."""
    for pool in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ.setdefault(pool, "1")


def quiet_opencv() -> None:
    """Call this once the options are parsed: Debian's and Ubuntu's OpenCV ignore the environment."""
    import cv2

    cv2.setNumThreads(1)


def main(argv: list[str] | None = None) -> int:
    """Run the command named by the first argument, or by the executable's own name."""
    if argv is None:
        called = Path(sys.argv[0]).name
        argv = [called, *sys.argv[1:]] if called in COMMANDS else sys.argv[1:]
    use_one_thread()
    limit_opencv()
    # We say what is wrong with a file; OpenCV and FFmpeg would add lines of their own.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    try:
        command = argv[0] if argv and argv[0] in COMMANDS else _parser().parse_args(argv[:1]).command
        return importlib.import_module(f"dense_armor_ros.cli.{command}").main(argv[1:])
    except InputError as error:
        message = str(error)
    except ModuleNotFoundError as error:
        module = (error.name or "").partition(".")[0]
        if module == "dense_armor_ros":
            raise
        needs_ros = module in _ROS_MODULES or module.endswith("_msgs")
        remedy = "Source your ROS 2 installation" if needs_ros else "Install it"
        message = f"this command needs the Python module {error.name}. {remedy} and try again."
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or the last flush fails too
        return 141
    print("error:", printable(message), file=sys.stderr)
    return 2


def _parser() -> Parser:
    parser = Parser(
        prog="dense-armor-ros",
        description="Watch a robot through its camera, and report what its joints do not explain.",
        epilog="`dense-armor-ros COMMAND --help` describes a command.",
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, about in COMMANDS.items():
        commands.add_parser(name, help=about)
    return parser
