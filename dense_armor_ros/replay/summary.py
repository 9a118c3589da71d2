"""Many recordings' outcomes in one file: a CSV for people, JUnit XML for a CI."""

import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree import ElementTree

from dense_armor_ros.events import log as event_log
from dense_armor_ros.events.table import number, writing_csv
from dense_armor_ros.files.atomic import replacing
from dense_armor_ros.files.sheet import as_text
from dense_armor_ros.replay.outcome import Outcome

COLUMNS = ("recording", "status", "events", "event_seconds", "peak", "causes", "frames", "judged", "remarks")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_JUNIT_TAGS = {
    "alarm": "failure",
    "blind": "failure",
    "error": "error",
    "unjudged": "error",
    "partial": "error",
}


def write_summary(path: Path, outcomes: Sequence[Outcome]) -> None:
    """One row for each recording."""
    with writing_csv(path, COLUMNS) as add_row:
        for outcome in outcomes:
            events = [len(outcome.findings), f"{outcome.event_seconds:.2f}", number(outcome.peak)]
            remarks = as_text(outcome.error or "; ".join(outcome.caveats))
            tally = [" ".join(outcome.causes), outcome.frames, outcome.judged, remarks]
            add_row([as_text(str(outcome.recording)), outcome.status, *events, *tally])


def write_events(path: Path, outcomes: Sequence[Outcome], snapshots: str) -> None:
    """One row for each event, in the form that `teach` reads. `snapshots` is their folder's name."""
    with writing_csv(path, event_log.COLUMNS) as add_row:
        for outcome in outcomes:
            for finding in outcome.findings:
                snapshot = finding.snapshot and f"{snapshots}/{finding.snapshot}"
                add_row(event_log.event_row(finding.event, str(outcome.recording.absolute()), "", snapshot))


def write_junit(path: Path, outcomes: Sequence[Outcome]) -> None:
    """One test case for each recording. An event fails it; it is an error unless it could be judged."""
    tags = [_JUNIT_TAGS.get(outcome.status) for outcome in outcomes]
    counts = {"tests": len(tags), "failures": tags.count("failure"), "errors": tags.count("error")}
    attributes = {"name": "dense_armor_ros"} | {key: str(count) for key, count in counts.items()}
    root = ElementTree.Element("testsuites", attributes)
    suite = ElementTree.SubElement(root, "testsuite", attributes)
    for outcome, tag in zip(outcomes, tags, strict=True):
        case = ElementTree.SubElement(suite, "testcase", classname="replay", name=str(outcome.recording))
        if tag:
            failure = ElementTree.SubElement(case, tag, type=outcome.status, message=str(outcome))
            failure.text = "\n".join([*map(str, outcome.findings), *outcome.caveats])
        ElementTree.SubElement(case, "system-out").text = "\n".join([*outcome.caveats, *outcome.notes])
    ElementTree.indent(root)
    text = _NOT_IN_XML.sub("?", ElementTree.tostring(root, "unicode"))
    with replacing(path) as fresh:
        fresh.write_text(f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n', "utf-8")
