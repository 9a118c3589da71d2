"""Bad input gives one line and exit 2, and costs the user nothing."""

import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
from support import bags, cell_bags
from support.cell_bags import bag, model
from support.commands import refusal, run

from dense_armor_ros.messages.topics import COMPRESSED_IMAGE, IMAGE

NOISE = np.random.default_rng(0).bytes(5000)
FOREIGN = {"empty.mcap": b"", "empty.mp4": b"", "noise.db3": NOISE, "noise.mp4": NOISE, "noise.bag": NOISE}
FOREIGN |= {"notes.txt": b"text\n" * 2000, "start.mcap": b"\x89MCAP0\r\n", "missing": None, "new\nline": b""}


@pytest.mark.parametrize("name", FOREIGN)
def test_a_missing_empty_or_foreign_recording(name, tmp_path):
    if FOREIGN[name] is not None:
        (tmp_path / name).write_bytes(FOREIGN[name])
    for command in (["replay", "--csv"], ["learn", "--output"]):
        assert name.replace("\n", " ") in refusal(*command, tmp_path / "out", tmp_path / name)
    assert not (tmp_path / "out").exists()


@pytest.mark.skipif(cv2.__version__.startswith("4.5."), reason="it cannot silence FFmpeg")
def test_no_library_adds_lines_of_its_own(tmp_path):
    (tmp_path / "a.mp4").write_bytes(NOISE)
    done = subprocess.run(
        [sys.executable, "-m", "dense_armor_ros", "replay", tmp_path / "a.mp4"], capture_output=True
    )
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, b"", 1)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--image-topic", "/wrist"], bags.CAMERA),
        (["--sensitivity", "high"], "'sensitivity' must be a number"),
        (["--jobs", "0"], "--jobs"),
        (["--fps", "nan"], "--fps"),
        (["--csv", ""], "--csv"),
        (["--bag-topics", "masks"], "motion_mask"),
        (["--params-file", "absent.yaml"], "absent.yaml"),
        (["--model", __file__], "test_bad_commands.py"),
        (["--csv", f"{__file__}/a.csv"], "cannot write"),
        (["--speed", "2"], "replay --help"),
    ],
)
def test_a_wrong_option(options, words):
    assert words in refusal("replay", bag("short"), *options)


def test_a_wrong_command_lists_the_right_ones():
    assert "replay" in refusal("repaly")
    assert "COMMAND" in refusal()


def test_a_bag_whose_images_cannot_be_decoded_says_why(tmp_path):
    message = (1, "/video", COMPRESSED_IMAGE, bags.compressed("theora", NOISE))
    assert "'theora'" in refusal("replay", bags.write_ros2(tmp_path / "a", [message]))


def test_a_failed_run_leaves_every_output_as_it_was(tmp_path):
    names = {"csv": "a.csv", "bag": "bag", "video": "a.avi", "report": "a.html", "junit": "a.xml"}
    outputs = [text for option, name in names.items() for text in (f"--{option}", tmp_path / "out" / name)]
    start = cell_bags.messages("short")[:30]
    good = bags.write_ros2(tmp_path / "good", start)
    for _ in range(2):
        assert run("replay", good, "--model", model(), *outputs).status == 0
    shutil.copy(model(), tmp_path / "out")

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in (tmp_path / "out").rglob("*")}

    before = contents()
    square = bags.compressed("", cv2.imencode(".png", np.zeros((99, 99), np.uint8))[1].tobytes())
    bad = bags.write_ros2(
        tmp_path / "bad", [*start, (start[-1][0] + 1, bags.CAMERA, COMPRESSED_IMAGE, square)]
    )
    assert "99x99" in refusal("replay", bad, "--model", model(), *outputs)
    few = bags.write_ros2(tmp_path / "few", [(1, "/a", IMAGE, bags.image("mono8", 9, 9, 9, bytes(81)))])
    assert "too little" in refusal("learn", few, "--output", tmp_path / "out" / model().name)
    assert contents() == before


def test_an_output_never_replaces_an_input_or_another_output(tmp_path):
    recording, weights = shutil.copytree(bag("short"), tmp_path / "in"), shutil.copy(model(), tmp_path)
    other = shutil.copytree(bag("short"), tmp_path / "other")
    (tmp_path / "link").symlink_to(weights)
    for options in (
        ["--bag", recording],
        ["--bag", tmp_path],
        ["--bag", other],
        ["--csv", recording / "metadata.yaml"],
        ["--csv", other / "short.mcap"],
        ["--report", tmp_path / "link"],
        ["--csv", tmp_path / "a", "--report", tmp_path / "a"],
        ["--csv", tmp_path / "a" / "b", "--bag", tmp_path / "a"],
    ):
        refusal("replay", recording, "--model", weights, *options)
    refusal("learn", recording, "--output", recording / "short.mcap")
    assert run("replay", recording, "--model", weights, "--csv", recording / "scores.csv").status == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "mac_roman", "utf-16", "utf-32-be"])
@pytest.mark.parametrize("text", ["label;recording\r\nopérateur;a\r\n", 'x\r"Recording"\t"Label"\ra\té\r'])
def test_no_output_replaces_labelled_events(tmp_path, text, encoding):
    events = tmp_path / "events.csv"
    events.write_bytes(text.encode(encoding))
    for command in ("replay --events", "replay --csv", "replay --summary", "replay --report", "learn -o"):
        assert "holds labels" in refusal(*command.split(), events, tmp_path / "shift")


def test_only_a_model_of_its_own_kind_replaces_a_model(tmp_path):
    weights = shutil.copy(model(), tmp_path)
    for command in ("replay --csv", "replay --report", "replay --pipeline chain --save"):
        assert "holds 'monitor model'" in refusal(*command.split(), weights, bag("short"))
    for _ in range(2):
        assert run("replay", bag("short"), "--pipeline", "chain", "--save", tmp_path / "p.npz").status == 0
    assert "holds 'pipeline model'" in refusal("learn", bag("short"), "--output", tmp_path / "p.npz")


def test_events_without_labels_are_replaced(tmp_path):
    (tmp_path / "events.csv").write_text("label,recording\n,monday\n")
    assert run("replay", bag("short"), "--events", tmp_path / "events.csv").status == 0


def test_no_output_replaces_a_mask_or_the_parameter_file(tmp_path):
    mask, file = tmp_path / "mask.png", tmp_path / "node.yaml"
    cv2.imwrite(str(mask), 255 * np.eye(2, dtype=np.uint8))
    file.write_text(f"/**:\n  ros__parameters:\n    watch: {mask}\n")
    for command in (["replay", "--csv"], ["learn", "-o"]):
        for rest in ([mask, "--ignore", mask], [mask, "--params-file", file], [file, "--params-file", file]):
            assert "would replace an input" in refusal(*command, *rest, tmp_path / "shift")


@pytest.mark.parametrize("command", [[], ["learn"], ["replay"]])
def test_help_loads_no_heavy_library(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "dense_armor_ros", *command, "--help"]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert (
        "usage: dense-armor-ros" in done.stdout and "argparse" in done.stderr and "numpy" not in done.stderr
    )


def test_a_command_runs_on_one_thread():
    script = (
        "import os; [os.environ.pop(name) for name in list(os.environ) if 'THREADS' in name]\n"
        "from dense_armor_ros.cli.main import main; main(['replay', 'missing'])\n"
        "import cv2; print(cv2.getNumThreads(), len(os.listdir('/proc/self/task')))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "1 1\n"
