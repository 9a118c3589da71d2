"""The guard node: reports in; the level out, to topics and to whatever is configured to obey it."""

import time

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_msgs.msg import Bool, Float32

from dense_armor_ros.guard.guard import Guard, GuardStatus
from dense_armor_ros.guard.latch_file import LatchFile, latch_path
from dense_armor_ros.guard.policy import Level
from dense_armor_ros.guard.report import MonitorReport
from dense_armor_ros.guard.settings import ActionSettings, GuardSettings
from dense_armor_ros.messages.outputs import ERROR, OK, WARN, diagnostic_message
from dense_armor_ros.messages.standard import Header
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.nodes.declared import Declared, check_files_apply
from dense_armor_ros.nodes.guard.actuator import Actuator
from dense_armor_ros.nodes.guard.goals import GoalCanceller
from dense_armor_ros.nodes.guard.services import ServiceCaller
from dense_armor_ros.nodes.guard.velocity import VelocityGate
from dense_armor_ros.nodes.settings import NodeSettings
from dense_armor_ros.nodes.subscription import PolledSubscription
from dense_armor_ros.nodes.triggers import offer_trigger
from dense_armor_ros.parameters.definition import describe

_PUBLISH_SECONDS = 0.05
_REVIEW_SECONDS = 0.25  # between looks at the ROS graph
_DISCOVERY_SECONDS = 5.0  # a peer that is missing for less may just not have been found yet
_FAREWELL_SECONDS = 0.2  # for the last stop to leave the process
_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class GuardNode(Node):
    """Says its level 20 times a second, and at once when it changes."""

    def __init__(self, argv: list[str]) -> None:
        self._status: GuardStatus | None = None  # first: Kilted destroys even a node that failed to start
        super().__init__("guard")
        classes = GuardSettings, ActionSettings
        monitors_own = [*describe(Settings), *describe(NodeSettings)]  # a launch gives both the same file
        declared = Declared(self, *classes, others=monitors_own)
        check_files_apply(self, argv, *classes, default_name="guard", others=monitors_own)
        settings, actions = declared[GuardSettings], declared[ActionSettings]
        path = latch_path(self.context.get_domain_id(), self.get_fully_qualified_name())
        self._latch_file = LatchFile(path) if settings.keep_latch else None
        self._guard = Guard(settings, self._latch_file.restore() if self._latch_file else "")
        self._only_says_slow = bool(settings.slow_zones or settings.slow_causes) and not actions.cmd_vel_in
        self._actuators: list[Actuator] = [
            *([VelocityGate(self, actions.cmd_vel_in, actions.cmd_vel_out)] if actions.cmd_vel_in else []),
            *(GoalCanceller(self, action) for action in actions.cancel_actions),
            *(ServiceCaller(self, service, pauses=True) for service in actions.pause_services),
            *(ServiceCaller(self, service, pauses=False) for service in actions.resume_services),
        ]
        if not self._actuators:
            self.get_logger().info("no action is configured: only ~/stop and ~/speed_scale tell the robot")
        self._stop = self.create_publisher(Bool, "~/stop", _LATCHED)
        self._scale = self.create_publisher(Float32, "~/speed_scale", _LATCHED)
        self._statuses = self.create_publisher(DiagnosticArray, "~/status", 10)
        self._reports = {
            name: PolledSubscription(self, DiagnosticArray, f"{name.rstrip('/')}/report", 100, raw=False)
            for name in settings.monitors
        }
        offer_trigger(self, "reset", self._reset)
        self._problems: dict[str, float] = {}  # each with the time at which it is due in the log
        self._publish_due = self._review_due = time.monotonic()

    @property
    def wakers(self) -> list[PolledSubscription]:
        return [*self._reports.values(), *(each.source for each in self._actuators if each.source)]

    def poll(self) -> float:
        self._take_reports()
        now = time.monotonic()
        status = self._guard.status(now)
        if status != self._status or now >= self._publish_due:
            self._publish_due = max(min(self._publish_due, now) + _PUBLISH_SECONDS, now)
            self._announce(status)
        for actuator in self._actuators:
            actuator.poll()
        if now >= self._review_due:
            self._review_due = now + _REVIEW_SECONDS
            self._review()
        return self._publish_due - time.monotonic()

    def destroy_node(self) -> None:
        if self._status and self.context.ok():
            self._take_reports()
            self._announce(GuardStatus(Level.STOP, "the guard has ended", 0.0, bool(self._guard.latch)))
            self._status = None
            time.sleep(_FAREWELL_SECONDS)
        super().destroy_node()

    def _take_reports(self) -> None:
        for monitor, source in self._reports.items():
            for report, arrival in source.take():
                values = {pair.key: pair.value for status in report.status[:1] for pair in status.values}
                self._guard.update(monitor, MonitorReport.of(values), arrival)

    def _reset(self) -> str:
        self._take_reports()
        self._guard.reset(time.monotonic())
        self._keep_latch()
        return "the robot may go"

    def _keep_latch(self) -> None:
        if self._latch_file:
            self._latch_file.keep(self._guard.latch)

    def _announce(self, status: GuardStatus) -> None:
        for actuator in self._actuators:
            actuator.apply(status.speed_scale)
        self._stop.publish(Bool(data=status.level == Level.STOP))
        self._scale.publish(Float32(data=status.speed_scale))
        level = status.level.name.lower()
        words = f"{level}: {status.reason}" if status.reason else level
        if self._statuses.get_subscription_count():
            values = {"level": level, "reason": status.reason, "speed_scale": status.speed_scale}
            values |= {"latched": str(status.latched).lower(), "problem": "; ".join(self._problems)}
            severity = max((OK, WARN, ERROR)[status.level], WARN if self._problems else OK)
            header = Header.at(self.get_clock().now().nanoseconds * 1e-9)
            self._statuses.publish(diagnostic_message(header, severity, self.get_name(), words, values))
        if status.latched:
            self._keep_latch()  # after the stop has gone out, which must not wait for a disk
        if status != self._status:
            self._status = status
            self.get_logger().info(words)

    def _review(self) -> None:
        """Find the peers, and tell of those that could not be made to obey."""
        problems = [actuator.review() for actuator in self._actuators]
        problems.append(self._latch_file.problem if self._latch_file else "")
        if self._only_says_slow and not self._scale.get_subscription_count():
            problems.append("nothing would slow the robot: set cmd_vel_in, or read ~/speed_scale")
        now = time.monotonic()
        self._problems = {
            text: self._problems.get(text, now + _DISCOVERY_SECONDS) for text in problems if text
        }
        for text, due in self._problems.items():
            if now > due:
                self._problems[text] = float("inf")
                self.get_logger().warning(text)
