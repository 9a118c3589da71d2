"""An inspector whose poses are fitted elsewhere, so that the node goes on. Importing this needs no ROS."""

from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import replace
from typing import NamedTuple

from dense_armor_ros.errors import InputError
from dense_armor_ros.inspection.inspector import Inspector
from dense_armor_ros.inspection.taught_pose import TaughtPose
from dense_armor_ros.nodes.background import BackgroundExecutor


class _Fit(NamedTuple):
    pose: TaughtPose
    pictures: list[object]  # those that the pose had at the start
    future: Future[TaughtPose]

    @property
    def is_current(self) -> bool:
        return self.pictures == [*self.pose.good, *self.pose.bad]


class BackgroundInspector(Inspector):
    """Call `advance` steadily. Until a pose's fit is done, its last one judges."""

    _running: _Fit | None = None

    def fit(self, index: int, if_due: bool = False) -> None:
        """Left to `advance`."""

    def index_of(self, joints: Mapping[str, float]) -> int:
        """Raises InputError for a pose that has not been taught."""
        return self._index(joints)

    def awaits_fit(self, joints: Mapping[str, float], first: bool = False) -> bool:
        """Whether a fit of this pose is under way or due. With `first`, one without which it cannot judge."""
        try:
            pose = self.model.poses[self._index(joints)]
        except InputError:
            return False
        return any(each is pose and not (first and each.model) for each in self._due())

    def advance(self) -> int | None:
        """Fit one pose at a time. Gives the index of one that is done, or raises what its fit raised."""
        due, running = self._due(), self._running
        if running and not (running.pose in due and running.is_current):
            running.future.cancel()
            running = self._running = None
        if running and running.future.done():
            index, self._running = self.model.poses.index(running.pose), None
            running.pose.due = False  # a fit that failed is tried again with the next picture
            self.model.poses[index] = running.future.result()
            return index
        if due and not running:
            pose = due[0]
            unfitted = replace(pose, good=list(pose.good), model=None, fitted=0)
            self._running = _Fit(
                pose, [*pose.good, *pose.bad], BackgroundExecutor().submit(_fitted, unfitted)
            )
        return None

    def _due(self) -> list[TaughtPose]:
        taught = (pose for pose in self.model.poses if isinstance(pose, TaughtPose))
        return [pose for pose in taught if pose.due and len(pose.good) >= self.settings.least_parts]


def _fitted(pose: TaughtPose) -> TaughtPose:
    pose.fit()
    if pose.model:  # these take seconds the first time, and are kept
        pose.peaks()
        pose.model.read(pose.good[-1])
    return pose
