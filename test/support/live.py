"""The simulated cell on real topics, and a monitor node that watches it from another process."""

import time
from typing import NamedTuple

import numpy as np

from dense_armor_ros.messages.standard import Header, image_message, joint_state_message, jpeg_message
from dense_armor_ros.monitor.training.learner import Learner
from dense_armor_ros.recordings.cell.kinematics import JOINT_NAMES
from dense_armor_ros.recordings.cell.script import Fault, SimulatedCell
from support.traffic import EPOCH, merged, stream

SIZE, FPS, JOINT_RATE, LATENCY = (320, 240), 15, 60, 0.02
INTRUSION = Fault("intrusion", 6.0, 9.0)


def traffic(start, stop, joint_rate=JOINT_RATE):
    camera = stream("camera", FPS, stop - start, LATENCY, start=start)
    return merged(stream("joints", joint_rate, stop - start, start=start), camera)


def learn_cell(path, seconds=48):
    cell, learner = SimulatedCell(SIZE, seed=0), Learner()
    learner.start_recording()
    for message in traffic(0, seconds):
        if message.source == "camera":
            learner.process(cell.image(message.t), message.stamp, message.arrival)
        else:
            learner.add_joints(JOINT_NAMES, *cell.joints(message.t), message.stamp, message.arrival)
    learner.finish().save(path)
    return path


class Report(dict):
    """A `~/report` message's values, with its `header`, `stamp`, and `t` on the cell's clock."""

    def __init__(self, message):
        super().__init__((pair.key, pair.value) for pair in message.status[0].values)
        self.header = message.header
        self.stamp = message.header.stamp.sec + message.header.stamp.nanosec * 1e-9
        self.t = self.stamp - EPOCH


class Watcher:
    """A monitor node, with what it has published so far. `process` is None if a launch file started it."""

    def __init__(self, ros, *, name="/dense_armor", process="own", remap=None, **parameters):
        from diagnostic_msgs.msg import DiagnosticArray

        self.ros, self.name = ros, name
        self.process = ros.start("monitor", remap=remap, **parameters) if process == "own" else process
        self._heard, self._reports = ros.listen(DiagnosticArray, f"{name}/report"), []
        self._diagnostics = ros.listen(DiagnosticArray, "/diagnostics")
        ros.until(lambda: self._diagnostics and ros.node.count_publishers(f"{name}/report"), "the node")

    @property
    def reports(self):
        self._reports += map(Report, self._heard[len(self._reports) :])
        return self._reports

    @property
    def frames(self):
        """The reports on images, without those on silence."""
        return [report for report in self.reports if report.header.frame_id]

    @property
    def now(self):
        """The latest state and cause."""
        return (self.reports[-1]["state"], self.reports[-1]["cause"]) if self.reports else None

    def health(self, topic):
        return next(status for status in self._diagnostics[-1].status if status.hardware_id == topic)

    def trigger(self, service):
        from std_srvs.srv import Trigger

        return self.ros.call(Trigger, f"{self.name}/{service}")

    def check_clean_exit(self):
        assert self.process.stop() == 0
        assert "Traceback" not in self.process.output


class Joints(NamedTuple):
    """A publisher of some of the cell's joints, in this order."""

    topic: str = "joint_states"
    indices: tuple[int, ...] = tuple(range(len(JOINT_NAMES)))
    velocities: str = "true"  # or "empty", "nan"
    every: int = 1
    offset: float = 0.0


class Robot:
    """Publishes the cell as drivers would."""

    def __init__(self, ros, *faults, image="image", joints=(Joints(),), reliable=True, size=SIZE):  # noqa: B008
        from sensor_msgs.msg import CompressedImage, Image, JointState

        self.ros, self.t = ros, 0.0
        self.cell = SimulatedCell(size, seed=0, faults=faults)
        self._encode = jpeg_message if image.endswith("compressed") else image_message
        kind = CompressedImage if image.endswith("compressed") else Image
        self.camera = ros.publisher(kind, image, reliable=reliable)
        self.joints = {
            each: ros.publisher(JointState, each.topic, reliable=reliable, depth=500) for each in joints
        }
        self._joint_messages = 0

    def connect(self):
        publishers = [self.camera, *self.joints.values()]
        self.ros.until(lambda: all(each.get_subscription_count() for each in publishers), "subscribers")
        self.ros.spin(0.3)  # the other side learns of a match a moment later
        return self

    def play(self, messages, rate=2.0):
        """Publish `support.traffic` messages, spaced by their arrivals. A stall delays what follows."""
        due, previous = time.monotonic(), messages[0].arrival
        for message in messages:
            due = max(due + (message.arrival - previous) / rate, time.monotonic() - 0.02)
            previous = message.arrival
            self.ros.spin(due - time.monotonic())
            self.send(message)

    def work(self, seconds, sources=("camera", "joints"), rate=2.0):
        """Go on from where the last call stopped."""
        self.play([each for each in traffic(self.t, self.t + seconds) if each.source in sources], rate)
        self.t += seconds

    def work_until(self, condition, what, **options):
        return self.ros.until(condition, what, each=lambda: self.work(0.2, **options), period=0.004)

    def send(self, message):
        if message.source == "camera":
            self.camera.publish(self._encode(Header.at(message.stamp, "camera"), self.cell.image(message.t)))
            return
        self._joint_messages += 1
        positions, velocities = self.cell.joints(message.t)
        for joints, publisher in self.joints.items():
            if self._joint_messages % joints.every == 0:
                own = list(joints.indices)
                speeds = {"true": velocities[own], "empty": (), "nan": np.full(len(own), np.nan)}
                names, values = [JOINT_NAMES[i] for i in own], positions[own] + joints.offset
                header = Header.at(message.stamp)
                publisher.publish(joint_state_message(header, names, values, speeds[joints.velocities]))
