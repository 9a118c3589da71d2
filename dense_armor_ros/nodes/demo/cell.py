"""The node that publishes the simulated Franka cell, and plays faults to a monitor that is watching."""

import math
import time

import rclpy
from rclpy.node import Node
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Float32, String

from dense_armor_ros.messages.standard import Header, image_message, joint_state_message
from dense_armor_ros.nodes.subscription import PolledSubscription
from dense_armor_ros.recordings.cell.kinematics import JOINT_NAMES
from dense_armor_ros.recordings.cell.script import CYCLE_SECONDS, Fault, SimulatedCell

_SIZE = (640, 480)
_JOINT_RATE, _JOINTS_PER_FRAME = 90, 3
# Each begins at this time of the arm's program, counted from a cycle's start, and lasts by the clock.
_ROUND = (Fault("intrusion", 4, 8), Fault("joint_mismatch", 9.5, 12), Fault("camera_covered", 16, 18.5))
_ROUND_SECONDS = 3 * CYCLE_SECONDS - 3
_STORY = {
    "": "The cell works normally again.",
    "intrusion": "Someone reaches in.",
    "joint_mismatch": "The arm jams, while its joints go on.",
    "camera_covered": "The lens is covered.",
}


class CellNode(Node):
    """Publishes `image` and `joint_states` once `image` has a subscriber, and says what it does on `~/story`.

    Faults wait for the first score on `dense_armor/score`, so that none is learned as normal.
    The arm follows `guard/speed_scale` from the guard's first go on: a stopped arm could not be learned.
    With `once`, the node ends after one round of them.
    """

    def __init__(self, once: bool = False) -> None:
        super().__init__("cell")
        self.wakers: list[PolledSubscription] = []
        self._once = once
        self._cell = SimulatedCell(_SIZE)
        self._images = self.create_publisher(Image, "image", 5)
        self._joints = self.create_publisher(JointState, "joint_states", 50)
        self._story = self.create_publisher(String, "~/story", 10)
        self._scores = PolledSubscription(self, Float32, "dense_armor/score", depth=1, raw=False)
        self._scales = PolledSubscription(self, Float32, "guard/speed_scale", depth=1, raw=False)
        self._guarded = False
        self._coming: list[Fault] = []
        self._started = self._epoch = math.nan  # the cell's time 0 on the steady clock, and on the system's
        self._tick = 0
        self._round_end: float | None = None
        self._told = ""

    def poll(self) -> float:
        if math.isnan(self._started):
            if not self._images.get_subscription_count():
                return 0.1
            self._started, self._epoch = time.monotonic(), time.time()
        due = int((time.monotonic() - self._started) * _JOINT_RATE)
        # After a stall, as with real drivers, the joints catch up and only the newest frame is sent.
        for tick in range(max(self._tick, due - _JOINT_RATE), due + 1):
            t = tick / _JOINT_RATE
            positions, velocities = (values.tolist() for values in self._cell.joints(t))
            self._joints.publish(
                joint_state_message(Header.at(self._epoch + t), JOINT_NAMES, positions, velocities)
            )
            if tick % _JOINTS_PER_FRAME == 0 and due - tick < _JOINTS_PER_FRAME:
                self._images.publish(image_message(Header.at(self._epoch + t, "camera"), self._cell.image(t)))
                self._obey_guard(t)
                self._play_faults(t)
        self._tick = due + 1
        return self._started + self._tick / _JOINT_RATE - time.monotonic()

    def _obey_guard(self, t: float) -> None:
        for scale, _ in self._scales.take():
            self._guarded |= scale.data > 0
            if self._guarded:
                self._cell.override.set(t, scale.data)

    def _play_faults(self, t: float) -> None:
        if (cause := self._cell.cause(t)) != self._told:
            self._told = cause
            self._story.publish(String(data=_STORY[cause]))
            self.get_logger().info(_STORY[cause])
        watched = any(not math.isnan(score.data) for score, _ in self._scores.take())
        program_time = self._cell.override.at(t)[0]
        if self._coming and program_time >= self._coming[0].start and not cause:
            fault = self._coming.pop(0)
            self._cell.faults = (Fault(fault.cause, t, t + fault.end - fault.start),)
        if self._round_end is not None and program_time < self._round_end:
            return
        if self._round_end is not None and self._once:
            rclpy.try_shutdown()
        elif watched:
            start = round(program_time / CYCLE_SECONDS + 0.25) * CYCLE_SECONDS
            self._coming = [Fault(cause, start + on, start + off) for cause, on, off in _ROUND]
            self._round_end = start + _ROUND_SECONDS
