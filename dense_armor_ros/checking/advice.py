"""What to do next about a model."""

import numpy as np

from dense_armor_ros.checking.alarms import hourly_bound
from dense_armor_ros.checking.assessment import Assessment

_WEAK_SHARE = 0.8  # of the faults
_BLIND_SHARE = 0.5  # of the things in a place
_WORTHWHILE = 0.05  # change in the mean share caught
_REMEDIES = {
    "intrusion": "learn more cycles, and keep what changes between them out of view or in `ignore`",
    "part_missing": "learn at least six cycles with joints, and bring the camera nearer to the part",
    "joint_mismatch": "learn more motion, and let the robot's motion fill more of the camera's view",
    "camera_frozen": "turn the camera's noise reduction off, or learn with joints",
    "camera_covered": "learn without dark or blank stretches",
    "camera_blurred": "focus the lens, give it more light, and learn anew",
    "camera_moved": "fasten the camera, keep some still background in view, and learn anew",
}


def next_steps(found: Assessment) -> list[str]:
    """The most pressing first."""
    steps, jointless = [], not found.model.mount.joints
    if jointless:
        steps.append("to catch jams and slips, record the joints or the odometry too, and learn anew")
    if found.unlike:
        steps.append(
            "look at the recordings that are unlike the rest: learn more of such work if it is normal, "
            "and else leave them out"
        )
    if found.false_alarms:
        steps.append(
            "to quiet false alarms, mark them in the page of `replay --report`, "
            "and give the marks to `learn --extend`"
        )
    steps += [
        f"to catch more of {cause}, {_REMEDIES[cause]}"
        for cause, share in found.caught.items()
        if share < _WEAK_SHARE and not (jointless and cause == "joint_mismatch")
    ]
    if blind := np.mean(found.noticed < _BLIND_SHARE):
        steps.append(
            f"it misses most things in {blind:.0%} of the picture: the map of `--report` shows where"
        )
    if not found.replayed:
        return [*steps, "check on normal work from another day: `check --model MODEL RECORDING...`"]
    if (found.hourly_bound or np.inf) > 1 and not found.false_alarms:
        steps.append(f"to show fewer than 1 false alarm an hour, check {hourly_bound(0, 60):.0f} quiet hours")
    return steps + _sensitivity(found)


def _sensitivity(found: Assessment) -> list[str]:
    now = next(each for each in found.trade_off if each.sensitivity == found.settings.sensitivity)
    if now.false_alarms:
        better = [
            each
            for each in found.trade_off
            if not each.false_alarms and each.mean_caught > now.mean_caught - 2 * _WORTHWHILE
        ][-1:]
    else:
        better = [
            each
            for each in found.trade_off
            if not each.false_alarms and each.mean_caught > now.mean_caught + _WORTHWHILE
        ][:1]
    return [
        f"try sensitivity {each.sensitivity:g} on other recordings: here it gives no false alarm, "
        f"and catches {each.mean_caught:.0%} in place of {now.mean_caught:.0%}"
        for each in better
    ]
