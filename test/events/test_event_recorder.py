"""The event recorder, on a made-up clock."""

import csv
import os
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from rosbags.highlevel import AnyReader

from dense_armor_ros.errors import InputError
from dense_armor_ros.events import recorder as event_recorder
from dense_armor_ros.events.folder import EventFolder
from dense_armor_ros.events.recorder import EventRecorder
from dense_armor_ros.frames.encodings import Picture
from dense_armor_ros.messages.decoder import ImageSample
from dense_armor_ros.messages.packing import compressed_message, shrunk
from dense_armor_ros.messages.standard import Header, joint_state_message, read_picture
from dense_armor_ros.messages.topics import JOINT_STATE
from dense_armor_ros.monitor.verdict import Verdict

EPOCH = 1_700_000_000
NOISE = np.random.default_rng(0).integers(0, 255, (48, 64, 3), np.uint8)


def feed(recorder, seconds, alarms, pixels=NOISE, start=0):
    for step in range(start * 5, seconds * 5):
        t, header = EPOCH + step / 5, Header.at(EPOCH + step / 5)
        recorder.add_motion(JOINT_STATE, joint_state_message(header, ["a"], [0.0]), t)
        recorder.add_image(ImageSample(header, Picture(pixels, pixels.shape[1::-1])), None, t)
        alarm = any(first <= step / 5 <= last for first, last in alarms)
        recorder.add_verdict(
            Verdict(t, "alarm", 2.0, "intrusion") if alarm else Verdict(t, "watching", 0.1), t
        )


def record(folder, seconds, alarms, quota=10**9):
    recorder = EventRecorder(folder, quota)
    try:
        feed(recorder, seconds, alarms)
    finally:
        recorder.close()
    assert recorder.take_notes() == []
    log = folder / "events.csv"
    return list(csv.DictReader(log.read_text().splitlines())) if log.exists() else []


def span(bag):
    with AnyReader([bag]) as reader:
        assert set(reader.topics) == {"/image/compressed", "/joint_states"}
        return reader.start_time / 1e9 - EPOCH, reader.end_time / 1e9 - EPOCH


def test_normal_work_leaves_nothing(tmp_path):
    record(tmp_path, 20, [])
    assert not list(tmp_path.iterdir())


def test_each_alarm_has_five_seconds_around_it_and_close_ones_share_a_bag(tmp_path):
    rows = record(tmp_path, 60, [(10, 12), (14, 15), (40, 41)])
    assert [(float(row["start"]) - EPOCH, float(row["end"]) - EPOCH) for row in rows] == [
        (10, 12),
        (14, 15),
        (40, 41),
    ]
    assert rows[0]["recording"] == rows[1]["recording"] != rows[2]["recording"]
    assert span(tmp_path / rows[0]["recording"]) == pytest.approx((5, 20), abs=0.3)
    assert span(tmp_path / rows[2]["recording"]) == pytest.approx((35, 46), abs=0.3)
    assert {row["snapshot"] for row in rows} == {path.name for path in tmp_path.glob("*.jpg")}


def test_of_an_endless_alarm_only_the_start_is_saved(tmp_path):
    (row,) = record(tmp_path, 200, [(10, 200)])
    assert span(tmp_path / row["recording"]) == pytest.approx((5, 45), abs=0.3)


def test_the_quota_deletes_the_oldest_events_and_nothing_of_the_users(tmp_path):
    first, second = (tmp_path / row["recording"] for row in record(tmp_path, 40, [(6, 7), (26, 27)]))
    kept = first.rename(tmp_path / f"{first.name} keep")
    lookalike = tmp_path / "2020-01-01_00-00-00-000_intrusion"
    lookalike.mkdir()
    own = [second / "notes.txt", lookalike / "mine.db3", tmp_path / "big.bin"]
    for file in own:
        file.write_bytes(bytes(10**6))

    rows = record(tmp_path, 140, [(t, t + 1) for t in range(6, 140, 20)], quota=10**6)
    saved = [(tmp_path / row["recording"] / "metadata.yaml").exists() for row in rows[2:]]
    assert saved == sorted(saved)
    assert 2 <= sum(saved) < len(saved)
    assert all(file.exists() for file in [*own, kept / "metadata.yaml"])
    assert list(second.iterdir()) == [second / "notes.txt"]
    ours = [file for file in tmp_path.rglob("*.*") if file not in own and file.parent != kept]
    assert sum(file.stat().st_size for file in ours) <= 10**6


def test_an_event_larger_than_the_quota_is_cut_short_not_lost(tmp_path):
    (row,) = record(tmp_path, 60, [(10, 50)], quota=300_000)
    start, end = span(tmp_path / row["recording"])
    assert start < 10 < end < 20


def test_a_stalled_disk_holds_up_nothing_and_takes_bounded_memory(tmp_path, monkeypatch):
    disk, clip = threading.Event(), event_recorder.Clip
    monkeypatch.setattr(event_recorder, "Clip", lambda path: disk.wait() and clip(path))
    recorder = EventRecorder(tmp_path, 10**9)
    try:
        feed(recorder, 100, [(1, 2)], np.zeros((480, 640, 3), np.uint8))  # 460 MB
        assert "behind" in recorder.take_notes()[0]
    finally:
        disk.set()
        recorder.close()
    (bag,) = (path for path in tmp_path.iterdir() if path.is_dir())
    assert span(bag)[1] < 10


