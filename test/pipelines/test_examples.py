"""Each example, through `replay`, on a scene whose answer is known."""

import math
import re
from pathlib import Path

import cv2
import numpy as np
import pytest
from support.bags import EPOCH
from support.commands import rows, run
from support.pipelines import bag, images, joints, read_bag, view
from support.ros import ROOT

import dense_armor_ros as library
from dense_armor_ros.pipelines.catalog import COMPONENTS
from dense_armor_ros.pipelines.description import read_description, settings_of
from dense_armor_ros.pipelines.examples import examples


@pytest.fixture
def replay(tmp_path):
    """Gives the CSV's rows with numbers as floats, and the bag's messages."""

    def number(text):
        return text if text.isalpha() else float(text or "nan")

    def play(name, *messages, learn=None):
        outputs = ["--csv", tmp_path / "out.csv", "--bag", tmp_path / "out"]
        outputs += ["--video", tmp_path / "out.avi"] * bool(read_description(examples()[name]).picture)
        options = ["--learn-seconds", learn] if learn else []
        done = run("replay", bag(tmp_path / "in", *messages), "--pipeline", name, *outputs, *options)
        assert done.status == 0, done
        table = [{key: number(text) for key, text in row.items()} for row in rows(tmp_path / "out.csv")]
        return table, {
            topic.removeprefix("/pipeline/"): each for topic, each in read_bag(tmp_path / "out").items()
        }

    return play


def alarm_span(table):
    times = [row["stamp"] - EPOCH for row in table if row["state"] == "alarm"]
    return times[0], times[-1]


def arm(t):
    pose = np.array([np.sin(2 * t), np.cos(3 * t)])
    speed = np.array([2 * np.cos(2 * t), -3 * np.sin(3 * t)])
    noise = np.random.default_rng(round(t * 1000)).normal(0, 0.01, 2)
    return pose, speed, 5 * pose + speed + noise


def test_chain(replay):
    table, topics = replay("chain", images(lambda t: view(t, block=t >= 22 and (60, 30)), 24), learn=18)
    assert alarm_span(table) == pytest.approx((22.2, 23.9), abs=0.01)
    assert [each.data for each in topics["score"]] == pytest.approx(
        [row["score"] for row in table], 1e-5, nan_ok=True
    )
    assert [each.data for each in topics["alarm"]] == [row["state"] != "running" for row in table]
    features = topics["features"][-1]
    assert features.header == topics["report"][-1].header and features.header.frame_id == "camera"
    expected = (
        library.FrameFeatures()
        .learn_one(view(23.8, block=(60, 30)))
        .transform_one(view(23.9, block=(60, 30)))
    )
    assert dict(zip(features.name, features.position, strict=True)) == pytest.approx(expected.to_dict())


def test_flow(replay):
    table, topics = replay(
        "flow", images(lambda t: view(t, (20 * t, 0), t > 0.5 and (150 - 80 * t, 30)), 1.5)
    )
    flow, mask = topics["flow"][3], topics["mask"][-1].data.reshape(96, 160)
    assert flow.encoding == "32FC2"
    assert np.median(flow.data.view("<f4").reshape(-1, 2), axis=0) == pytest.approx((2, 0), abs=0.2)
    assert table[3]["mask.share"] == 0 and mask[45, 48] == 255
    assert max(row["mask.share"] for row in table) < 0.1


def test_tracking(replay):
    table, topics = replay("tracking", images(lambda t: view(t, block=(50 * t - 30, 30)), 2.5))
    assert (table[-1]["signal.x"], table[-1]["signal.vx"]) == pytest.approx((100, 50), abs=3)
    assert {marker.id for each in topics["tracks"] for marker in each.markers[1:]} == {1}


@pytest.mark.parametrize("skew", [0, 7200])
def test_fusion(replay, skew):
    def slide(t):
        return 12 * math.sin(t) + 6 * math.sin(2.7 * t)

    frames = images(lambda t: view(t, (slide(t - 0.3), 0)), 14)
    table, _ = replay("fusion", frames, joints(lambda t: ([slide(t)], [], []), 14, ["slide"], skew=skew))
    assert table[-1]["fusion.lag.seconds"] == pytest.approx(0.3, abs=0.04)
    assert table[-1]["fusion.slide"] == pytest.approx(slide(13.6), abs=1)
    assert {row["state"] for row in table} == {"waiting", "running"}


def test_joints(replay):
    table, _ = replay(
        "joints", joints(lambda t: (arm(t)[0], arm(t)[1] * (8 if t >= 12 else 1), []), 13), learn=8
    )
    assert alarm_span(table) == pytest.approx((12.16, 12.98), abs=0.1)


def test_efforts(replay):
    table, _ = replay("efforts", joints(lambda t: (*arm(t)[:2], arm(t)[2] + 0.2 * (t >= 12)), 13), learn=8)
    assert alarm_span(table) == pytest.approx((12.16, 12.98), abs=0.03)


