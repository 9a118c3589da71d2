"""The demo's operator: it prints what the other nodes say, films the overlay, and resets the guard."""

import math
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import String
from std_srvs.srv import Trigger

from dense_armor_ros.errors import InputError
from dense_armor_ros.messages.standard import read_picture, read_stamp
from dense_armor_ros.nodes.guard.requests import LatestRequest
from dense_armor_ros.nodes.subscription import PolledSubscription
from dense_armor_ros.render.lettering import banner
from dense_armor_ros.render.video_writer import VideoWriter

_PATIENCE_SECONDS = 120.0  # without a report
_SNAPSHOT_SECONDS = 1.5  # into an alarm
_RESET_SECONDS = 1.5  # of calm before a reset, so that the latch shows


class OperatorNode(Node):
    """Follows the demo until `is_over()`. `snapshots` gets one overlay for each cause that lasts."""

    def __init__(
        self, video: VideoWriter, snapshots: dict[str, np.ndarray], is_over: Callable[[], bool]
    ) -> None:
        super().__init__("operator")
        self._video, self._snapshots, self._is_over = video, snapshots, is_over
        self._story = PolledSubscription(self, String, "cell/story", depth=10, raw=False)
        self._reports = PolledSubscription(self, DiagnosticArray, "dense_armor/report", depth=100, raw=False)
        self._statuses = PolledSubscription(self, DiagnosticArray, "guard/status", depth=100, raw=False)
        self._overlays = PolledSubscription(self, CompressedImage, "dense_armor/overlay/compressed", depth=30)
        self._reset = LatestRequest(self.create_client(Trigger, "guard/reset"))
        self.wakers = [self._story, self._overlays]
        self._started = self._changed = time.monotonic()
        self._reset_at = -math.inf
        self._state = self._cause = self._level = self._caption = ""
        self._latched = False
        self._lines: list[tuple[float, str, str]] = []

    def poll(self) -> float:
        self._lines = [(arrival, "cell", story.data) for story, arrival in self._story.take()]
        self._follow_monitor()
        self._follow_guard()
        for at, who, words in sorted(self._lines):
            print(f"{at - self._started:5.1f} s  {who:<8} {words}", flush=True)
        self._film()
        if self._is_over():
            rclpy.try_shutdown()
        elif time.monotonic() - (self._reports.heard or self._started) > _PATIENCE_SECONDS:
            raise InputError("the demo's nodes do not hear each other. Allow UDP on the loopback interface.")
        return 0.1

    def _follow_monitor(self) -> None:
        for report, arrival in self._reports.take():
            values = _values(report)
            if (values["state"], values["cause"]) != (self._state, self._cause):
                self._state, self._cause, self._changed = values["state"], values["cause"], arrival
                alarm = f"{self._state.upper()} {self._cause}: {report.status[0].message}"
                self._lines.append((arrival, "monitor", alarm if self._cause else self._state))

    def _follow_guard(self) -> None:
        for status, arrival in self._statuses.take():
            values = _values(status)
            self._latched = values["latched"] == "true"
            self._caption = f"guard: {values['level'].upper()}{' until a reset' if self._latched else ''}"
            if values["level"] != self._level and (self._level or values["level"] == "go"):
                self._level = values["level"]  # the cell, too, heeds the guard from its first go on
                self._lines.append((arrival, "guard", status.status[0].message))
        now = time.monotonic()
        if (
            self._latched
            and self._state == "watching"
            and now - max(self._changed, self._reset_at) > _RESET_SECONDS
        ):
            self._reset_at = now
            self._reset.send(Trigger.Request())
            self._lines.append((now, "operator", "calls guard/reset"))

    def _film(self) -> None:
        for data, arrival in self._overlays.take():
            overlay = read_picture(data, compressed=True).pixels.copy()
            if self._level:
                banner(overlay, self._caption, row=2 if self._cause else 1)
            self._video.write(overlay, read_stamp(data))
            if self._state == "alarm" and arrival - self._changed > _SNAPSHOT_SECONDS:
                self._snapshots.setdefault(self._cause, overlay)


def _values(array: Any) -> dict[str, str]:
    return {pair.key: pair.value for pair in array.status[0].values}
