"""LeRobot folders, in every command."""

import json
import sys

import numpy as np
import pytest
from support import cell_bags
from support.commands import refusal, rows, run
from support.heard import hear
from support.lerobot import write_dataset

from dense_armor_ros.errors import InputError
from dense_armor_ros.messages.standard import read_stamp
from dense_armor_ros.messages.topics import IMAGE, JOINT_STATE, TopicChoice
from dense_armor_ros.recordings.cell.kinematics import JOINT_NAMES
from dense_armor_ros.recordings.cell.script import SimulatedCell
from dense_armor_ros.recordings.playback import Playback
from dense_armor_ros.recordings.sources import with_episodes

LENGTHS = (9, 5, 6, 8)
# Each frame has its own grey level, which its first joint repeats.
LEVELS = np.split(10 + 8 * np.arange(sum(LENGTHS)), np.cumsum(LENGTHS)[:-1])
STATES = [np.column_stack([levels, np.ones(len(levels))]) for levels in LEVELS]
FILMS = [[np.full((64, 64, 3), level, np.uint8) for level in levels] for levels in LEVELS]
VERSIONS = pytest.mark.parametrize("version", ["v2.1", "v3.0"])


def dataset(root, version="v3.0", cameras=None, **options):
    return write_dataset(root / "set", version, STATES, cameras or {"top": FILMS}, **options)


def edit_info(root, change):
    info = json.loads((root / "meta/info.json").read_text())
    change(info)
    (root / "meta/info.json").write_text(json.dumps(info))


def chosen(root, episodes="", note=pytest.fail):
    return with_episodes([root], TopicChoice(episodes=episodes), note)


@VERSIONS
@pytest.mark.parametrize("encoder", ["libx264", "libsvtav1", None])
def test_each_episode_has_its_own_frames_and_joints(version, encoder, tmp_path):
    root = dataset(tmp_path, version, encoder=encoder, names=["elbow", "wrist"])
    for path, levels in zip(chosen(root), LEVELS, strict=True):
        heard = hear(path)
        assert heard.joints == [(i / 10, {"elbow": level, "wrist": 1}) for i, level in enumerate(levels)]
        assert heard.stamps == [i / 10 for i in range(len(levels))] and not heard.problems
        assert np.allclose(heard.levels, levels, atol=3)


@pytest.mark.parametrize(
    ("names", "expected"),
    [([["a", "b"]], "a b"), ({"motors": ["a", "b"]}, "a b"), ({"b": 1, "a": 0}, "a b")]
    + [(names, "state_0 state_1") for names in (None, ["state"], ["a", "a"])],
)
def test_joint_names_in_every_form(names, expected, tmp_path):
    heard = hear(dataset(tmp_path, encoder=None, names=names) / "episode_000001")
    assert " ".join(heard.joints[0][1]) == expected


def test_the_camera_and_the_joints_can_be_chosen(tmp_path):
    dark = [[image * 0 for image in film] for film in FILMS]
    root = dataset(tmp_path, cameras={"top": FILMS, "wrist": dark}, encoder=None)
    assert "--camera can be: observation.images.top, observation.images.wrist." in refusal("replay", root)
    heard = hear(root / "episode_000001", image="wrist", joints=("action",))
    assert heard.levels == [0] * 5 and heard.joints[0][1] == {"action_0": -82, "action_1": -1}
    assert not hear(root / "episode_000001", image="top", find_joints=False).joints
    edit_info(
        root, lambda info: info["features"]["observation.images.wrist"].update(info={"is_depth_map": True})
    )
    assert hear(root / "episode_000001").levels == LEVELS[1].tolist()


@VERSIONS
def test_episodes_can_be_chosen_and_missing_ones_are_named(version, tmp_path):
    root, notes = dataset(tmp_path, version), []
    assert [path.name[-1] for path in chosen(root, "2-, 0")] == ["0", "2", "3"]
    for film in sorted(root.rglob("*.mp4"))[: 1 if version == "v3.0" else 2]:
        film.unlink()
    assert len(chosen(root, note=notes.append)) == 2 and notes[0].endswith("2 of 4 episodes are here: 2-3")
    assert "episode 1 is not here. --episodes can be: 2-3." in refusal("replay", root, "--episodes", "1,2")
    assert "episode 9 is not here" in refusal("replay", root / "episode_000009")
    assert "names no episodes" in refusal("replay", root, "--episodes", "3-1")
    assert "within a LeRobot folder" in refusal("replay", root / "videos", "--episodes", "1")


@VERSIONS
@pytest.mark.parametrize("pattern", ["data/*/*.parquet", "videos/*/*/*.mp4", "meta/info.json"])
def test_a_file_that_was_never_downloaded_is_named(version, pattern, tmp_path):
    file = min((root := dataset(tmp_path, version)).glob(pattern))
    file.write_text("version 1\noid sha256:00\nsize 12\n")
    assert str(file) in refusal("replay", root, "--episodes", "0")


@pytest.mark.parametrize(
    "change",
    [
        {"codebase_version": "v1.6"},
        {"data_path": "../set/data/chunk-000/episode_{episode_index:06d}.parquet"},
        {"video_path": "{video_key.__class__}"},
        {"video_path": None},
        {"features": {"a": 1}},
        {"fps": 0},
        {"chunks_size": "many"},
    ],
)
def test_a_wrong_info_file_is_refused(change, tmp_path):
    edit_info(root := dataset(tmp_path, "v2.1"), lambda info: info.update(change))
    with pytest.raises(InputError, match="LeRobot"):
        chosen(root)


@pytest.mark.parametrize("module", ["av", "pyarrow"])
def test_a_missing_extra_is_named(module, tmp_path, monkeypatch):
    root = dataset(tmp_path)
    monkeypatch.setitem(sys.modules, module, None)
    assert "pip install av 'pyarrow<26'" in refusal("learn", root, "-o", tmp_path / "model.npz")


def test_no_output_replaces_a_part_of_the_dataset(tmp_path):
    film = min((root := dataset(tmp_path)).rglob("*.mp4"))
    assert "would replace part of" in refusal("replay", root, "--episodes", "0", "--video", film)


def test_the_player_plays_the_chosen_episodes_apart(tmp_path):
    played = [*Playback(str(dataset(tmp_path)), TopicChoice(episodes="1,3"), 30, pytest.fail).messages()]
    assert [message.type for message in played] == [JOINT_STATE, IMAGE] * 13
    gaps = np.diff([read_stamp(message.data) for message in played[1::2]])
    assert np.allclose(gaps, [0.1] * 4 + [2] + [0.1] * 7, atol=1e-3)


def test_events_are_found_by_episode_and_can_be_taught(tmp_path):
    cell = SimulatedCell(faults=cell_bags.FAULTS)
    times = [start + np.arange(60) / 15 for start in (49, 56.5)]
    states = [np.array([cell.joints(t)[0] for t in each]) for each in times]
    films = {"top": [[cell.image(t) for t in each] for each in times]}
    root = write_dataset(tmp_path / "set", "v3.0", states, films, 15, list(JOINT_NAMES))
    events, model = tmp_path / "events.csv", cell_bags.model()
    assert run("replay", root, "--model", model, "--events", events, "--jobs", "1").status == 0
    found = {(row["recording"][-18:], row["cause"]) for row in rows(events)}
    assert found == {("set/episode_000000", "intrusion"), ("set/episode_000001", "joint_mismatch")}
    events.write_text("label,recording\nhand,set/episode_000000\njam,set/episode_000001\n")
    done = run("teach", events, "--model", model, "--output", tmp_path / "taught.npz")
    assert done.status == 0 and "left out" not in done.out, done
