import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from dense_armor_ros.learning.mlp import MLP


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    z = rng.normal(size=(5000, 3))
    return z * (1000, 1, 0.01) + (5000, 0, 3), rng.logistic(size=(5000, 1)) < z @ [[1], [-2], [0.5]]


def test_without_hidden_layers_it_is_weighted_logistic_regression_at_any_scale(data):
    x, y = data
    weights, z = np.where(y[:, 0], 3.0, 1.0), (x - x.mean(0)) / x.std(0)
    oracle = LogisticRegression(C=1e6).fit(z, y[:, 0], weights).decision_function(z)
    assert np.abs(MLP.fit(x, y, weights, hidden=(), decay=0)(x)[:, 0] - oracle).max() < 0.15


def test_a_start_is_kept_although_the_new_rows_have_another_scale(data):
    x, y = data
    first = MLP.fit(x, y, steps=50)
    assert np.allclose(MLP.fit(2 * x, y, steps=0, start=first)(x), first(x), atol=0.01)


def test_arrays_give_the_same_network_and_misfits_are_refused(data):
    mlp = MLP.fit(*data, steps=5)
    arrays = mlp.to_arrays()
    assert np.array_equal(MLP.from_arrays(arrays)(data[0]), mlp(data[0]))
    with pytest.raises(ValueError, match="do not fit"):
        MLP.from_arrays(arrays | {"layer_1": arrays["layer_1"][1:]})


def test_a_mean_of_networks_gives_the_mean_of_their_logits():
    x = np.random.default_rng(0).normal(size=(200, 3))
    networks = [MLP.fit(x, x[:, :2] > 0, hidden=(5, 4, 3), steps=20, seed=seed) for seed in range(3)]
    assert MLP.mean_of(networks)(x) == pytest.approx(
        np.mean([each(x) for each in networks], axis=0), abs=1e-5
    )
