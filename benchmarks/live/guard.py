"""A guard node between a stream of velocity commands and a base."""

from geometry_msgs.msg import Twist, Vector3
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from benchmarks.live.rig import Rig, Subject
from dense_armor_ros.nodes.guard.requests import LatestRequest
from dense_armor_ros.nodes.subscription import PolledSubscription

_FORWARD = Twist(linear=Vector3(x=0.5))


class GuardedBase(Subject):
    """Sends a command with each of the rig's frames. Times are arrivals, as the middleware stamped them."""

    def __init__(self, rig: Rig) -> None:
        topics = ("-p", "cmd_vel_in:=cmd_vel_nav", "-p", "cmd_vel_out:=cmd_vel")
        super().__init__("dense_armor_ros", "guard", "--ros-args", *topics, "-p", "keep_latch:=false")
        self._commands = rig.node.create_publisher(Twist, "cmd_vel_nav", 10)
        self._base = PolledSubscription(rig.node, Twist, "cmd_vel", 100, raw=False)
        self._alarms = PolledSubscription(rig.node, Bool, "dense_armor/alarm", 100, raw=False)
        self._reset = LatestRequest(rig.node.create_client(Trigger, "guard/reset"))
        self.moving = False
        self.stops: list[float] = []  # each first zero after a motion
        self.alarms: list[float] = []  # each first alarm after a calm frame
        self._alarmed = True
        rig.on_frame = self._step

    def reset(self) -> None:
        self._reset.send(Trigger.Request())

    def _step(self) -> None:
        self._commands.publish(_FORWARD)
        for alarm, arrival in self._alarms.take():
            if alarm.data and not self._alarmed:
                self.alarms.append(arrival)
            self._alarmed = alarm.data
        for command, arrival in self._base.take():
            if self.moving and not command.linear.x:
                self.stops.append(arrival)
            self.moving = bool(command.linear.x)
