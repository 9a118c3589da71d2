"""What the guard does to the robot must not raise an alarm itself."""

import itertools

import pytest
from support import scenes
from support.stories import deliver, traffic_for, watch

from dense_armor_ros.guard.guard import Guard
from dense_armor_ros.guard.policy import Level
from dense_armor_ros.guard.report import MonitorReport
from dense_armor_ros.guard.settings import GuardSettings
from dense_armor_ros.messages.outputs import outlines
from dense_armor_ros.recordings.cell.script import Fault, SimulatedCell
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


@pytest.mark.parametrize(("zone", "level"), [("slow_zones", Level.SLOW), ("stop_zones", Level.STOP)])
def test_in_a_closed_loop_someone_who_reaches_in_is_an_intrusion_in_that_zone_and_no_more(
    monitor, zone, level
):
    cell = SimulatedCell(scenes.SIZE, seed=1, faults=[Fault("intrusion", 4, 8)])
    scene = scenes.Scene(cell.image, lambda t: cell.joints(t)[0])
    guard = Guard(GuardSettings(**{zone: ["right: 0.4,0 1,0 1,1 0.4,1"]}))
    levels, causes = [], set()
    for message in traffic_for(11):
        if verdict := deliver(monitor, scene, message):
            values = {"state": verdict.state, "causes": ",".join(verdict.causes), "score": str(verdict.score)}
            report = MonitorReport.of(values | {"regions": outlines(verdict.mask)})
            guard.update("dense_armor", report, message.t)
            status = guard.status(message.t)
            cell.override.set(message.t, status.speed_scale)
            levels += [status.level] * (message.t > 1)
            causes |= set(verdict.causes)
    assert causes == {"intrusion"}
    after = [Level.GO] if level == Level.SLOW else []
    assert [each for each, _ in itertools.groupby(levels)] == [Level.GO, level, *after]
