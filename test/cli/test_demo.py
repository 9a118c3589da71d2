"""The demo, run as a user runs it."""

import contextlib
import os
import re
import signal
from pathlib import Path

import cv2
import pytest

LINE = re.compile(r"^ *([\d.]+) s  (cell|monitor|guard|operator) +(.*)$", re.MULTILINE)


def start_demo(ros, *options):
    return ros.python("-m", "dense_armor_ros", "demo", *options)


def nodes_of(demo):
    """The process ids of the demo's living nodes."""
    found = []
    for command in Path("/proc").glob("[0-9]*/cmdline"):
        with contextlib.suppress(OSError):
            if f"__ns:=/demo_{demo.popen.pid}\0".encode() in command.read_bytes():
                found.append(int(command.parent.name))
    return found


def test_each_fault_is_named_and_stops_the_arm_until_a_reset_and_a_video_is_left(ros, tmp_path):
    demo = start_demo(ros, "--learn-seconds", "24")
    assert demo.popen.wait(300) == 0, demo.output
    lines = LINE.findall(demo.output)
    faults = [float(t) for t, who, words in lines if who == "cell" and "normally" not in words]
    alarms = [(float(t), words) for t, _, words in lines if words.startswith("ALARM")]
    for start, cause in zip(faults, ("intrusion", "joint_mismatch", "camera_covered"), strict=True):
        assert any(start < t < start + 2 and cause in words for t, words in alarms), demo.output
        steps = [words for t, who, words in lines if who in ("guard", "operator") and float(t) > start]
        assert steps[0].startswith("stop") and steps[steps.index("go") - 1] == "calls guard/reset", (
            demo.output
        )
    assert all(any(start < t < start + 6 for start in faults) for t, _ in alarms), demo.output
    video = cv2.VideoCapture(str(tmp_path / "demo_output/overlay.mp4"))
    assert video.get(cv2.CAP_PROP_FRAME_COUNT) / video.get(cv2.CAP_PROP_FPS) > 40
    assert video.read()[1].shape == (480, 640, 3)
    assert cv2.imread(str(tmp_path / "demo_output/events.jpg")) is not None
    assert nodes_of(demo) == [] and not list(tmp_path.rglob("*.latch"))


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 0), (signal.SIGKILL, -signal.SIGKILL)])
def test_the_nodes_keep_to_loopback_and_end_with_the_demo(ros, number, status):
    demo = start_demo(ros)
    ros.until(lambda: "monitor  learning" in demo.output, "the demo to start")
    nodes = nodes_of(demo)
    assert len(nodes) == 3
    for node in nodes:
        environment = Path(f"/proc/{node}/environ").read_bytes()
        assert re.search(rb"ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST\0|ROS_LOCALHOST_ONLY=1\0", environment)
        assert f"ROS_DOMAIN_ID={os.environ['ROS_DOMAIN_ID']}\0".encode() not in environment
    assert demo.stop(number) == status
    assert "Traceback" not in demo.output
    ros.until(lambda: not nodes_of(demo), "the nodes to end")


def test_a_node_that_dies_ends_the_demo_with_one_line(ros):
    demo = start_demo(ros)
    os.kill(ros.until(lambda: nodes_of(demo), "a node")[0], signal.SIGKILL)
    assert demo.wait() == 2
    assert re.search(r"^error: the \w+ node ended .* Read demo_output/\w+\.log\.$", demo.output, re.MULTILINE)
    assert nodes_of(demo) == []
