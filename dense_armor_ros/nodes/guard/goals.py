"""Cancels an action's goals during a stop."""

import math
import time

from action_msgs.msg import GoalStatus, GoalStatusArray
from action_msgs.srv import CancelGoal
from rclpy.node import Node

from dense_armor_ros.nodes.guard.actuator import Actuator
from dense_armor_ros.nodes.guard.requests import LatestRequest
from dense_armor_ros.nodes.subscription import PolledSubscription, resolved

_RETRY_SECONDS = 0.25
_RUNNING = (GoalStatus.STATUS_ACCEPTED, GoalStatus.STATUS_EXECUTING)


class GoalCanceller(Actuator):
    """Uses the service and the topic that every action has, so it needs no action's own type."""

    def __init__(self, node: Node, action: str) -> None:
        self._action = resolved(node, action)
        self._cancel = LatestRequest(node.create_client(CancelGoal, f"{self._action}/_action/cancel_goal"))
        status = f"{self._action}/_action/status"
        self.source: PolledSubscription = PolledSubscription(node, GoalStatusArray, status, 1, raw=False)
        self._stopped = self._owed = False
        self._running: set[bytes] = set()
        self._sent_at = -math.inf

    def apply(self, scale: float) -> None:
        self._owed = not scale and (self._owed or not self._stopped)
        self._stopped = not scale
        self._send_if_due()

    def review(self) -> str:
        if not self._cancel.client.service_is_ready():
            self._running = set()
            return f"no server offers the action {self._action}"
        answer = self._cancel.answer
        refused = self._stopped and self._running and answer and not answer.goals_canceling
        return f"{self._action} refuses to cancel its goal" if refused else ""

    def poll(self) -> None:
        for array, _ in self.source.take():
            running = {bytes(g.goal_info.goal_id.uuid) for g in array.status_list if g.status in _RUNNING}
            self._owed |= self._stopped and not running <= self._running
            self._running = running
            self._send_if_due()

    def _send_if_due(self) -> None:
        now = time.monotonic()
        again = self._stopped and self._running and now - self._sent_at > _RETRY_SECONDS
        if (self._owed or again) and self._cancel.client.service_is_ready():
            self._cancel.send(CancelGoal.Request())  # a zero id with a zero stamp means every goal
            self._owed, self._sent_at = False, now
