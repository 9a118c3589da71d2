"""`replay` on many recordings."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import bags, cell_bags
from support.cell_bags import bag, model
from support.commands import refusal, rows, run

from dense_armor_ros.replay.fleet import on_this_machine
from dense_armor_ros.replay.replay import Job

ODD_NAME = "=1+1 <b>&\x01"
RANKING = [("covered", "alarm"), ("reach", "alarm"), ("stops", "blind"), ("bad.mcap", "error")]
RANKING += [(f"'{ODD_NAME}", "partial"), ("fine", "ok")]


@pytest.fixture
def recordings(tmp_path, monkeypatch):
    def stretch(start, stop):
        return [m for m in cell_bags.messages("faulty") if start <= m[0] / 1e9 - bags.EPOCH < stop]

    monkeypatch.chdir(tmp_path)
    bags.write_ros2("fine", stretch(48, 50))
    bags.write_ros2("reach", stretch(50, 52))
    bags.write_ros2("covered", stretch(64, 68))
    bags.write_ros2("stops", stretch(48, 49) + [m for m in stretch(49, 51) if m[1] != bags.CAMERA])
    Path(shutil.copytree("fine", ODD_NAME), "metadata.yaml").unlink()
    Path("bad.mcap").write_text("not a bag")
    return sorted(path.name for path in tmp_path.iterdir())


def check_sweep(recordings, *options):
    outputs = (
        "--summary",
        "summary.csv",
        "--junit",
        "junit.xml",
        "--csv",
        "scores",
        "--events",
        "events.csv",
    )
    done = run("replay", *recordings, "--model", model(), *outputs, *options)
    assert done.status == 2 and "1 of 6 recordings" in done.err and "bad.mcap" in done.err
    assert [(row["recording"], row["status"]) for row in rows(Path("summary.csv"))] == RANKING
    assert done.out.startswith("alarm    covered") and len(rows(Path("events.csv"))) == 3
    assert len({Path(row["snapshot"]).read_bytes() for row in rows(Path("events.csv"))}) == 3
    assert len(list(Path("scores").iterdir())) == 5

    suite = ElementTree.parse("junit.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["6", "3", "2"]
    assert "camera_covered" in suite[0].findtext("failure") and suite[4].get("name") == "=1+1 <b>&?"

    run("replay", "reach", "--model", model(), "--csv", "alone.csv")
    assert rows(Path("scores/reach.csv")) == rows(Path("alone.csv"))


def test_a_sweep_ranks_all_recordings_although_one_is_bad(recordings):
    check_sweep(recordings, "--jobs", 2)


def test_a_dask_cluster_in_another_folder_gives_the_same(recordings):
    distributed = pytest.importorskip("distributed")
    options = {
        "n_workers": 1,
        "threads_per_worker": 2,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(**options, scheduler_kwargs={"dashboard": False}) as cluster:
        with distributed.Client(cluster) as client:
            client.run(os.chdir, "/")
        check_sweep(recordings, "--scheduler", cluster.scheduler_address)


def test_recordings_of_one_name_get_outputs_of_their_own(tmp_path):
    copies = [shutil.copytree(bag("short"), tmp_path / robot / "monday") for robot in ("left", "right")]
    done = run("replay", *copies, "--model", model(), "--csv", tmp_path / "out", "--fail-on-alarm")
    assert done.status == 0 and "2 recordings: 2 ok" in done.out
    assert sorted((tmp_path / "out").rglob("*.csv")) == [
        tmp_path / "out" / r / "monday.csv" for r in ("left", "right")
    ]


def test_a_damaged_model_is_one_error():
    assert "recordings" not in refusal("replay", bag("short"), bag("quiet"), "--model", __file__)


@pytest.mark.parametrize("names", [["normal"], ["normal", "quiet"]], ids=len)
def test_sigterm_stops_the_work_and_leaves_no_unfinished_output(names, tmp_path):
    arguments = ["replay", *map(bag, names), "--model", model(), "--bag", tmp_path / "out", "--jobs", "1"]
    with subprocess.Popen(
        [sys.executable, "-m", "dense_armor_ros", *arguments], stderr=subprocess.PIPE
    ) as process:
        while process.poll() is None and not any(tmp_path.rglob("*.mcap")):
            time.sleep(0.05)
        process.terminate()
        assert (process.stderr.read(), process.wait()) == (b"", 130)
    assert {path.name for path in tmp_path.rglob("*")} <= {"out"}


def test_workers_end_with_a_killed_parent(tmp_path):
    arguments = ["replay", bag("normal"), bag("quiet"), "--model", model(), "--bag", tmp_path, "--jobs", "2"]
    command = [sys.executable, "-m", "dense_armor_ros", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None and len(list(tmp_path.rglob("*.mcap"))) < 2:
            time.sleep(0.05)
        process.kill()
        process.communicate(timeout=60)  # every process that it started holds this pipe
    assert not list(tmp_path.iterdir())


class Crash:
    """Ends the process that unpickles it, as the kernel does one that runs out of memory."""

    def __reduce__(self):
        return os._exit, (9,)


def test_a_worker_that_dies_takes_no_other_recording_with_it():
    jobs = [Job(Path("crash"), Crash()), Job(bag("short"), model())]
    assert [outcome.status for outcome in on_this_machine(jobs, 1)] == ["error", "ok"]
