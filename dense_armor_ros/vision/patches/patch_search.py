"""The distance from a picture's patches to remembered ones, scaled so that 1 is the threshold."""

import math

import cv2
import numpy as np

_POOL = 4096  # patches kept where place does not count
_POOL_ROUNDS = 16
_LEAST_SPREAD = 0.04  # of a feature: what a camera may add even where all examples were alike
_LEAST_DEFECT = 2.5  # in spreads
_DEVIATIONS = (3.0, 4.5)  # of good pictures' log scores, from their mean to the threshold
_USUAL_DEVIATION = 0.12  # stands in where there are too few pictures to tell


class PatchSearch:
    """Built from `slots`, (slots, rows, columns, values), whose first `pictures` are whole pictures.

    Each of those is searched for among the rest. That gives each place's usual distance and the
    threshold from pictures that the memory, in effect, has not seen.
    """

    def __init__(self, slots: np.ndarray, pictures: int, learned: int, by_place: bool, seed: int) -> None:
        self._by_place = by_place
        self._centre = slots[0].mean(axis=(0, 1))
        self._whitening = _whitening(slots[:pictures])
        white = self._whitened(slots)
        # A last value of |m|² makes one product give |m|² - 2 m·q for a query (-2 q, 1).
        bank = np.concatenate([white, np.einsum("...i,...i", white, white)[..., None]], axis=-1)
        if by_place:
            self._bank = np.ascontiguousarray(bank.transpose(1, 2, 0, 3))
            owners = np.arange(len(slots))
        else:
            bank = bank.reshape(-1, bank.shape[-1])
            chosen = _spread_out(bank, np.random.default_rng(seed))
            self._bank, owners = bank[chosen], chosen // (len(bank) // len(slots))

        unseen = np.zeros((2, *slots.shape[1:3]), np.float32)
        if pictures > 1:
            unseen = np.array([self._without(owners == index, white[index]) for index in range(pictures)])
        total = unseen.sum(axis=0)
        peaks = [_smooth(own / self._usual((total - own) / (len(unseen) - 1))).max() for own in unseen]
        threshold = np.float32(_threshold(np.array(peaks), learned))
        self._scale = np.maximum(self._usual(total / len(unseen)) * threshold, np.float32(_LEAST_DEFECT))

    def heat(self, patches: np.ndarray) -> np.ndarray:
        """One score for each patch."""
        return _smooth(self._distances(self._whitened(patches)) / self._scale)

    def _whitened(self, patches: np.ndarray) -> np.ndarray:
        return ((patches - self._centre).reshape(-1, len(self._centre)) @ self._whitening).reshape(
            patches.shape
        )

    def _usual(self, distances: np.ndarray) -> np.ndarray:
        overall = max(distances.mean(), np.float32(1))
        return cv2.GaussianBlur(distances, (0, 0), 1) * self._by_place + overall / 2

    def _without(self, own: np.ndarray, white: np.ndarray) -> np.ndarray:
        norms = self._bank[..., own, -1]
        self._bank[..., own, -1] = 1e9
        distances = self._distances(white)
        self._bank[..., own, -1] = norms
        return distances

    def _distances(self, white: np.ndarray) -> np.ndarray:
        queries = _as_queries(white)
        if self._by_place:
            nearest = _nearest_around(self._bank, queries)
        else:
            nearest = _nearest(self._bank, queries.reshape(-1, queries.shape[-1])).reshape(white.shape[:2])
        return np.sqrt(np.maximum(nearest + np.einsum("...i,...i", white, white), 0))


def _as_queries(white: np.ndarray) -> np.ndarray:
    return np.concatenate([-2 * white, np.ones_like(white[..., :1])], axis=-1)


def _nearest(bank: np.ndarray, queries: np.ndarray) -> np.ndarray:
    step = max(2**18 // len(bank), 1)  # blocks that stay in the cache
    return np.concatenate(
        [(queries[i : i + step] @ bank.T).min(axis=1) for i in range(0, len(queries), step)]
    )


def _nearest_around(bank: np.ndarray, queries: np.ndarray) -> np.ndarray:
    """Each query's best among the slots of its own place and the eight around it."""
    rows, columns = queries.shape[:2]
    windows = [(slice(y, y + rows), slice(x, x + columns)) for y in range(3) for x in range(3)]
    padded = cv2.copyMakeBorder(queries, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    around = np.stack([padded[window] for window in windows], axis=2)
    products = np.empty((bank.shape[2], rows, columns, 9), np.float32)
    np.matmul(bank, around.swapaxes(2, 3), out=products.transpose(1, 2, 0, 3))
    best = products.min(axis=0)
    nearest = np.full((rows + 2, columns + 2), np.inf, np.float32)
    for index, window in enumerate(windows):
        np.minimum(nearest[window], best[..., index], out=nearest[window])
    return nearest[1:-1, 1:-1]


def _whitening(pictures: np.ndarray) -> np.ndarray:
    """The map that shrinks each direction by how much good pictures vary along it."""
    changes = (pictures - pictures.mean(axis=0)).reshape(-1, pictures.shape[-1])
    variances, axes = np.linalg.eigh((changes.T @ changes).astype(float) / len(changes))
    return (axes / np.sqrt(variances + 0.05 * variances.mean() + _LEAST_SPREAD**2)).astype(np.float32)


def _spread_out(bank: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Indices of a coreset, drawn in rounds that favour what lies far from all drawn so far."""
    if len(bank) <= _POOL:
        return np.arange(len(bank))
    queries, gaps = _as_queries(bank[:, :-1]), np.full(len(bank), 1e9)
    chosen = []
    for _ in range(_POOL_ROUNDS):
        turns = rng.exponential(size=len(bank)) / np.maximum(gaps, 1e-6) ** 2
        chosen.append(np.argpartition(turns, _POOL // _POOL_ROUNDS)[: _POOL // _POOL_ROUNDS])
        gaps = np.minimum(gaps, _nearest(bank[chosen[-1]], queries) + bank[:, -1])
    return np.concatenate(chosen)


def _smooth(heat: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(heat, (0, 0), 0.8, borderType=cv2.BORDER_REPLICATE)


def _threshold(peaks: np.ndarray, learned: int) -> float:
    """What the worst of all `learned` pictures would score, if peaks follow Gumbel's law of maxima."""
    deviations = np.clip(math.sqrt(6) / math.pi * math.log(learned), *_DEVIATIONS)
    logs = np.log(np.maximum(peaks, 1.0))
    variance = (logs.var() * len(logs) + 3 * _USUAL_DEVIATION**2) / (len(logs) + 2)
    return math.exp(logs.mean() + deviations * math.sqrt(variance))
