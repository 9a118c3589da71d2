"""Plays a scene to a monitor or a learner, and says what a user would have been told."""

import itertools
import math
import pickle
from collections import Counter

from dense_armor_ros.monitor.training.learner import Learner
from support.once import made_once
from support.traffic import merged, stream

LATENCY = 0.02


def traffic_for(seconds, start=0.0, fps=10, joint_rate=50):
    return merged(
        stream("joints", joint_rate, seconds, start=start),
        stream("camera", fps, seconds, LATENCY, start=start),
    )


def deliver(sink, scene, message):
    """The verdict, if the message is a frame and `sink` a monitor."""
    t, when = message.t, (message.stamp, message.arrival)
    if message.source == "camera":
        return sink.process(scene.image(t), *when, depth=scene.depth)
    if scene.joints:
        sink.add_joints(scene.names, scene.joints(t), (), *when, "joint_states")
    if scene.twist:
        sink.add_odometry(*scene.twist(t), *when, "odom")
    return None


def teach(learner, scene, seconds, **timing):
    learner.start_recording()
    for message in traffic_for(seconds, **timing):
        deliver(learner, scene, message)
    return learner


def learn(scene, seconds=32, **timing):
    return teach(Learner(), scene, seconds, **timing).finish()


def learned_once(name, scene, seconds):
    """As `learn`, for a model that several files use. Pickled, so that it owes nothing to `Model.save`."""
    path = made_once(f"{name}.pickle", lambda path: path.write_bytes(pickle.dumps(learn(scene, seconds))))
    return pickle.loads(path.read_bytes())


def watch(monitor, scene, seconds, trouble=list, **timing):
    pairs = ((m.t, deliver(monitor, scene, m)) for m in trouble(traffic_for(seconds, **timing)))
    return Story([(t, verdict) for t, verdict in pairs if verdict])


class Story:
    """Each frame's true time and verdict. Its checks fail with the whole story in one line."""

    def __init__(self, frames):
        self.frames = frames

    def __repr__(self):
        runs = [list(run) for _, run in itertools.groupby(self.frames, lambda f: (f[1].state, f[1].cause))]
        return " | ".join(f"{run[0][0]:.1f} {_words([v for _, v in run])}" for run in runs[:12])

    def between(self, start=-math.inf, end=math.inf):
        return [verdict for t, verdict in self.frames if start <= t < end]

    @property
    def notes(self):
        return [note for verdict in self.between() for note in verdict.notes]

    def is_quiet(self, start=-math.inf, end=math.inf):
        assert {verdict.state for verdict in self.between(start, end)} == {"watching"}, self

    def holds(self, cause, start, end=math.inf):
        """The alarm is on throughout, and `cause` is its commonest cause."""
        verdicts = self.between(start, end)
        assert all(verdict.alarm for verdict in verdicts), self
        assert Counter(verdict.cause for verdict in verdicts).most_common(1)[0][0] == cause, self

    def catches(self, cause, onset, end=math.inf, within=1.0):
        """Quiet until `onset`; an alarm with this cause soon after; quiet again a second after `end`."""
        self.is_quiet(end=onset)
        risen = next((t for t, verdict in self.frames if verdict.alarm), math.inf)
        assert risen <= onset + within, self
        self.holds(cause, risen, end)
        if end < math.inf:
            self.is_quiet(end + 1)


def _words(verdicts):
    scores = [(score, name) for v in verdicts for name, score in v.channels.items() if score > 0]
    return "{} (peak {:.2f} {})".format(verdicts[0].cause or verdicts[0].state, *max(scores, default=(0, "")))
