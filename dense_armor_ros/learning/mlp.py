"""A small multilayer perceptron that fits in seconds, with NumPy alone."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

_BATCH_ROWS = 512
_MOMENTUM, _SQUARE_MOMENTUM = 0.9, 0.99  # Adam's betas
_SCALING_ROWS = 20_000  # enough to standardise the inputs by


@dataclass(frozen=True, eq=False)
class MLP:
    """ReLU layers that end in one logit for each target. Inputs need no scaling.

    Each layer is float32 (inputs + 1, outputs), with the biases in its last row.

    >>> x = np.random.default_rng(0).uniform(-1, 1, (2000, 2))
    >>> mlp = MLP.fit(x, x[:, :1] * x[:, 1:] > 0, steps=500)
    >>> (mlp(np.array([[0.5, 0.5], [0.5, -0.5]])) > 0).ravel().tolist()
    [True, False]
    """

    layers: tuple[np.ndarray, ...]

    @cached_property
    def checksum(self) -> int:
        """Equal for copies, such as two in one model file."""
        return hash(tuple(layer.tobytes() for layer in self.layers))

    def __call__(self, x: np.ndarray) -> np.ndarray:
        """The (rows, targets) logits of (rows, inputs)."""
        return _activations(self.layers, x.astype(np.float32, copy=False))[-1]

    @classmethod
    def fit(
        cls,
        x: np.ndarray,
        y: np.ndarray,
        weights: np.ndarray | None = None,
        *,
        hidden: Sequence[int] = (32, 16),
        steps: int = 2000,
        rate: float = 0.01,
        decay: float = 0.02,
        start: "MLP | None" = None,
        seed: int = 0,
    ) -> "MLP":
        """Minimise the cross-entropy to the (rows, targets) `y` in 0..1, by AdamW on a cosine schedule.

        `weights` has a value for each row. With `start`, fitting goes on from that network.
        """
        rng = np.random.default_rng(seed)
        some = x[:: len(x) // _SCALING_ROWS + 1].astype(np.float32)
        mean, spread = some.mean(axis=0), some.std(axis=0)
        spread[spread < 1e-6] = 1
        if start is None:
            sizes = pairwise([x.shape[1], *hidden, y.shape[1]])
            layers = [np.vstack([rng.normal(0, n**-0.5, (n, m)), np.zeros(m)]) for n, m in sizes]
        else:
            layers = [_rescaled(start.layers[0], spread, mean), *start.layers[1:]]
        values, gradient, square, momentum = np.zeros((4, sum(each.size for each in layers)), np.float32)
        values[:] = np.concatenate([layer.ravel() for layer in layers])
        layers, gradients = _views(values, layers), _views(gradient, layers)
        for step in range(1, steps + 1):
            rows = rng.integers(len(x), size=_BATCH_ROWS)
            # Scaling the first layer's weights, and their gradient, is cheaper than standardising a batch.
            unscaled = [_rescaled(layers[0], 1 / spread, -mean / spread), *layers[1:]]
            outputs = _activations(unscaled, x.take(rows, axis=0).astype(np.float32, copy=False))
            error = 0.5 + 0.5 * np.tanh(0.5 * outputs.pop()) - y.take(rows, axis=0).astype(np.float32)
            if weights is not None:
                error *= weights[rows, None]
            _backpropagate(layers, outputs, error, gradients)
            gradients[0][:-1] -= np.outer(mean, gradients[0][-1])
            gradients[0][:-1] /= spread[:, None]
            momentum += (1 - _MOMENTUM) * (gradient - momentum)
            square += (1 - _SQUARE_MOMENTUM) * (gradient * gradient + 1e-12 - square)
            size = rate * (1 + math.cos(math.pi * step / (steps + 1))) / 2
            unbias = math.sqrt(1 - _SQUARE_MOMENTUM**step) / (1 - _MOMENTUM**step)
            values -= size * (unbias * momentum / np.sqrt(square) + decay * values)
            # Decayed weights of dead units would turn denormal, which slows every product.
            values[np.abs(values) < 1e-10] = momentum[np.abs(momentum) < 1e-20] = 0
        return cls((_rescaled(layers[0], 1 / spread, -mean / spread), *(each.copy() for each in layers[1:])))

    @classmethod
    def mean_of(cls, networks: Sequence["MLP"]) -> "MLP":
        """One network that gives the mean logits of several of one shape, with at least one hidden layer."""
        first, *middle, last = zip(*(network.layers for network in networks), strict=True)
        layers = [np.hstack(first)]
        for same in middle:
            spread = [np.kron(row, each[:-1]) for row, each in zip(np.eye(len(same)), same, strict=True)]
            layers.append(np.vstack([*spread, np.concatenate([each[-1] for each in same])]))
        layers.append(np.vstack([*(each[:-1] for each in last), sum(each[-1] for each in last)]) / len(last))
        return cls(tuple(layer.astype(np.float32) for layer in layers))

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Plain arrays for a model file."""
        return {f"layer_{index}": layer for index, layer in enumerate(self.layers)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "MLP":
        """The inverse of `to_arrays`. Raises KeyError or ValueError where the layers do not fit."""
        layers = tuple(arrays[f"layer_{index}"].astype(np.float32) for index in range(max(len(arrays), 1)))
        if any(layer.ndim != 2 for layer in layers) or any(
            first.shape[1] + 1 != len(second) for first, second in pairwise(layers)
        ):
            raise ValueError("the network's layers do not fit each other")
        return cls(layers)


def _activations(layers: Sequence[np.ndarray], x: np.ndarray) -> list[np.ndarray]:
    """The input of each layer, and then the logits."""
    outputs = [x]
    for layer in layers:
        x = x @ layer[:-1]
        x += layer[-1]
        if layer is not layers[-1]:
            np.maximum(x, np.zeros(x.shape, x.dtype), out=x)  # several times as fast as with a scalar
        outputs.append(x)
    return outputs


def _backpropagate(
    layers: Sequence[np.ndarray], inputs: list[np.ndarray], error: np.ndarray, gradients: list[np.ndarray]
) -> None:
    ones = np.ones(len(error), np.float32)
    for index in reversed(range(len(layers))):
        gradients[index][:-1], gradients[index][-1] = inputs[index].T @ error, ones @ error
        if index:
            error = error @ layers[index][:-1].T
            error *= inputs[index] > 0


def _views(flat: np.ndarray, like: Sequence[np.ndarray]) -> list[np.ndarray]:
    ends = np.cumsum([each.size for each in like])
    return [flat[end - each.size : end].reshape(each.shape) for each, end in zip(like, ends, strict=True)]


def _rescaled(layer: np.ndarray, gain: np.ndarray, offset: np.ndarray) -> np.ndarray:
    """The layer that gives for z what this one gives for gain * z + offset."""
    return np.vstack([layer[:-1] * gain[:, None], layer[-1] + offset @ layer[:-1]]).astype(np.float32)
