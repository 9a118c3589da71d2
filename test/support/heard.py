"""What a recording hands to a monitor, without a monitor."""

from dense_armor_ros.messages.topics import TopicChoice
from dense_armor_ros.recordings.recording import open_recording


class Heard:
    """A sink. `joints` holds (stamp, {name: position}), and `frames` (stamp, pixels or None)."""

    def __init__(self):
        self.joints, self.twists, self.frames = [], [], []

    def add_joints(self, names, positions, velocities, stamp, arrival, source=""):
        self.joints.append((round(stamp, 4), dict(zip(names, positions, strict=True))))

    def add_odometry(self, forward, sideways, turn, stamp, arrival, source=""):
        self.twists.append((forward, sideways, turn))

    def process(self, image, stamp, arrival, depth=False):
        self.frames.append((round(stamp, 4), image))

    @property
    def stamps(self):
        return [stamp for stamp, _ in self.frames]

    @property
    def levels(self):
        return [None if pixels is None else round(float(pixels.mean())) for _, pixels in self.frames]


def hear(path, fps=30.0, **choice):
    heard = Heard()
    with open_recording(path, TopicChoice(**choice), fps) as recording:
        for sample, arrival in recording.images(heard):
            sample.show_to(heard, arrival)
        heard.notes, heard.problems = "\n".join(recording.notes), recording.problems
    return heard
