"""Follows the offset between the camera's clock and a joint publisher's."""

import math
from collections import deque

from dense_armor_ros.sync.clock import StreamClock

_SETTLING_FRAMES = 10
_FAR_S = 0.2
_FAR_FOR_S = 3.0


class ClockOffset:
    """Camera time minus joint time, as the two clocks read when a prompt frame arrives.

    A late frame says nothing about the clocks, so once settled the offset moves no faster than clocks
    drift, unless a clock has broken off or the frames disagree with it for seconds.
    """

    def __init__(self) -> None:
        self.seconds = math.nan
        self._samples: deque[float] = deque(maxlen=45)
        self._far_for = 0.0

    def reset(self) -> None:
        """Settle anew, keeping the present value until there is a better one."""
        self._samples.clear()
        self._far_for = 0.0

    def update(self, camera: StreamClock, joints: StreamClock, interval: float) -> None:
        """Take the camera's newest frame into account."""
        silence = joints.pace * (camera.arrival - joints.arrival)
        if silence > 2 * joints.period + 0.1 and not math.isnan(self.seconds):
            return
        sample = camera.time - joints.read(camera.arrival)
        shaken = camera.arrival - max(camera.guessed_at, joints.guessed_at) < 1.0
        far = abs(sample - self.seconds) > _FAR_S
        self._far_for = self._far_for + interval if far else 0.0
        if far and (shaken or self._far_for > _FAR_FOR_S):
            self.reset()
        self._samples.append(sample)
        target = sorted(self._samples)[len(self._samples) * 3 // 4]
        if len(self._samples) <= _SETTLING_FRAMES:
            self.seconds = target
        else:
            most = interval * (0.1 if shaken else 0.01)
            self.seconds += min(max(target - self.seconds, -most), most)
