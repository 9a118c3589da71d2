"""A switch that neither flickers nor lingers."""

import math

_SLACK_S = 0.01  # so that jitter in the stamps does not cost a frame


class Debouncer:
    """`on` follows its input once that has held for long enough.

    >>> switch = Debouncer()
    >>> [switch.update(t, t < 3, rise_s=1, fall_s=2) for t in range(6)]
    [False, True, True, True, True, False]
    """

    def __init__(self) -> None:
        self.on = False
        self._high, self._since = False, -math.inf

    @property
    def at_rest(self) -> bool:
        """Whether it is off, and not on its way to on."""
        return not (self.on or self._high)

    def update(self, t: float, high: bool, rise_s: float, fall_s: float, since: float = math.inf) -> bool:
        """If the input has changed, it did so at `t`, or at `since` if that is earlier."""
        if high != self._high:
            self._high, self._since = high, min(t, since)
        if t - self._since >= (rise_s if high else fall_s) - _SLACK_S:
            self.on = high
        return self.on
