"""Takes whole turns off angles, which a driver may count anew at each start."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from dense_armor_ros.sync.timeline import ODOMETRY_JOINTS

_NEAR_TURNS = 0.15  # a position this near the known range belongs to it
_MOST_TURNS = 2.5  # positions beyond this many turns are in some other unit, or a wheel's


class TurnAligner:
    """Moves a joint that lies far outside its known range by whole turns, if that brings it there.

    >>> aligner = TurnAligner(("wrist", "elbow"), np.array([[0.5, -1.0], [1.0, -2.0]]))
    >>> aligner.aligned(("wrist", "elbow"), np.array([7.0, 1.0]), print).round(2).tolist()
    wrist reads 1 full turn more than in learning: that is taken off
    [0.72, 1.0]
    """

    def __init__(
        self, names: Sequence[str] = (), poses: np.ndarray | None = None, grows: bool = False
    ) -> None:
        """`poses` holds the known positions of `names`. If it `grows`, each aligned pose adds to them."""
        self._ranges: dict[str, tuple[float, float]] = {}
        self._grows = grows
        for pose in () if poses is None or not len(poses) else (poses.min(axis=0), poses.max(axis=0)):
            self._widen(names, pose)

    def aligned(self, names: Sequence[str], pose: np.ndarray, note: Callable[[str], None]) -> np.ndarray:
        pose = pose.copy()
        for column, (name, position) in enumerate(zip(names, pose.tolist(), strict=True)):
            low, high = self._ranges.get(name, (position, position))
            if max(low - position, position - high) > _NEAR_TURNS * math.tau and (turn := self._turn(name)):
                edge, near = high if position > high else low, _NEAR_TURNS * turn
                turns = int(math.copysign(math.ceil((abs(position - edge) - near) / turn), position - edge))
                if turns and low - near <= position - turns * turn <= high + near:
                    pose[column] -= turns * turn
                    amount = (
                        f"{abs(turns)} full turn{'s' * (abs(turns) > 1)} {'more' if turns > 0 else 'less'}"
                    )
                    note(f"{name} reads {amount} than in learning: that is taken off")
        if self._grows:
            self._widen(names, pose)
        return pose

    def _turn(self, name: str) -> float:
        """A turn in this joint's unit, told by the sizes of all the positions. 0 if it is no such angle."""
        if name in ODOMETRY_JOINTS or "wheel" in name.lower():
            return 0.0
        sizes = {each: max(-low, high) for each, (low, high) in self._ranges.items()}
        turn = math.tau if np.median([*sizes.values()]) < 1.5 * math.tau else 360.0
        return turn if sizes[name] < _MOST_TURNS * turn else 0.0

    def _widen(self, names: Sequence[str], pose: np.ndarray) -> None:
        for name, position in zip(names, pose.tolist(), strict=True):
            if math.isfinite(position):
                low, high = self._ranges.get(name, (position, position))
                self._ranges[name] = min(low, position), max(high, position)
