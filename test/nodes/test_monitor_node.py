"""The monitor node's topics, services, parameters and lifecycle, from another process."""

import math
import shutil
import signal

import numpy as np
import pytest

pytest.importorskip("rclpy")

from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState, GetState
from rcl_interfaces.srv import DescribeParameters
from sensor_msgs.msg import CompressedImage, Image
from std_msgs.msg import Bool, Float32
from support.live import INTRUSION, SIZE, Robot, Watcher
from support.ros import ROOT
from visualization_msgs.msg import MarkerArray

from dense_armor_ros.messages.standard import Header, image_message
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.training.normal_work import Topics
from dense_armor_ros.recordings.cell.script import Fault

ALARM, CALM = ("alarm", "intrusion"), ("watching", "")


def test_an_intruder_shows_on_every_topic_and_the_alarm_is_latched(ros, patient):
    watcher = Watcher(ros, **patient)
    kinds = {"mask": Image, "motion_mask": Image, "overlay": Image, "overlay/compressed": CompressedImage}
    heard = {
        name: ros.listen(kind, f"/dense_armor/{name}")
        for name, kind in (kinds | {"tracks": MarkerArray, "score": Float32}).items()
    }
    robot = Robot(ros, Fault("intrusion", 3, 600)).connect()
    robot.work(3)
    assert {report["state"] for report in watcher.frames} == {"watching"}
    robot.work_until(lambda: watcher.now == ALARM and all(heard.values()), "the alarm")
    robot.work(1)

    assert heard["score"][-1].data > 1
    alarm, overlay = (
        ros.node.get_publishers_info_by_topic(f"/dense_armor/{name}")[0] for name in ("alarm", "overlay")
    )
    assert alarm.endpoint_gid[:12] != overlay.endpoint_gid[:12]  # another participant, so no shared buffer
    assert {"score", "confidence", "lag", "dropped", "skipped", "unusable"} <= set(watcher.frames[-1])
    headers = [report.header for report in watcher.frames]
    for name, encoding in (("mask", "mono8"), ("motion_mask", "mono8"), ("overlay", "rgb8")):
        assert {(image.width, image.height, image.encoding) for image in heard[name]} == {(*SIZE, encoding)}
        assert heard[name][-2].header in headers
        assert any(max(image.data) for image in heard[name][-20:])
    assert bytes(heard["overlay/compressed"][-1].data[:2]) == b"\xff\xd8"
    assert any(len(tracks.markers) > 1 for tracks in heard["tracks"])
    late = ros.listen(Bool, "/dense_armor/alarm", latched=True)
    assert ros.until(lambda: late)[0].data
    watcher.check_clean_exit()


def test_accept_and_sensitivity_act_on_a_running_node(ros, patient):
    watcher, robot = Watcher(ros, **patient), Robot(ros, Fault("intrusion", 2, 600)).connect()
    robot.work_until(lambda: watcher.now == ALARM, "the alarm")
    assert ros.set_parameter("/dense_armor", "ignore", ["0,0 1,0 1,0.02 0,0.02"]).successful
    assert ros.set_parameter("/dense_armor", "release_seconds", 600).successful
    robot.cell.faults = ()
    robot.work(1.5)
    assert watcher.now == ALARM
    assert watcher.trigger("accept").success
    robot.work_until(lambda: watcher.now == CALM, "calm")
    assert ros.set_parameter("/dense_armor", "sensitivity", 10).successful
    robot.work_until(lambda: watcher.now[0] == "alarm", "an alarm on normal work")


def test_without_a_model_it_learns_then_watches_and_saves_only_where_told(ros, tmp_path):
    path = tmp_path / "models" / "learned.npz"
    watcher = Watcher(ros, learn_seconds=9, save_path=path, input_timeout=10)
    scores, alarms = ros.listen(Float32, "/dense_armor/score"), ros.listen(Bool, "/dense_armor/alarm")
    robot = Robot(ros).connect()
    robot.work_until(lambda: scores and watcher.frames, "a score")
    assert watcher.now == ("learning", "")
    assert math.isnan(scores[-1].data)
    assert not watcher.trigger("save").success
    assert "learning" in watcher.trigger("accept").message
    robot.work_until(lambda: "fitting" in watcher.process.output, "the end of learning", rate=4)
    assert alarms and all(alarm.data for alarm in alarms)
    before = len(watcher.frames)
    robot.work_until(lambda: watcher.now[0] != "learning", "the end of the fit", rate=1)
    assert [report["state"] for report in watcher.frames[before:]].count("learning") > 3

    assert watcher.trigger("save").success
    assert list(path.parent.iterdir()) == [path]
    assert "fr3_joint1" in Model.load(path).joint_names
    assert Model.load(path).topics == Topics("/image", ("/joint_states",))
    assert not ros.set_parameter("/dense_armor", "save_path", str(tmp_path / "elsewhere.npz")).successful
    path.unlink()
    path.mkdir()
    refusal = watcher.trigger("save")
    assert not refusal.success
    assert str(path) in refusal.message

    assert watcher.trigger("relearn").success
    robot.work_until(lambda: watcher.now == ("learning", ""), "learning anew")
    assert not watcher.trigger("save").success


