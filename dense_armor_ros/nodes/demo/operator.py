"""The demo's third node: it prints what the cell does and what the monitor says, and films the overlay."""

import time
from collections.abc import Callable

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import String

from dense_armor_ros.errors import InputError
from dense_armor_ros.messages.standard import read_picture, read_stamp
from dense_armor_ros.nodes.subscription import PolledSubscription
from dense_armor_ros.render.video_writer import VideoWriter

_PATIENCE = 60.0  # seconds without a report
_SNAPSHOT_SECONDS = 1.5  # into an alarm


class Audience(Node):
    """Follows the demo until `is_over()`. `snapshots` gets one overlay for each cause that lasts."""

    def __init__(
        self, video: VideoWriter, snapshots: dict[str, np.ndarray], is_over: Callable[[], bool]
    ) -> None:
        super().__init__("audience")
        self._video, self._snapshots, self._is_over = video, snapshots, is_over
        self._story = PolledSubscription(self, String, "cell/story", depth=10, raw=False)
        self._reports = PolledSubscription(self, DiagnosticArray, "dense_armor/report", depth=100, raw=False)
        self._overlays = PolledSubscription(self, CompressedImage, "dense_armor/overlay/compressed", depth=30)
        self.wakers = [self._story, self._overlays]
        self._started = self._changed = time.monotonic()
        self._state = self._cause = ""

    def poll(self) -> float:
        for story, arrival in self._story.take():
            self._say(arrival, "cell", story.data)
        for report, arrival in self._reports.take():
            status = report.status[0]
            values = {pair.key: pair.value for pair in status.values}
            if (values["state"], values["cause"]) != (self._state, self._cause):
                self._state, self._cause, self._changed = values["state"], values["cause"], arrival
                alarm = f"{self._state.upper()} {self._cause}: {status.message}"
                self._say(arrival, "monitor", alarm if self._cause else self._state)
        for data, arrival in self._overlays.take():
            overlay = read_picture(data, compressed=True).pixels
            self._video.write(overlay, read_stamp(data))
            if self._state == "alarm" and arrival - self._changed > _SNAPSHOT_SECONDS:
                self._snapshots.setdefault(self._cause, overlay)
        if self._is_over():
            rclpy.try_shutdown()
        elif time.monotonic() - (self._reports.heard or self._started) > _PATIENCE:
            raise InputError("the demo's nodes do not hear each other. Allow UDP on the loopback interface.")
        return 0.1

    def _say(self, arrival: float, who: str, words: str) -> None:
        print(f"{arrival - self._started:5.1f} s  {who:<8} {words}", flush=True)
