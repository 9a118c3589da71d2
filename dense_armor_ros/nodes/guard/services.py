"""Calls a service that pauses the robot during a stop, or one that lets it go on afterwards."""

import math
import time

from rclpy.node import Node
from rclpy.validate_topic_name import validate_topic_name
from std_srvs.srv import SetBool, Trigger

from dense_armor_ros.nodes.guard.actuator import Actuator
from dense_armor_ros.nodes.guard.requests import LatestRequest

_TYPES = {"std_srvs/srv/SetBool": SetBool, "std_srvs/srv/Trigger": Trigger}
# A pause is repeated, since its server may restart or someone else may lift it; a resume until it works.
_REPEAT_SECONDS = 1.0


class ServiceCaller(Actuator):
    """Takes the server's type: MoveIt Servo's pause is a Trigger on Humble, and a SetBool later."""

    def __init__(self, node: Node, service: str, *, pauses: bool) -> None:
        validate_topic_name(service, is_service=True)
        self._node, self._service, self._pauses = node, node.resolve_service_name(service), pauses
        self._request: LatestRequest | None = None
        self._stopped = True
        self._paused = False  # what the guard has not paused, it leaves alone
        self._sent_at = -math.inf
        self._failure = ""

    def apply(self, scale: float) -> None:
        request, now = self._request, time.monotonic()
        if self._stopped != (not scale):
            self._stopped, self._sent_at, self._failure = not scale, -math.inf, ""
            if request:
                request.forget()
        if not request or not request.client.service_is_ready():
            return
        if request.answer:
            self._failure = "" if request.answer.success else f"refuses: {request.answer.message}"
            self._paused &= self._stopped or not request.answer.success
        self._paused |= self._stopped
        sets = request.client.srv_type is SetBool
        wanted = self._pauses if self._stopped else self._paused and (sets or not self._pauses)
        if wanted and now - self._sent_at > _REPEAT_SECONDS:
            self._failure = "does not answer" if request.pending else self._failure
            request.send(SetBool.Request(data=self._stopped) if sets else Trigger.Request())
            self._sent_at = now

    def review(self) -> str:
        usable = list(_TYPES) if self._pauses else ["std_srvs/srv/Trigger"]
        if self._request is None:
            offered = dict(self._node.get_service_names_and_types()).get(self._service, [])
            if name := next((name for name in offered if name in usable), None):
                self._request = LatestRequest(self._node.create_client(_TYPES[name], self._service))
        if self._request is None or not self._request.client.service_is_ready():
            return f"no server offers {self._service} as {' or '.join(usable)}"
        return self._failure and f"{self._service} {self._failure}"
