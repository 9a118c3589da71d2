"""Learning, freezing and saving, and what a pipeline says when its input is missing or unsuitable."""

import math
from dataclasses import replace

import numpy as np
import pytest
from support.pipelines import view

from dense_armor_ros import FrameFeatures, IncrementalPCA, OnlineRobustMahalanobis, RandomProjection
from dense_armor_ros.errors import InputError
from dense_armor_ros.pipelines.description import read_description
from dense_armor_ros.pipelines.examples import examples
from dense_armor_ros.pipelines.runner import PipelineRunner

ON_JOINTS = "steps: {signal: {use: FeatureToSignal, reads: %s}}\npublish: signal"
EVERY_MODEL = """
steps:
  words: BagOfVisualWords
  scenes: {use: OnlineKMeans, k: 2}
  offset: {use: Registration, reads: image}
  palette: {use: ColorPalette, reads: image}
  patches: {use: PatchMemory, reads: image, every_seconds: 0.3}
  posed: {use: PosedPatchMemory, reads: [image, joints], every_seconds: 0.3}
  features: {use: FrameFeatures, reads: image}
  projected: {use: RandomProjection, k: 4, reads: features.hog_*}
  reduced: {use: IncrementalPCA, k: 2}
  score: {use: OnlineRobustMahalanobis, reads: [reduced, features.mean]}
publish: [words, scenes, offset, palette, patches, posed, score]
"""


def example(name, model=None, **changes):
    return PipelineRunner(replace(read_description(examples()[name]), **changes), model)


def play(runner, start, stop, picture=view, arrival=0):
    results = []
    for t in np.arange(round(start * 10), round(stop * 10)) / 10:
        runner.add_joints(["a"], [0.5], [], 100 + t, 100 + t + arrival)
        results += runner.process(picture(t), 100 + t, 100 + t + arrival)
    return results


@pytest.fixture(scope="module")
def chain_model(tmp_path_factory):
    runner, path = example("chain"), tmp_path_factory.mktemp("chain") / "chain.npz"
    play(runner, 0, 15)
    runner.save(path)
    return path


def test_while_it_learns_the_chain_scores_as_the_librarys_does():
    chain = (
        FrameFeatures()
        | RandomProjection(64, 0)
        | IncrementalPCA(16, with_error=True)
        | OnlineRobustMahalanobis()
    )
    results = play(example("chain", learn_seconds=None), 0, 5)
    expected = [chain.update(view(i / 10)) for i in range(50)]
    assert [result.scores["score"][0] for result in results] == pytest.approx(expected, nan_ok=True)
    assert [result.state == "learning" for result in results] == np.isnan(expected).tolist()


def test_every_model_is_saved_whole_and_stays_frozen(pipeline_file, tmp_path):
    description = read_description(pipeline_file(EVERY_MODEL))
    learner = PipelineRunner(description)
    play(learner, 0, 4)
    learner.save(tmp_path / "a.npz")
    loaded = PipelineRunner(description, tmp_path / "a.npz")
    ours, theirs = (play(each, 4, 5.6, lambda t: view(t, (2, 0), (60, 30)))[-1] for each in (learner, loaded))
    assert ours.state == theirs.state == "alarm" and ours.readings["offset"]["dx"] == pytest.approx(
        2, abs=0.2
    )
    for name, reading in ours.readings.items():
        np.testing.assert_allclose(theirs.readings[name], reading, rtol=1e-3, atol=0.02, err_msg=name)
    loaded.save(tmp_path / "b.npz")
    with np.load(tmp_path / "a.npz", allow_pickle=False) as before, np.load(tmp_path / "b.npz") as after:
        assert all(np.array_equal(before[key], after[key]) for key in before)


def test_a_model_is_refused_by_other_steps_but_not_by_another_threshold(chain_model, pipeline_file):
    text = examples()["chain"].read_text()
    with pytest.raises(InputError, match="does not fit the step projected"):
        PipelineRunner(
            read_description(
                pipeline_file(text.replace("FrameFeatures", "{use: FrameFeatures, flow_levels: 2}"))
            ),
            chain_model,
        )
    text = text.replace("OnlineRobustMahalanobis", "{use: OnlineRobustMahalanobis, threshold: 77}")
    assert (
        play(PipelineRunner(read_description(pipeline_file(text)), chain_model), 0, 0.1)[0].scores["score"][1]
        == 77
    )


def test_a_model_that_lacks_any_array_is_refused(chain_model, tmp_path):
    with np.load(chain_model) as file:
        arrays = dict(file)
    for key in arrays:
        np.savez(tmp_path / "a.npz", **{name: array for name, array in arrays.items() if name != key})
        with pytest.raises(InputError):
            example("chain", tmp_path / "a.npz")


