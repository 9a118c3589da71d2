"""A camera at 30 Hz and joints at 1 kHz on loopback, and a node under test in another process."""

import contextlib
import math
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Float32

from benchmarks.live.scene import FPS, JOINTS, Scene
from dense_armor_ros.messages.standard import Header, image_message, joint_state_message, read_header
from dense_armor_ros.nodes.loopback import loopback_environment
from dense_armor_ros.nodes.subscription import PolledSubscription

JOINT_RATE = 1000
_DOMAIN = 39
_PROFILE = Path(__file__).parents[2] / "config/large_images.xml"
_START_SECONDS = 60.0


class Subject:
    """The process under test."""

    def __init__(self, *arguments: object) -> None:
        self.started = time.monotonic()
        quiet = subprocess.DEVNULL
        self.process = subprocess.Popen([sys.executable, "-m", *map(str, arguments)], stderr=quiet)

    def cpu_seconds(self) -> float:
        """Of all its threads."""
        threads = Path(f"/proc/{self.process.pid}/task").glob("*/schedstat")
        return sum(int(thread.read_text().split()[0]) for thread in threads) * 1e-9

    def megabytes(self, key: str = "VmRSS") -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.findall(rf"{key}:\s*(\d+)", status)[0]) / 1024

    def close(self) -> None:
        self.process.terminate()
        self.process.wait()


def monitor(model: Path) -> Subject:
    return Subject("dense_armor_ros", "monitor", "--ros-args", "-p", f"model:={model}")


class Run(NamedTuple):
    frames: int  # published
    delays: list[float]  # ms from publishing each answered frame to the arrival of its report
    cpu: float  # % of one core
    overlays: int


class Rig:
    """Publishes reliably, and subscribes to the score and the report, and if asked to the overlay."""

    def __init__(self, node: Any, scene: Scene, overlay: bool) -> None:
        self.node, self._scene = node, scene
        self.on_frame: Callable[[], None] = lambda: None
        self._camera = node.create_publisher(Image, "image", 10)
        self._joints = node.create_publisher(JointState, "joint_states", 10)
        self._scores = PolledSubscription(node, Float32, "dense_armor/score", 100, raw=False)
        self._reports = PolledSubscription(node, DiagnosticArray, "dense_armor/report", 100)
        self._overlays = PolledSubscription(node, Image, "dense_armor/overlay", 3) if overlay else None
        self._origin, self._epoch = time.monotonic(), time.time()
        self._tick = self._frame = 0
        self._sent: dict[Header, float] = {}
        self._delays: list[float] = []
        self._scored_at: float | None = None

    def start(self, subject: Subject) -> float:
        """Publish until the subject is under way. Gives the seconds from its start to its first score."""
        self._scored_at = None
        deadline = time.monotonic() + _START_SECONDS
        self._publish(subject, lambda: self._camera.get_subscription_count() or time.monotonic() > deadline)
        self.run(subject, 3.5)  # DDS may take 3 s to repeat a lost announcement
        return (self._scored_at or math.inf) - subject.started

    def run(self, subject: Subject, seconds: float) -> Run:
        self._sent, self._delays = {}, []
        first, overlays = self._frame, self._overlays.received if self._overlays else 0
        began, cpu = time.monotonic(), subject.cpu_seconds()
        self._publish(subject, lambda: self._frame - first >= seconds * FPS)
        cpu = 100 * (subject.cpu_seconds() - cpu) / (time.monotonic() - began)
        overlays = self._overlays.received - overlays if self._overlays else 0
        # The stream goes on while the last answers come in, but those further frames do not count.
        frames, late = self._frame - first, time.monotonic() + 0.5
        self._publish(subject, lambda: not self._sent or time.monotonic() > late, count=False)
        return Run(frames, self._delays, cpu, overlays)

    def _publish(self, subject: Subject, done: Callable[[], object], count: bool = True) -> None:
        # After a pause the stream goes on from now, rather than catching up in a burst.
        self._origin = max(self._origin, time.monotonic() - self._tick / JOINT_RATE - 0.01)
        while not done():
            t = self._tick / JOINT_RATE
            time.sleep(max(self._origin + t - time.monotonic(), 0))
            self._joints.publish(
                joint_state_message(Header.at(self._epoch + t), JOINTS, *self._scene.joints(t))
            )
            self._tick += 1
            if t >= self._frame / FPS:
                if subject.process.poll() is not None:
                    raise RuntimeError(
                        f"{subject.process.args!r} has ended with {subject.process.returncode}"
                    )
                self._listen()
                self.on_frame()
                header = Header.at(self._epoch + self._frame / FPS, "camera")
                message = image_message(header, self._scene.frame(self._frame))
                if count:
                    self._sent[header] = time.monotonic()
                self._camera.publish(message)
                self._frame += 1

    def _listen(self) -> None:
        for report, arrival in self._reports.take():
            if sent := self._sent.pop(read_header(report), None):
                self._delays.append(1000 * (arrival - sent))
        for score, arrival in self._scores.take():
            if self._scored_at is None and score.data >= 0:
                self._scored_at = arrival
        if self._overlays:
            self._overlays.take()


@contextlib.contextmanager
def rig(scene: Scene, overlay: bool = False, large_images: bool = False) -> Iterator[Rig]:
    """Processes started from here on share its domain."""
    os.environ.update(loopback_environment(_DOMAIN))
    if large_images:
        os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(_PROFILE)
    context = rclpy.Context()
    rclpy.init(args=[], context=context)
    node = rclpy.create_node("rig", context=context, start_parameter_services=False)
    try:
        yield Rig(node, scene, overlay)
    finally:
        node.destroy_node()
        context.try_shutdown()
