"""What each launch file starts for its arguments, without `launch`."""

import re
import shlex

import pytest
import yaml
from support.ros import ROOT

from dense_armor_ros.errors import InputError
from dense_armor_ros.inspection.settings import InspectorSettings
from dense_armor_ros.nodes.inspector.settings import InspectorNodeSettings
from dense_armor_ros.nodes.launching.monitors import DEMO, FRANKA, MOBILE, MONITOR, REPLAY
from dense_armor_ros.nodes.launching.plan import Installation, camera_node
from dense_armor_ros.nodes.launching.scope import nearest_in_callers, take_arguments

CONFIG = ROOT / "config"
FILES = {"monitor": MONITOR, "franka": FRANKA, "mobile": MOBILE, "replay": REPLAY, "demo": DEMO}
FILES["inspector"] = camera_node("inspector", InspectorNodeSettings, InspectorSettings)


def plan(name, /, *, has_rviz=True, **given):
    return FILES[name].plan({key: str(value) for key, value in given.items()}, Installation(CONFIG, has_rviz))


def parameter_file(path, heading, **values):
    path.write_text(yaml.safe_dump({heading: {"ros__parameters": values}}))
    return path


def test_without_arguments_one_monitor_starts_on_its_own_defaults():
    (node,) = plan("monitor").nodes
    assert (node.executable, node.name, node.files, node.parameters) == ("monitor", "dense_armor", [], {})


def test_arguments_override_the_users_file_which_overrides_the_robots(tmp_path):
    mine = parameter_file(tmp_path / "mine.yaml", "/**", sensitivity=3)
    (node,) = plan(
        "mobile", params_file=mine, joint_topics="[a, 'b']", joints="[]", use_sim_time="True"
    ).nodes
    assert node.files == [CONFIG / "mobile.yaml", mine]
    assert node.parameters == {"joint_topics": ["a", "b"], "joints": [""], "use_sim_time": True}
    assert node.remappings["image"] == "oakd/rgb/preview/image_raw"


def test_each_camera_gets_its_own_node_model_and_event_folder():
    nodes = plan("franka", image="/a,/b", model="a.npz,", event_folder="events", namespace="left").nodes
    assert [(node.namespace, node.name, node.remappings["image"], node.parameters) for node in nodes] == [
        ("left", "dense_armor_1", "/a", {"model": "a.npz", "event_folder": "events/dense_armor_1"}),
        ("left", "dense_armor_2", "/b", {"model": "", "event_folder": "events/dense_armor_2"}),
    ]


@pytest.mark.parametrize(
    ("name", "given", "words"),
    [
        ("monitor", {"image": "a,b", "model": "one.npz"}, "1 entries for 2 cameras"),
        ("monitor", {"image": "a,b", "name": "x,x"}, "same name"),
        ("monitor", {"rviz": "maybe"}, "true or false"),
        ("monitor", {"guard": "nav3"}, "nav3 does not exist"),
        ("inspector", {"params_file": "absent.yaml"}, "does not exist"),
        ("replay", {}, "recording:="),
        ("demo", {"domain": "mine"}, "whole number"),
    ],
)
def test_a_bad_argument_is_named(name, given, words):
    with pytest.raises(InputError, match=words):
        plan(name, **given)


def test_a_misspelt_argument_gets_a_warning():
    assert plan("monitor", modell="cell.npz", world="maze").warnings == [
        "ignoring the argument 'modell': did you mean model?"
    ]


def test_rviz_shows_the_first_camera_and_is_left_out_where_it_is_not_installed():
    rviz = plan("monitor", rviz="true", name="top", namespace="left").nodes[-1]
    assert (rviz.package, rviz.namespace) == ("rviz2", "left")
    assert rviz.remappings["/dense_armor/overlay"] == "top/overlay"
    without = plan("monitor", rviz="true", has_rviz=False)
    assert [node.executable for node in without.nodes] == ["monitor"]
    assert "rviz2 is not installed" in without.warnings[0]


def test_the_guard_joins_the_launched_monitors_and_those_that_its_file_names(tmp_path):
    mine = parameter_file(tmp_path / "mine.yaml", "guard", monitors=["/other_host", "top"])
    guard = plan("franka", image="a,b", name="top,wrist", guard=f"franka,{mine}").nodes[-1]
    assert guard.parameters == {"monitors": ["top", "wrist", "/other_host"]}
    assert guard.files == [CONFIG / "guard/franka.yaml", mine]
    assert plan("franka", guard="true").nodes[-1].files == []


def test_the_player_reads_the_bags_joints_and_the_monitor_the_players():
    monitor, player = plan("replay", recording="bag", rate=2, joint_topics="/arm,/hand", image="cam").nodes
    assert monitor.parameters == {"joint_topics": ["joint_states"]}
    assert player.parameters == {"rate": "2", "joint_topics": ["/arm", "/hand"]}
    assert (player.arguments, player.remappings["image"], player.ends_launch) == (["bag"], "cam", True)


def test_the_demo_confines_its_own_nodes_and_no_others():
    demo = plan("demo", rviz="true", guard="true")
    assert [node.environment["ROS_DOMAIN_ID"] for node in demo.nodes] == ["77"] * 4
    assert demo.environment == {}


@pytest.mark.parametrize("text", ["", "gaurd:\n  ros__parameters:\n    cancel_actions: [arm]\n"])
def test_a_guards_file_that_gives_it_nothing_is_refused(tmp_path, text):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match="gives the guard nothing"):
        plan("monitor", guard=str(tmp_path / "mine.yaml"))


def test_only_a_robots_guard_keeps_its_latch():
    for name, kept in (("demo", False), ("replay", False), ("franka", True)):
        (guard,) = [node for node in plan(name, guard="true", recording="bag").nodes if node.name == "guard"]
        assert guard.parameters.get("keep_latch", True) is kept


def test_large_images_is_refused_where_it_would_leave_the_host(monkeypatch):
    monkeypatch.setenv("ROS_LOCALHOST_ONLY", "0")
    assert set(plan("monitor", large_images=1).environment.values()) == {str(CONFIG / "large_images.xml")}
    monkeypatch.setenv("ROS_LOCALHOST_ONLY", "1")
    with pytest.raises(InputError, match="ROS_LOCALHOST_ONLY"):
        plan("monitor", large_images=1)


def test_every_documented_command_line_uses_arguments_that_exist():
    text = "\n".join(page.read_text() for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")])
    lines = re.findall(r"ros2 launch dense_armor_ros (\w+)\.launch\.py([^`#\n]*)", text.replace("\\\n", ""))
    assert lines
    for name, words in lines:
        assert (ROOT / f"launch/{name}.launch.py").is_file()
        if name in FILES:
            assert {word.partition(":=")[0] for word in shlex.split(words)} <= set(FILES[name].arguments)


@pytest.mark.parametrize("before", [{}, {"model": "lite", "autostart": "false"}], ids=["first", "second"])
def test_an_include_neither_takes_nor_leaks(before):
    passed = {"model": "cell.npz", "image": "front"}
    configurations = before | passed
    assert take_arguments(configurations, passed, MOBILE.arguments, before) == passed
    assert configurations == before


def test_the_nearest_caller_wins():
    class Include:
        pass

    def visit(entity, inner):
        return visit(inner, None) if inner else nearest_in_callers(Include)

    assert nearest_in_callers(Include) is None
    includes = Include(), Include()
    assert visit(*includes) is includes[1]
