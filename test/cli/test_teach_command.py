import csv
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from support import bags, cell_bags, scenes
from support.commands import refusal, rows, run

from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.recordings.cell.script import Fault, SimulatedCell

pytest.importorskip("sklearn")

THINGS = {
    "forklift": ((235, 180, 20), "box", 0.15),
    "dropped part": ((200, 40, 160), "ball", 0.0),
    "stranger": ((30, 200, 60), "box", 0.1),
}
FAULTS = {"operator": "intrusion", "covered": "camera_covered", "jam": "joint_mismatch"}
TAUGHT = ["operator", "forklift", "dropped part"] * 4
LATER = ["forklift", "operator", "dropped part", "stranger", "operator", "covered"]
SPACING = 3.7  # seconds, out of step with the arm's cycle


def record(path, happenings, seed):
    """A bag in which each thing happens in turn, for two seconds."""
    rng, starts = np.random.default_rng(seed), cell_bags.START + 2 + SPACING * np.arange(len(happenings))
    timed = list(zip(happenings, starts, strict=True))
    cell = SimulatedCell(
        faults=[Fault(FAULTS[name], start, start + 2) for name, start in timed if name in FAULTS]
    )
    scene = scenes.Scene(cell.image)
    for name, start in timed:
        if name in THINGS:
            colour, shape, speed = THINGS[name]
            place = rng.uniform((0.1, 0.6), (0.3, 0.85))
            thing = scenes.intruder(np.array(colour) * rng.uniform(0.9, 1.05), shape, speed, place)
            scene = scene.seen(thing, start, start + 2)
    world = SimpleNamespace(image=scene.image, joints=cell.joints)
    return bags.write_ros2(path, bags.cell_messages(world, cell_bags.START, starts[-1] + SPACING))


def replayed(bag, model, *options):
    log = bag.with_suffix(".csv")
    assert run("replay", bag, "--model", model, "--events", log, *options).status == 0
    return rows(log)


def save(path, events):
    """As a German spreadsheet does."""
    with path.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.DictWriter(file, events[0], delimiter=";")
        writer.writeheader()
        writer.writerows(
            row | {key: row[key].replace(".", ",") for key in ("start", "end")} for row in events
        )
    return path


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teach")
    model = shutil.copy(cell_bags.model(), folder / "model.npz")
    found = replayed(record(folder / "taught", TAUGHT, 0), model)
    events = [row | {"label": label} for row, label in zip(found, TAUGHT, strict=True)]
    gone = events[0] | {"recording": "deleted_by_the_quota"}
    done = run("teach", save(folder / "labelled.csv", [*events, gone]), "--model", model)
    assert done.status == 0, done
    return SimpleNamespace(
        model=model, events=events, said=done.out, later=record(folder / "later", LATER, 1)
    )


def test_teach_reports_accuracy_by_event_and_what_it_left_out(taught):
    assert "cross-validated accuracy: 100% (12 of 12 events)" in taught.said
    assert "line 14" in taught.said and "too few to rely on" in taught.said
    assert Model.load(taught.model).labeller.classes == ("dropped part", "forklift", "operator")


def test_later_events_carry_their_label_or_none(taught):
    labels = [row["predicted"] for row in replayed(taught.later, taught.model)]
    assert labels == [name if name in TAUGHT else "" for name in LATER]


def test_muted_classes_raise_nothing_and_all_else_still_does(taught):
    muted = ("--mute", "operator", "--mute", "forklift", "--mute", "camera_covered")
    events = [(row["cause"], row["predicted"]) for row in replayed(taught.later, taught.model, *muted)]
    assert events == [("intrusion", "dropped part"), ("intrusion", ""), ("camera_covered", "")]


def test_a_failed_teach_leaves_the_model_as_it_was(taught):
    before, sheet = taught.model.read_bytes(), taught.model.with_name("other.csv")
    covered = replayed(taught.later, taught.model)[-1] | {"label": "cleaning"}
    assert "no event can be taught" in refusal("teach", save(sheet, [covered]), "--model", taught.model)
    forgetful = refusal("teach", save(sheet, taught.events[:1]), "--model", taught.model)
    assert "would forget dropped part, forklift" in forgetful
    assert taught.model.read_bytes() == before
