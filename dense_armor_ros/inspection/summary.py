"""Says in words how a pose stands, and what it is expected to pass and to stop."""

from dense_armor_ros.inspection.model_file import Pose
from dense_armor_ros.inspection.settings import InspectorSettings
from dense_armor_ros.inspection.taught_pose import TaughtPose
from dense_armor_ros.inspection.threshold import to_score

_SENSITIVITIES = (0.5, 0.7, 0.85, 1.0, 1.2, 1.4, 2.0)


def pose_standing(pose: Pose, settings: InspectorSettings) -> str:
    """What follows `pose N` in one line."""
    words = f"has {pose.count} good part{'s' * (pose.count != 1)}"
    if not pose.region.mask.all():
        words += f" in {pose.region.mask.mean():.0%} of the picture"
    if (lacking := settings.least_parts - pose.count) > 0:
        return f"{words}, and needs {lacking} more before it is judged"
    if not isinstance(pose, TaughtPose):
        return f"{words}, from a model of format 1. Taught anew, it stops more bad parts"
    if pose.taught > len(pose.good):
        words += f", kept of {pose.taught}"
    if pose.model is None:
        return words
    peaks = pose.peaks()
    passed, made_up, bad = peaks.counts(settings.sensitivity)
    words += f": expect it to pass {_share(passed, len(peaks.good))} good parts"
    words += f", and to stop {_share(made_up, len(peaks.made_up))} made-up defects"
    return words + (f" and {_share(bad, len(peaks.bad))} bad parts" if pose.bad else "")


def pose_details(pose: Pose, settings: InspectorSettings) -> list[str]:
    """A line for each picture that needs a look, and with bad parts, what other sensitivities would do."""
    if not isinstance(pose, TaughtPose):
        return []
    lines = [f"set aside, as dark or unlike the rest: {picture.name}" for picture in pose.set_aside]
    if pose.model is None or not pose.bad:
        return lines
    peaks = pose.peaks()
    scores = to_score(peaks.bad, peaks.threshold()) * settings.sensitivity
    passing = ((picture, score) for picture, score in zip(pose.bad, scores, strict=True) if score <= 1)
    lines += [f"a bad part that passes, with {score:.2f}: {picture.name}" for picture, score in passing]
    for sensitivity in _SENSITIVITIES:
        passed, _, stopped = peaks.counts(sensitivity)
        good, bad = passed / len(peaks.good), stopped / len(peaks.bad)
        lines.append(
            f"sensitivity {sensitivity:.2f} passes {good:4.0%} of good parts and stops {bad:4.0%} of bad"
        )
    return lines


def _share(count: int, total: int) -> str:
    return f"{count} of {total} ({count / total:.0%})"
