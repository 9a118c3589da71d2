"""From a shift's report, through the files that the browser saves, to a better model."""

import shlex
import shutil
from types import SimpleNamespace

import pytest
from support import bags, cell_bags, scenes
from support.commands import refusal, rows, run
from support.reports import ReportPage

from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.training.learner import Learner
from dense_armor_ros.recordings.cell.script import Fault, SimulatedCell

START = cell_bags.START
LAMP = scenes.intruder((250, 40, 200), "ball", 0.0, (0.2, 0.75))


def record(path, lamp_times, fault_time):
    """A signal lamp that learning never saw lights up at times, and once someone reaches in."""
    cell = SimulatedCell(faults=[Fault("intrusion", START + fault_time, START + fault_time + 2)])
    scene = scenes.Scene(cell.image)
    for time in lamp_times:
        scene = scene.seen(LAMP, START + time, START + time + 3)
    world = SimpleNamespace(image=scene.image, joints=cell.joints)
    return bags.write_ros2(path, bags.cell_messages(world, START, START + max(*lamp_times, fault_time) + 5))


@pytest.fixture(scope="module")
def shift(tmp_path_factory):
    folder = tmp_path_factory.mktemp("marking")
    model, bag = shutil.copy(cell_bags.model(), folder / "cell.npz"), record(folder / "shift", (2, 7, 18), 13)
    outputs = "--report", folder / "shift.html", "--events", folder / "events.csv"
    assert run("replay", bag, "--model", model, *outputs).status == 0
    return SimpleNamespace(folder=folder, model=model, bag=bag, events=rows(folder / "events.csv"))


def marked(shift, tmp_path, labels, recording=None):
    lines = [
        f"{label},{recording or e['recording']},{e['start']},{e['end']}"
        for label, e in zip(labels, shift.events, strict=True)
    ]
    (tmp_path / "marks.csv").write_text("\n".join(["label,recording,start,end", *lines]))
    return tmp_path / "marks.csv"


@pytest.fixture
def unfitted(shift, monkeypatch):
    """The stamps that `learn` takes. It skips the fit, and so tests the model that it was given."""
    stamps = []
    monkeypatch.setattr(Learner, "process", lambda self, image, stamp, *_, **__: stamps.append(stamp))
    monkeypatch.setattr(Learner, "finish", lambda self, **_: Model.load(shift.model))
    return stamps


def test_one_round_in_the_page_ends_the_false_alarms_and_keeps_the_catch(shift, browser, monkeypatch):
    page = ReportPage(browser, shift.folder / "shift.html")
    page.press("n", "n", "r", "n")
    page.drag("#region-picture", (0.02, 0.02), (0.15, 0.15))
    saved = page.download("#save-marks").parent
    shutil.copy(page.download("#save-regions"), saved)
    monkeypatch.chdir(saved)
    done = run(*shlex.split(page.text("#commands").splitlines()[0])[1:])
    assert done.status == 0 and "marked real: 1 of 1 still caught" in done.out, done
    assert "marked normal: 3 of 3 now quiet" in done.out
    later, found = record(saved / "later", (3.5,), 9), saved / "later.csv"
    for model, events in ((shift.model, 2), (shift.folder / "cell-2.npz", 1)):
        assert run("replay", later, "--model", model, "--events", found).status == 0
        assert len(rows(found)) == events
    assert float(rows(found)[0]["start"]) - float(shift.events[2]["start"]) == pytest.approx(9 - 13, abs=1)


def test_the_command_in_the_page_carries_the_settings_of_the_replay(
    shift, browser, tmp_path, unfitted, monkeypatch
):
    settings = [
        "--sensitivity",
        "1.1",
        "--trigger-seconds",
        "0.2",
        "--release-seconds",
        "0.6",
        "--mute",
        "cart",
    ]
    assert (
        run("replay", shift.bag, "--model", shift.model, "--report", tmp_path / "a.html", *settings).status
        == 0
    )
    page = ReportPage(browser, tmp_path / "a.html")
    page.press("n")
    monkeypatch.chdir(page.download("#save-marks").parent)
    command = shlex.split(page.text("#commands").splitlines()[0])[1:]
    assert "--sensitivity=1.1" in command and run(*command).status == 0


def test_only_the_normal_stretches_are_learned_even_if_the_shift_is_named_too(shift, tmp_path, unfitted):
    marks = marked(shift, tmp_path, ["normal", "", "real", ""])
    done = run("learn", shift.bag, marks, "--extend", shift.model, "--output", tmp_path / "new.npz")
    assert done.status == 0 and "marked normal: 0 of 1 now quiet" in done.out, done
    start, end = (float(shift.events[0][key]) for key in ("start", "end"))
    assert (unfitted[0] - start, unfitted[-1] - end) == pytest.approx((-0.5, 0), abs=0.11)


def test_a_model_that_misses_a_real_event_is_not_written(shift, tmp_path, unfitted):
    marks, model = marked(shift, tmp_path, ["normal", "lamp", "real", ""]), shutil.copy(shift.model, tmp_path)
    done = run("learn", marks, "--extend", model, "--output", model, "--ignore", "0,0.5 0.4,0.5 0.4,1 0,1")
    assert done.status == 2 and "misses the real event of" in done.err and "line 3" in done.err
    assert "marked real: 1 of 2 still caught" in done.out
    assert (tmp_path / "cell.npz").read_bytes() == shift.model.read_bytes()


def test_marks_that_cannot_be_used_are_refused_with_the_reason(shift, tmp_path):
    def learn(marks):
        return refusal("learn", marks, "--extend", shift.model, "--output", tmp_path / "new.npz")

    assert "marks nothing as normal" in learn(marked(shift, tmp_path, ["real"] * 4))
    assert "no labelled event" in learn(shift.folder / "events.csv")
    assert "moved does not exist" in learn(marked(shift, tmp_path, ["normal"] * 4, "moved"))
    assert "names no class" in refusal(
        "teach", marked(shift, tmp_path, ["normal", "real"] * 2), "--model", shift.model
    )


def test_teach_takes_the_classes_from_the_same_file(shift, tmp_path):
    marks = marked(shift, tmp_path, ["lamp", "lamp", "real", "normal"])
    assert run("teach", marks, "--model", shift.model, "--output", tmp_path / "new.npz").status == 0
    assert Model.load(tmp_path / "new.npz").labeller.classes == ("lamp",)