def test_a_failed_write_is_reported_and_the_next_event_is_saved(tmp_path):
    (tmp_path / "events.csv").mkdir()
    recorder = EventRecorder(tmp_path, 10**9)
    try:
        feed(recorder, 20, [(6, 7)])
        deadline = time.monotonic() + 60
        while not (notes := recorder.take_notes()) and time.monotonic() < deadline:
            time.sleep(0.01)
        assert "events.csv" in notes[0]
        (tmp_path / "events.csv").rmdir()
        feed(recorder, 40, [(26, 27)], start=20)
    finally:
        recorder.close()
    assert len((tmp_path / "events.csv").read_text().splitlines()) == 2


def test_a_killed_process_leaves_a_line_a_snapshot_and_the_start_of_the_bag(tmp_path):
    script = (
        "import os, sys, time; sys.path[:0] = sys.argv[2:]; from test_event_recorder import *\n"
        "recorder = EventRecorder(sys.argv[1], 10**9); feed(recorder, 14, [(10, 14)])\n"
        "while recorder._done_bytes < recorder._handed_bytes: time.sleep(0.01)\n"
        "os.kill(os.getpid(), 9)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path, os.path.dirname(__file__)], timeout=120)  # noqa: PTH120
    (row,) = csv.DictReader((tmp_path / "events.csv").read_text().splitlines())
    assert float(row["start"]) - EPOCH == 10 and float(row["end"]) - EPOCH > 13
    assert (tmp_path / row["snapshot"]).is_file()
    (database,) = (tmp_path / row["recording"]).glob("*.db3")
    assert span(database) == pytest.approx((5, 13.6), abs=0.4)
    EventFolder(tmp_path, 0).make_room()
    assert not database.exists()


@pytest.mark.parametrize(
    ("saved", "log"),
    [
        (lambda text: text.rstrip().encode("utf-8-sig"), "events.csv"),
        (lambda text: text.replace(",", ";").encode("cp1252"), "events-2.csv"),
        (lambda text: text.encode("utf-16"), "events-2.csv"),
    ],
    ids=["no last newline", "semicolons", "utf-16"],
)
def test_a_log_that_the_user_has_saved_is_not_spoilt(tmp_path, saved, log):
    record(tmp_path, 4, [(1, 2)])
    labelled = saved((tmp_path / "events.csv").read_text().replace("\n,", "\nopérateur,"))
    (tmp_path / "events.csv").write_bytes(labelled)
    recorder = EventRecorder(tmp_path, 10**9)
    feed(recorder, 9, [(5, 7)])
    recorder.close()
    assert (tmp_path / "events.csv").read_bytes().startswith(labelled)
    last = list(csv.DictReader((tmp_path / log).read_text("utf-8-sig").splitlines()))[-1]
    assert (last["label"], float(last["start"]) - EPOCH, float(last["end"]) - EPOCH) == ("", 5, 7)


def test_a_rosbags_that_cannot_write_events_is_refused_at_the_start(tmp_path, monkeypatch):
    monkeypatch.delattr("rosbags.rosbag2.StoragePlugin")  # as in 0.10
    with pytest.raises(InputError, match="pip install 'rosbags>="):
        EventRecorder(tmp_path, 10**9)


def test_what_a_killed_node_left_half_written_is_cleared_later(tmp_path):
    names = {
        "old": "2020-01-01_00-00-00-000_intrusion",
        "fresh": "2020-01-01_00-00-00-001_intrusion",
        "other": "x",
    }
    for staging, name in names.items():
        (tmp_path / f".unfinished-{staging}" / name).mkdir(parents=True)
        if staging != "fresh":
            os.utime(tmp_path / f".unfinished-{staging}", (0, 0))
    record(tmp_path, 1, [])
    assert {path.name for path in tmp_path.iterdir()} == {".unfinished-fresh", ".unfinished-other"}


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="event_folder"):
        EventRecorder(tmp_path / "file", 10**9)


@pytest.mark.parametrize(
    "picture",
    [
        Picture(np.full((1080, 1920, 3), (200, 90, 10), np.uint8), (1920, 1080)),
        Picture(np.full((512, 640), 30123, np.uint16), (640, 512)),
        Picture(np.full((48, 64, 3), (60000, 300, 7), np.uint16), (64, 48)),
        Picture(np.repeat(np.float32([[1.234, np.nan]]), 320, axis=1).repeat(480, axis=0), (640, 480), True),
    ],
    ids=["1080p", "thermal", "rgb16", "depth"],
)
def test_packing_keeps_values_and_aspect_ratio(picture):
    back = read_picture(compressed_message(Header(), shrunk(picture)), compressed=True)
    assert back.depth == picture.depth
    assert back.size[0] <= 640
    assert back.size[0] / back.size[1] == picture.size[0] / picture.size[1]
    tolerance = 2 if picture.pixels.dtype == np.uint8 else 1e-3
    np.testing.assert_allclose(
        back.pixels[0, [0, -1]], picture.pixels[0, [0, -1]].astype(float), atol=tolerance
    )
