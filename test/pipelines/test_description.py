import random

import pytest

from dense_armor_ros.errors import InputError
from dense_armor_ros.nodes.launching.pipeline import PIPELINE
from dense_armor_ros.nodes.launching.plan import Installation
from dense_armor_ros.pipelines.description import read_description
from dense_armor_ros.pipelines.examples import examples

CONFIG = examples()["chain"].parents[1]


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        (
            "a: Denseflow",
            "line 2: unknown component 'Denseflow': did you mean DenseFlow? The choices are Bag",
        ),
        ("a: os.system", "unknown component 'os.system': the choices are BagOfVisualWords, ColorPalette"),
        ("a: !!python/object/apply:os.getcwd []", "must be 'name: value' lines"),
        (
            "a: {use: DenseFlow, acurate: true}",
            "did you mean accurate? The choices are accurate, max_side, reads",
        ),
        ("a: {use: DenseFlow, accurate: 3}", "accurate must be true or false, not '3'"),
        ("a: {use: DenseFlow, max_side: 4}", "a: max_side is 4: give at least 16"),
        ("a: {use: FrameFeatures, cells: 3}", "cells must be a list of 2"),
        ("a: {use: FrameFeatures, cells: [3, 4000]}", "a whole number from 0 to 32"),
        ("a: {use: FalseColor, colormap: jet}", "choose one of turbo"),
        ("a: {use: FrameWindow, seconds: '0,5'}", "seconds must be a number, not '0,5'"),
        ("a: {use: IncrementalPCA, reads: joints}", "needs the setting k"),
        (
            "a: {use: IncrementalPCA, k: 2}",
            "but image gives an image. Set 'reads' to one of joints, velocities",
        ),
        (
            "f: DenseFlow\n  a: MotionMask",
            "but f gives flow. Set 'reads' to one of image, f.u, f.v, f.magnitude",
        ),
        ("a: TrackToSignal", "Put a step that gives that above it"),
        (
            "a: {use: MotionMask, reads: b}\n  b: Stabilizer",
            "unknown input or step above 'b': the choices are image",
        ),
        ("a: PosedPatchMemory", "reads 2 (an image or a mask, then named values)"),
        ("a: {use: EventFrame, reads: events}", "needs the sensor's size"),
        ("a: DenseFlow\n  a: MotionMask", "line 3: 'a' stands twice"),
        ("my step: DenseFlow", "cannot be called 'my step'"),
        ("image: DenseFlow", "cannot be called 'image'"),
        ("b: DenseFlow", "unknown step 'a'"),
        ("a: {accurate: true}", "needs 'use:'"),
        ("- DenseFlow", "steps must be 'name: value' lines"),
        ("a: [", "not valid YAML"),
        ("a: DenseFlow\nlearn_second: 3", "did you mean learn_seconds?"),
        ("a: DenseFlow\nlearn_seconds: 0", "must be above 0"),
        ("a: &a {use: Kinematics, reads: landmarks, angles: [*a]}", "must be a whole number"),
        ("a: " + "[" * 5000, "not valid YAML"),
        ("a: DenseFlow #" + "x" * 70_000, "over 64 kB"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_gives_one_line_with_the_right_choices(pipeline_file, steps, words):
    file = pipeline_file(f"steps:\n  {steps}\npublish: a\n")
    with pytest.raises(InputError) as refusal:
        read_description(file)
    assert words in str(refusal.value) and str(file) in str(refusal.value) and "\n" not in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    (tmp_path / "a.yaml").write_text(examples()["chain"].read_text(), encoding, newline="\r\n")
    assert read_description(tmp_path / "a.yaml") == read_description(examples()["chain"])


def test_a_mangled_file_is_read_or_refused(tmp_path):
    dice = random.Random(0)
    words = [
        "",
        "-1",
        "0",
        "1e9",
        ".nan",
        ".inf",
        "[]",
        "{}",
        "~",
        "[1]",
        "[[1]]",
        "image",
        "joints",
        "a.b",
        "*",
        "é",
    ]
    texts = [file.read_text().split(" ") for file in examples().values()]
    read = 0
    for _ in range(300):
        parts = list(dice.choice(texts))
        place = dice.randrange(len(parts))
        parts[place] = dice.choice(words) + "".join(letter for letter in parts[place] if letter in ",}\n")
        (tmp_path / "a.yaml").write_text(" ".join(parts))
        try:
            read += bool(read_description(tmp_path / "a.yaml"))
        except InputError as error:
            assert "\n" not in str(error)
    assert 30 < read < 270


def test_launch_shows_the_pipelines_picture_in_its_namespace(pipeline_file):
    file = pipeline_file("steps: {flow: DenseFlow}\npublish: [flow.magnitude, flow]")
    given = {"pipeline": str(file), "name": "eye", "namespace": "arm", "rviz": "true", "events": "/dvs"}
    node, rviz = PIPELINE.plan(given, Installation(CONFIG, has_rviz=True)).nodes
    assert (node.parameters, node.remappings["events"]) == ({"pipeline": str(file)}, "/dvs")
    assert (rviz.namespace, rviz.remappings) == ("arm", {"/pipeline/overlay": "eye/flow/magnitude"})
    assert "Value: /pipeline/overlay" in (CONFIG / rviz.arguments[1]).read_text()


def test_launch_lists_the_examples_and_skips_rviz_without_a_picture():
    with pytest.raises(InputError, match="one of the examples: chain, cuts"):
        PIPELINE.plan({}, Installation(CONFIG, has_rviz=True))
    plan = PIPELINE.plan({"pipeline": "joints", "rviz": "true"}, Installation(CONFIG, has_rviz=True))
    assert len(plan.nodes) == 1 and "no picture" in plan.warnings[0]