def test_quality(replay):
    table, _ = replay("quality", images(lambda t: view(t) // (1 if t < 0.45 else 200), 0.8))
    assert [row["quality.covered"] for row in table] == [0] * 5 + [1] * 3
    assert table[5]["trend.exposure_rate"] == pytest.approx(-10 * table[4]["quality.exposure"], 0.01)
    assert table[-1]["window.frames"] == 8


def test_registration(replay):
    table, topics = replay("registration", images(lambda t: view(t, (10 * t, -5 * t)), 0.7))
    moved = [table[-1][name] for name in ("shake.dx", "offset.dx", "offset.dy")]
    assert moved == pytest.approx([1, 6, -3], abs=0.15)
    assert topics["difference"][-1].data.view("<f4").reshape(96, 160)[10:-10, 10:-10].max() < 0.05


def test_cuts(replay):
    table, _ = replay("cuts", images(lambda t: view(t, (10 * t, 0))[:: 1 if t < 0.45 else -1], 1))
    assert [row["state"] for row in table] == ["running"] * 5 + ["alarm"] + ["running"] * 4


def test_landmarks(replay):
    def markers(t):
        image = view(t) // 4
        for centre, radius in (((30, 20), 7), ((30, 70), 5), ((80, 70), 3))[: 2 if 0.75 < t < 0.85 else 3]:
            cv2.circle(image, centre, radius, (255, 255, 255), cv2.FILLED)
        return image

    table, topics = replay("landmarks", images(markers, 1))
    assert [row["limb.angle_0_1_2"] for row in table] == pytest.approx(
        [90] * 10, abs=0.1
    )  # with the gap bridged
    assert [(pose.position.x, pose.position.y) for pose in topics["points"][0].poses] == [
        (30, 20),
        (30, 70),
        (80, 70),
    ]


def test_events(replay):
    _, topics = replay("events", images(lambda t: view(t, block=(40 + 100 * t, 30)), 0.2))
    picture = topics["frame"][-1].data.view("<f4").reshape(96, 160)
    assert (picture[45, 45], picture[45, 55], picture[45, 65], picture[80, 120]) == (-1, 0, 1, 0)


def test_false_color(replay):
    depth = np.tile(np.linspace(1, 3, 160, dtype=np.float32), (96, 1))
    depth[:20] = np.nan
    table, topics = replay("false_color", images(lambda t: depth, 0.2))
    picture = cv2.imdecode(topics["overlay/compressed"][0].data, cv2.IMREAD_COLOR)
    assert picture[5, 40].max() < 10 and (picture[90, 20].argmax(), picture[90, 140].argmax()) == (0, 2)
    assert table[0]["stretched.mean"] == pytest.approx(0.5 * 76 / 96, abs=0.01)


def test_patches(replay):
    table, topics = replay("patches", images(lambda t: view(t, block=t >= 8 and (60, 30)), 8.5), learn=7)
    assert alarm_span(table) == pytest.approx((8, 8.4), abs=0.01)
    mask = topics["score/mask"][-1].data.reshape(96, 160)
    assert (mask[45, 70], topics["patches"][0].encoding) == (255, "32FC14")
    heat = topics["score/heat"][-1].data.view("<f4").reshape(96, 160)
    assert heat[45, 70] > 5 * heat[80, 140]


def test_posed_patches(replay):
    def pose(t):
        return min(max(t - 4.5, 0), 1) if t < 10 else max(11 - t, 0)

    frames = images(lambda t: view(t, (60 * pose(t), 0), t >= 12 and (60, 30)), 12.5)
    table, _ = replay("posed_patches", frames, joints(lambda t: ([pose(t)], [], []), 12.5, ["a"]), learn=6.5)
    assert alarm_span(table) == pytest.approx((12, 12.4), abs=0.01)
    assert table[97]["score"] < 1 and math.isnan(table[105]["score"]) and table[117]["score"] < 1


def test_orientations(replay):
    picture = cv2.ellipse(view() // 4, (80, 48), (40, 10), 30, 0, 360, (255, 255, 255), cv2.FILLED)
    table, topics = replay("orientations", images(lambda t: picture, 0.1))
    axes = topics["axes"][0].markers[1]
    assert table[0]["axes.count"] == 1 and axes.scale.x == pytest.approx(80 / 160, abs=0.02)
    assert math.degrees(2 * math.asin(axes.pose.orientation.z)) == pytest.approx(30, abs=1)


def test_palette(replay):
    _, topics = replay("palette", images(lambda t: view(t, block=t > 1.5 and (60, 30)), 4), learn=1)
    distance = topics["palette/distance"][-1].data.view("<f4").reshape(96, 160)
    assert distance[45, 70] > 0.6 and np.median(distance) < 0.1
    assert len(np.unique(topics["palette"][-1].data.reshape(-1, 3), axis=0)) <= 8


def test_words(replay):
    stripes = np.tile(np.arange(160, dtype=np.uint8), (96, 1))
    table, _ = replay("words", images(lambda t: view(t)[..., 0] if t % 1 < 0.45 else stripes, 3), learn=2)
    nearest = [np.argmin([row[f"scenes.d{i}"] for i in range(4)]) for row in table[-10:]]
    assert not {*nearest[:5]} & {*nearest[5:]}
    assert sum(table[-1][f"words.word{i}"] for i in range(8)) == pytest.approx(1, 1e-4)


def test_each_example_has_its_test_and_together_they_use_every_component():
    assert set(examples()) <= set(re.findall(r"def test_(\w+)\(", Path(__file__).read_text()))
    used = {step.use for file in examples().values() for step in read_description(file).steps.values()}
    streaming = {name for name in library.__all__ if hasattr(getattr(library, name), "learn_one")}
    assert used == set(COMPONENTS) >= streaming - {"Estimator", "Transformer", "Detector", "Pipeline"}


def test_the_page_names_every_example_component_and_setting():
    lines = (ROOT / "docs/pipelines.md").read_text().splitlines()
    for name in examples():
        assert any(line.startswith(f"| `{name}` ") for line in lines), name
    for name, component in COMPONENTS.items():
        line = [line for line in lines if line.startswith("| ") and f"`{name}`" in line.split("|")[1]][-1]
        assert all(f"`{setting}`" in line for setting in settings_of(component)), name