def test_it_starts_from_save_path_and_changes_its_model_without_reading_calm(ros, patient, tmp_path):
    first, second = (str(shutil.copy(patient["model"], tmp_path / name)) for name in ("a.npz", "b.npz"))
    watcher, robot = Watcher(ros, save_path=first, input_timeout=10), Robot(ros).connect()
    alarms = ros.listen(Bool, "/dense_armor/alarm")
    robot.work_until(lambda: watcher.now == CALM and alarms, "watching")
    refusal = ros.set_parameter("/dense_armor", "model", __file__)
    assert not refusal.successful and "test_monitor_node.py" in refusal.reason
    robot.work(0.4)
    assert {(report["state"], report["model"]) for report in watcher.reports} == {("watching", first)}

    assert ros.set_parameter("/dense_armor", "model", second).successful
    ros.until(lambda: watcher.now[0] == "learning" and alarms[-1].data, "the alarm, without an image")
    robot.work_until(lambda: watcher.now == CALM and not alarms[-1].data, "the second model")
    assert watcher.reports[-1]["model"] == second
    assert "a.previous.npz" in watcher.trigger("save").message

    with np.load(first) as whole:
        np.savez(tmp_path / "c.npz", **{name: whole[name] for name in whole if "thresholds" not in name})
    assert ros.set_parameter("/dense_armor", "model", str(tmp_path / "c.npz")).successful
    robot.work_until(lambda: watcher.now[0] == "blind", "blind")
    assert "damaged" in watcher.reports[-1]["problem"] and not watcher.trigger("accept").success
    watcher.check_clean_exit()


def test_the_topics_go_on_while_a_released_model_is_fitted_anew(ros):
    watcher = Watcher(ros, model=ROOT / "test/monitor/released/format_1.npz", input_timeout=10)
    Robot(ros).work_until(lambda: watcher.frames and watcher.now[0] != "learning", "the fit", rate=1)
    said = watcher.process.output
    assert said.index("reading /image") < said.index("learned: 9 s") and "no model" not in said
    watcher.check_clean_exit()


def test_parameters_are_described_and_checked_while_running(ros):
    watcher = Watcher(ros)
    request = DescribeParameters.Request(names=["sensitivity", "learn_seconds"])
    live, fixed = ros.call(DescribeParameters, "/dense_armor/describe_parameters", request).descriptors
    assert (live.read_only, fixed.read_only) == (False, True)
    assert (live.floating_point_range[0].to_value, live.description[:10]) == (10.0, "Multiplies")
    for name, value in (
        ("sensitivity", 99),
        ("sensitivity", "high"),
        ("learn_seconds", 5.0),
        ("ignore", "1"),
    ):
        result = ros.set_parameter("/dense_armor", name, value)
        assert not result.successful
        assert name in result.reason
    assert "save_path" in watcher.trigger("save").message
    assert watcher.process.stop(signal.SIGTERM) == 0
    assert "Traceback" not in watcher.process.output


def test_the_lifecycle_starts_and_stops_the_work_and_survives_a_wrong_transition(ros, patient):
    process = ros.start("monitor", autostart=False, **patient)

    def change(transition):
        request = ChangeState.Request(transition=Transition(id=transition))
        assert ros.call(ChangeState, "/dense_armor/change_state", request).success
        return ros.call(GetState, "/dense_armor/get_state").current_state.label

    assert ros.call(GetState, "/dense_armor/get_state").current_state.label == "unconfigured"
    assert change(Transition.TRANSITION_CONFIGURE) == "inactive"
    assert change(Transition.TRANSITION_ACTIVATE) == "active"
    watcher, robot = Watcher(ros, process=process), Robot(ros).connect()
    robot.work_until(lambda: watcher.frames, "a report")
    assert change(Transition.TRANSITION_DEACTIVATE) == "inactive"
    ros.until(
        lambda: not robot.camera.get_subscription_count() + ros.node.count_publishers("dense_armor/alarm")
    )

    client = ros.node.create_client(ChangeState, "/dense_armor/change_state")
    ros.until(client.service_is_ready)
    client.call_async(ChangeState.Request(transition=Transition(id=Transition.TRANSITION_DEACTIVATE)))
    ros.until(lambda: "refused" in process.output or "Unable" in process.output, "ours, or Kilted's refusal")
    assert change(Transition.TRANSITION_ACTIVATE) == "active"
    before = len(watcher.frames)
    robot.work_until(lambda: len(watcher.frames) > before + 5, "reports again")
    assert change(Transition.TRANSITION_ACTIVE_SHUTDOWN) == "finalized"
    watcher.check_clean_exit()


