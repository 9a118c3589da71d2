"""A model file with a sound container and unsound arrays is refused, or works."""

import contextlib
import re

import numpy as np
import pytest
from support.scenes import cell, intruder, knocked
from support.stories import learn, watch

from dense_armor_ros.errors import InputError
from dense_armor_ros.monitor.model.model import Model
from dense_armor_ros.monitor.monitor import Monitor


def last_set_to(value):
    def damage(array):
        array = array.copy() if array.dtype.kind == "f" else array.astype(float)
        with np.errstate(over="ignore"):
            array.flat[-1:] = value
        return array

    return damage


def largest(array):
    limits = np.finfo if array.dtype.kind == "f" else np.iinfo
    return np.full_like(array, limits(array.dtype).max)


DAMAGES = {
    "dropped": lambda array: None,
    "flattened": np.ravel,
    "transposed": np.transpose,
    "wrapped": lambda array: array[..., None],
    "one value": lambda array: array.flat[0],
    "emptied": lambda array: np.atleast_1d(array)[:0],
    "one row": lambda array: array[:1],
    "a row short": lambda array: array[:-1],
    "a column short": lambda array: array[..., :-1],
    "one column": lambda array: array[..., :1],
    "as text": lambda array: np.full(array.shape, "x"),
    "as bool": lambda array: array.astype(bool),
    "as bytes": lambda array: array.astype(np.uint8),
    "as integers": lambda array: array.astype(np.int64),
    "as halves": lambda array: array.astype(np.float16),
    "as doubles": lambda array: array.astype(np.float64),
    "zeros": np.zeros_like,
    "negated": np.negative,
    "largest": largest,
    "large": lambda array: np.full_like(array, 10**9),
    "inf": last_set_to(np.inf),
    "-inf": last_set_to(-np.inf),
    "nan": last_set_to(np.nan),
    "huge": last_set_to(1e25),
    "negative": last_set_to(-5),
}


def saved_arrays(path):
    learn(cell(0), 4).save(path)
    with np.load(path) as file:
        return dict(file)


def damaged(arrays, name, damage, path):
    """Write the file. False where this damage does not apply to this array."""
    try:
        with np.errstate(all="ignore"):
            array = DAMAGES[damage](arrays[name])
    except (IndexError, OverflowError, TypeError, ValueError):
        return False
    np.savez(path, **{key: value for key, value in {**arrays, name: array}.items() if value is not None})
    return True


def is_refused(path, scene):
    try:
        model = Model.load(path)
    except InputError as error:
        assert "\n" not in str(error)
        return True
    monitor = Monitor(model)
    try:
        story = watch(monitor, scene, 1.1, start=1, joint_rate=20)
    except InputError as error:  # a sound model of another camera or robot
        assert re.search("aspect ratio|depth images|other joint topic", str(error))
        return True
    assert story.between()[-1].score >= 0 or story.between()[-1].alarm  # earlier frames may be held back
    with contextlib.suppress(InputError):
        monitor.accept()
    assert monitor.model.summary()
    return False


def eventful():
    return cell().seen(intruder(), 1.5).seen(knocked, 1.8)


@pytest.fixture(scope="module")
def arrays(tmp_path_factory):
    return saved_arrays(tmp_path_factory.mktemp("model") / "model.npz")


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_array_is_refused_or_harmless(arrays, damage, tmp_path):
    scene, path = eventful(), tmp_path / "model.npz"
    names = np.random.default_rng(list(DAMAGES).index(damage)).permutation(sorted(arrays))[:8]
    outcomes = [is_refused(path, scene) for name in names if damaged(arrays, name, damage, path)]
    assert outcomes


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("camera.depth", "as text"),
        ("camera.white", "zeros"),
        ("keyframes.t", "inf"),
        ("mount.joints.names", "a row short"),
        ("mount.joints.lag", "negative"),
        ("mount.joints.weights", "wrapped"),
        ("thresholds.intrusion", "zeros"),
        ("accepted", "as doubles"),
        ("watched", "zeros"),
        ("realign", "as integers"),
    ],
)
def test_damage_that_would_show_only_later_is_refused_at_once(arrays, name, damage, tmp_path):
    assert damaged(arrays, f"model.{name}", damage, tmp_path / "model.npz")
    with pytest.raises(InputError, match="damaged"):
        Model.load(tmp_path / "model.npz")
