"""What the guard does to the robot must not raise an alarm itself."""

import pytest
from support import scenes
from support.stories import watch

from dense_armor_ros.recordings.cell.speed import SpeedOverride

# Times and scales. The stops fall in different moves of the cycle.
ORDERS = {
    "slow for a whole carry": [(1.0, 0.3), (15.0, 1.0)],
    "a crawl": [(1.9, 0.05), (12.0, 1.0)],
    "a long stop in mid-swing": [(2.1, 0.0), (14.0, 1.0)],
    "stop and go": [
        (t + 1.1 * step, scale) for t in range(1, 14, 3) for step, scale in enumerate((0.0, 1.0))
    ],
    "slow, then stop": [(0.8, 0.3), (4.0, 0.0), (7.0, 0.3), (9.0, 0.0), (9.1, 1.0)],
}


@pytest.mark.parametrize("orders", ORDERS.values(), ids=ORDERS)
def test_slowing_and_stopping_the_arm_raise_no_alarm(monitor, orders):
    override = SpeedOverride()
    for t, scale in orders:
        override.set(t, scale)

    def program_time(t):
        return override.at(t)[0]

    watch(monitor, scenes.cell().timed(program_time, program_time), 18).is_quiet()
