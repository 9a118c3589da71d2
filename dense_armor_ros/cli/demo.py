"""`demo`: the real nodes on a simulated Franka cell, in processes of their own, on loopback."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dense_armor_ros.cli.main import Parser
from dense_armor_ros.errors import InputError
from dense_armor_ros.files.atomic import replacing
from dense_armor_ros.nodes.loopback import loopback_environment
from dense_armor_ros.nodes.run import run
from dense_armor_ros.parameters.definition import describe

_DOMAINS = range(215, 233)  # valid on Linux, and far from the low numbers that robots use
_PR_SET_PDEATHSIG = 1


def main(argv: list[str]) -> int:
    parser = Parser(
        prog="dense-armor-ros demo",
        description="The monitor learns a simulated Franka cell. Then someone reaches in, the arm jams, and "
        "the lens is covered. Each time the guard stops the arm, until a reset. The nodes talk on "
        "loopback only, in a ROS domain of their own.",
    )
    parser.add_argument(
        "--output", type=Path, default="demo_output", help="folder for the video (default: %(default)s)"
    )
    parser.add_argument(
        "--learn-seconds", default=40.0, metavar="S", help="seconds of normal work (default: %(default)s)"
    )
    options = parser.parse_args(argv)

    from dense_armor_ros.monitor.settings import Settings
    from dense_armor_ros.render.video_writer import VideoWriter

    learn_seconds = describe(Settings)["learn_seconds"].coerce(options.learn_seconds)
    domains = [domain for domain in _DOMAINS if str(domain) != os.environ.get("ROS_DOMAIN_ID")]
    os.environ.update(loopback_environment(domains[os.getpid() % len(domains)]))
    ros_arguments = ["--ros-args", "-r", f"__ns:=/demo_{os.getpid()}", "--disable-external-lib-logs"]
    snapshots: dict[str, Any] = {}

    with contextlib.suppress(KeyboardInterrupt), contextlib.ExitStack() as stack:
        video = stack.enter_context(VideoWriter(options.output / "overlay.mp4"))

        def make_node() -> Any:
            from dense_armor_ros.nodes.demo.operator import OperatorNode

            print(f"The monitor learns for {learn_seconds:g} s, then three things go wrong.", flush=True)
            commands = (
                ["monitor", *ros_arguments, "-p", f"learn_seconds:={learn_seconds}"],
                ["guard", *ros_arguments, "-p", "keep_latch:=false"],
                ["cell", "--once", *ros_arguments],
            )
            logs = {options.output / f"{command[0]}.log": command for command in commands}
            processes = {log: stack.enter_context(_process(command, log)) for log, command in logs.items()}
            return OperatorNode(video, snapshots, lambda: _one_has_ended(processes))

        run(make_node, ros_arguments)
        if not video.n_written_:
            raise KeyboardInterrupt  # it came before the first frame, so an earlier video stays
        stack.close()
        print(f"The overlay video is {video.path}")
    if snapshots:
        _save_side_by_side(list(snapshots.values()), options.output / "events.jpg")
    return 0


@contextlib.contextmanager
def _process(command: list[str], log: Path) -> Iterator[subprocess.Popen]:
    """One of our commands. It ends with the block, and also if this process is killed."""
    prctl = ctypes.CDLL(None).prctl
    with log.open("w") as output:
        process = subprocess.Popen(
            [sys.executable, "-m", "dense_armor_ros", *command],
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,  # Ctrl-C is for this process, which then ends the others in order
            preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGTERM),
        )
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


def _one_has_ended(processes: dict[Path, subprocess.Popen]) -> bool:
    for log, process in processes.items():
        if process.poll():
            raise InputError(f"the {log.stem} node ended with status {process.returncode}. Read {log}.")
    return any(process.returncode == 0 for process in processes.values())


def _save_side_by_side(pictures: list[Any], path: Path) -> None:
    import cv2

    framed = [cv2.copyMakeBorder(rgb, 0, 0, 4, 4, cv2.BORDER_CONSTANT, value=(255,) * 3) for rgb in pictures]
    row = cv2.resize(cv2.hconcat(framed), None, fx=0.75, fy=0.75, interpolation=cv2.INTER_AREA)
    with replacing(path) as fresh:
        fresh.write_bytes(cv2.imencode(".jpg", row[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 85])[1].tobytes())
    print(f"A picture of each event is in {path}")