def test_freezing_too_early_is_refused_and_learning_goes_on():
    runner = example("chain", learn_seconds=0.5)
    assert {result.state for result in play(runner, 0, 2)} == {"learning"}
    with pytest.raises(InputError, match="score has not learned enough"):
        runner.freeze()
    play(runner, 2, 3)
    assert runner.frozen


def test_rare_work_that_was_learned_does_not_blind_the_detector():
    runner, rng = example("joints", learn_seconds=20), np.random.default_rng(0)
    for i in range(1200):
        t, grip = 100 + i / 50, float(i % 100 < 5)
        runner.add_joints(["arm", "grip"], [rng.normal() + 15 * (i >= 1150), grip], [rng.normal(), 0], t, t)
    states = [result.state for result in runner.take_results()]
    assert set(states[-140:-50]) == {"running"} and set(states[-40:]) == {"alarm"}


@pytest.mark.parametrize(
    ("picture", "depth", "words"),
    [
        (None, False, "the input image cannot be read"),
        (np.full((96, 160), np.nan, np.float32), False, "no reading of features"),
        (view()[:50], False, "the pictures are 160x50, and the model was learned at 160x96"),
        (np.ones((96, 160), np.float32), True, "depth, which the step features cannot read"),
    ],
)
def test_a_picture_that_cannot_be_judged_is_blind_and_the_next_is_not(chain_model, picture, depth, words):
    runner = example("chain", chain_model)
    play(runner, 0, 0.5)
    (result,) = runner.process(picture, 100.5, 100.5, depth)
    assert result.state == "blind" and words in result.reason and math.isnan(result.scores["score"][0])
    assert play(runner, 0.6, 1)[-1].state == "running"


def test_silence_is_blind_and_a_loop_is_no_alarm(chain_model):
    runner = example("chain", chain_model)
    results = play(runner, 20, 23) + play(runner, 20, 23, arrival=3)
    assert {result.state for result in results} == {"running"} and not runner.silence(126.5)
    assert [(result.state, result.reason) for result in runner.silence(128)] == [
        ("blind", "nothing arrives for the input image")
    ]


def test_joints_that_stop_leave_no_old_pose_behind(pipeline_file):
    text = "steps: {e: MotionEnergy, both: {use: FeatureToSignal, reads: [e.max, joints]}}\npublish: both"
    runner = PipelineRunner(read_description(pipeline_file(text)))
    assert play(runner, 0, 2)[-1].readings["both"]["joints.a"] == 0.5
    results = [runner.process(view(t), t, t)[0] for t in np.arange(102, 104, 0.1)]
    assert (results[-1].state, results[-1].readings) == ("blind", {"both": None})


def test_publishers_merge_by_name_and_one_that_stops_is_missed(pipeline_file):
    runner = PipelineRunner(read_description(pipeline_file(ON_JOINTS % "velocities")))
    for t in 100 + np.arange(250) / 50:
        if t < 103:
            runner.add_joints(["grip"], [0.0], [7.0], t, t)
        if t > 100.3:
            order = [0, 1] if round(t * 50) % 2 else [1, 0]
            runner.add_joints([("a", "b")[i] for i in order], [(2 * t, -t)[i] for i in order], [], t, t)
    results = runner.take_results()
    assert results[0].readings["signal"].vector[:3] == pytest.approx([2, -1, 7])
    assert (results[50].state, results[-1].state) == ("running", "blind")


def test_what_is_not_wanted_is_not_computed_but_stays_ready(monkeypatch):
    runner = example("flow")
    wanted, runner.wanted = runner.wanted, frozenset()
    with monkeypatch.context() as patched:
        patched.setattr(runner.graph.steps["flow"].component, "_solve", None)
        patched.setattr(runner.graph.steps["overlay"].component, "draw", None)
        assert {(each.state, len(each.readings)) for each in play(runner, 0, 0.3)} == {("running", 0)}
    runner.wanted = wanted
    assert np.median(
        play(runner, 0.3, 0.4, lambda t: view(t, (3, 0)))[0].readings["flow"]["u"]
    ) == pytest.approx(3, 0.1)


@pytest.mark.parametrize("name", sorted(set(examples()) - {"joints", "efforts"}))
def test_no_picture_is_an_internal_error(name):
    runner = example(name)
    pictures = [
        view()[:2, :2],
        view()[:3],
        view()[:, :3, 0],
        view()[..., 0] * np.uint16(257),
        view() * 0,
        None,
    ]
    for result in play(runner, 0, 1.8, lambda t: pictures[round(t * 10) % 6]):
        assert not result.problem