def test_compressed_input_follows_the_remap_of_image_in_a_namespace(ros, patient):
    remap = {"__ns": "/left", "image": "camera/image_raw", "joint_states": "/joint_states"}
    watcher = Watcher(ros, name="/left/dense_armor", remap=remap, image_transport="compressed", **patient)
    masks = ros.listen(Image, "/left/dense_armor/mask")
    robot = Robot(ros, INTRUSION, image="/left/camera/image_raw/compressed", size=(640, 480)).connect()
    robot.t = 4.0
    robot.work_until(lambda: watcher.now == ALARM and masks, "the alarm")
    assert watcher.frames[-1].t > INTRUSION.start
    assert (masks[-1].width, masks[-1].height) == (640, 480)


@pytest.mark.parametrize("dtype", [np.float32, np.uint16], ids=["depth", "thermal"])
def test_depth_and_thermal_overlays_are_in_false_colour(ros, dtype):
    Watcher(ros, input_timeout=10)
    overlays, camera = ros.listen(Image, "/dense_armor/overlay"), ros.publisher(Image, "image")
    ramp = np.tile(np.linspace(1, 9, 320) * (1 if dtype is np.float32 else 1000), (240, 1)).astype(dtype)
    ros.until(lambda: overlays, "an overlay", each=lambda: camera.publish(image_message(Header(), ramp)))
    middle = np.array(overlays[0].data, int).reshape(240, 320, 3)[120]
    assert np.median(np.ptp(middle, axis=1)) > 50


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["-p", "model:=missing.npz"], "missing.npz"),
        (["-p", "sensitivty:=2"], "sensitivty"),
        (["-p", "image_transport:=theora"], "image_transport"),
        (["-p", "joint_topics:=[not a topic]"], "not a topic"),
        (["-p", "event_folder:=process0.txt/events"], "event_folder"),
        (["--params-file", "missing.yaml"], "missing.yaml"),
    ],
)
def test_bad_input_at_the_start_gives_one_line_and_exit_2(ros, arguments, named):
    process = ros.python("-m", "dense_armor_ros", "monitor", "--ros-args", *arguments)
    assert process.wait() == 2
    (line,) = (line for line in process.output.splitlines() if "[rcl]" not in line)
    assert named in line


def test_a_parameter_file_works_as_people_type_it(ros, tmp_path):
    file = tmp_path / "params.yaml"
    text = "dense_armor:\n  ros__parameters:\n    learn_seconds: 30\n    mute: []\n    joint_topics: arm\n"
    text += "/**:\n  ros__parameters:\n    publish_tf: true\n    robot_model: fr3\n    timeout: 3\n"
    file.write_text("\ufeff" + text, newline="\r\n")
    process = ros.python("-m", "dense_armor_ros", "monitor", "--ros-args", "--params-file", file)
    Watcher(ros, process=process)
    Robot(ros).work_until(lambda: "first 30 s" in process.output, "learning", sources=("camera",))
    assert "/arm" in process.output
    assert "publish_tf" in process.output


def test_a_misspelt_joint_is_named_within_seconds(ros):
    watcher, robot = Watcher(ros, joints="[fr3_joint1,fr3_jiont2]", input_timeout=10), Robot(ros).connect()
    robot.work_until(lambda: watcher.now == ("blind", "no_joints"), "blind", rate=1)
    assert robot.t < 15 and "did you mean fr3_joint2" in watcher.reports[-1]["problem"]
    assert "fr3_jiont2" in watcher.process.output


def test_a_key_given_twice_is_named(ros, tmp_path):
    file = tmp_path / "params.yaml"
    file.write_text("/**:\n  ros__parameters:\n    mute: [cat]\n    sensitivity: 2\n    mute: [dog]\n")
    process = ros.python("-m", "dense_armor_ros", "monitor", "--ros-args", "--params-file", file)
    assert process.wait() == 2
    assert "'mute' is given twice" in process.output


def test_a_parameter_file_for_another_node_name_is_not_passed_over_in_silence(ros, tmp_path):
    file = tmp_path / "params.yaml"
    file.write_text("dense_armor:\n  ros__parameters:\n    learn_seconds: 30\n")
    arguments = ["--ros-args", "--params-file", file, "-r", "__ns:=/robot"]
    process = ros.python("-m", "dense_armor_ros", "monitor", *arguments)
    assert process.wait() == 2
    assert "learn_seconds" in process.output
    assert "/robot/dense_armor" in process.output
