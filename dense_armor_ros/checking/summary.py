"""An assessment in lines for the user, and as plain data."""

import math
from collections import Counter
from typing import Any

from dense_armor_ros.checking.advice import next_steps
from dense_armor_ros.checking.alarms import CONFIDENCE
from dense_armor_ros.checking.assessment import Assessment, Tally
from dense_armor_ros.monitor.trials.faults import FAULTS
from dense_armor_ros.monitor.trials.record import DEADLINE_S

_MOST_LISTED = 10  # false alarms


def short_form(found: Assessment) -> list[str]:
    shares = ", ".join(f"{cause} {share:.0%}" for cause, share in found.caught.items())
    return [
        f"made-up faults caught in held-out passes: {shares or 'not measured'}",
        _false_alarms(found),
        *_oddities(found),
        "next: `check --model MODEL RECORDING...` tries it on other work, and says what to do",
    ]


def long_form(found: Assessment) -> list[str]:
    lines = [_basis(found), f"{'cause':<16}{'caught':>6}{'':12}{'delay':>6}  faults"]
    for cause, tally in found.by_cause.items():
        kinds = [(name, each) for name, each in found.by_kind.items() if FAULTS[name].cause == cause]
        delay = "-" if tally.delay is None else f"{tally.delay:.2f} s"
        lines.append(
            f"{cause:<16}{tally.share:>6.0%}  {f'{tally.caught} of {tally.trials}':<10}{delay:>6}  "
            + (", ".join(f"{name} {each.caught}/{each.trials}" for name, each in kinds) or "it has no joints")
        )
    lines += [f"{cause:<16}not measured: {reason}" for cause, reason in found.not_measured.items()]
    lines.append(_false_alarms(found))
    for each in found.false_alarms[:_MOST_LISTED]:
        lines.append(
            f"  {each.recording}: {each.cause}" + ("" if each.start is None else f" at {each.start:.1f} s")
        )
    return [*lines, *_oddities(found), *(f"next: {step}" for step in next_steps(found))]


def as_data(found: Assessment) -> dict[str, Any]:
    """For JSON. docs/check.md describes the keys."""
    return {
        "caught": found.caught,
        "false_alarms": len(found.false_alarms),
        "minutes": found.minutes,
        "hourly_bound": found.hourly_bound,
        "basis": "recordings" if found.replayed else "held_out",
        "sensitivity": found.settings.sensitivity,
        "causes": {cause: tally._asdict() for cause, tally in found.by_cause.items()},
        "faults": {name: _fault_data(name, tally) for name, tally in found.by_kind.items()},
        "not_measured": found.not_measured,
        "alarms": [each._asdict() for each in found.false_alarms],
        "dead": found.dead,
        "unlike": found.unlike,
        "learned": list(found.learned),
        "trade_off": [each._asdict() for each in found.trade_off],
        "noticed": [[None if math.isnan(each) else each for each in row] for row in found.noticed.tolist()],
        "summary": [_basis(found), _false_alarms(found)],
        "next": next_steps(found),
    }


def _fault_data(name: str, tally: Tally) -> dict[str, Any]:
    return {"cause": FAULTS[name].cause, **tally._asdict()}


def _basis(found: Assessment) -> str:
    work = "the recordings" if found.replayed else "passes that were held out in learning"
    return (
        f"made-up faults in {work}, at sensitivity {found.settings.sensitivity:g}; "
        f"caught means that the alarm rose within {DEADLINE_S:g} s"
    )


def _false_alarms(found: Assessment) -> str:
    if found.hourly_bound is None:
        return "false alarms: not measured, for lack of normal work"
    causes = Counter(each.cause for each in found.false_alarms).most_common()
    named = f" ({', '.join(f'{count} {cause}' for cause, count in causes)})" if causes else ""
    count, bound = (
        f"{len(found.false_alarms)} in {found.minutes:.1f} min{named}",
        math.ceil(found.hourly_bound),
    )
    if found.replayed:
        return f"false alarms: {count}, so at most {bound} an hour in such work ({CONFIDENCE:.0%} sure)"
    return (
        f"false alarms: {count}, which cannot rule out {bound} an hour. "
        "The thresholds were set on this work, so other work may give more."
    )


def _oddities(found: Assessment) -> list[str]:
    return [
        *(f"dead check: {name}: {reason}" for name, reason in found.dead.items()),
        *(f"unlike the rest: {name}: {reason}" for name, reason in found.unlike.items()),
    ]
