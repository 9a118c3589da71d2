"""Fits small networks that tell cells of made-up defects from cells of good parts."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dense_armor_ros.inspection.cell_features import CELL, cell_means
from dense_armor_ros.inspection.synthetic import harmless_change, with_defects
from dense_armor_ros.inspection.template import Description, Template
from dense_armor_ros.learning.mlp import MLP

FOLDS = 4  # networks; each is fitted without a different quarter of the pictures
_ROUNDS = 3  # each after the first adds the good cells that are still taken for defects
_CHANGES = (12, 100, 800)  # changed pictures that are made: for each taught one, at least, and at most
_PLAIN_CELLS = 1024  # a picture with more cells gets more defects, and fewer such pictures are made
_DEFECTS = 4  # in a picture of `_PLAIN_CELLS`
_DEFECT_CELLS = 6  # taken from one defect at most, so that small ones count too
_GOOD_CELLS = 30  # drawn at random from a good picture, and as many again from its highest scores
_STEPS = (300, 1200)  # of a network's fit, from the fewest changed pictures to the most
_TRIALS = 60  # made-up defects that the fitted networks are tried on


class Fitted(NamedTuple):
    networks: list[MLP]
    good: np.ndarray  # the highest logit in each picture, by the network that has not seen it
    made_up: np.ndarray  # likewise, in pictures with one made-up defect each


def fit_classifier(pictures: Sequence[np.ndarray], template: Template, judged: np.ndarray) -> Fitted:
    """`pictures` are the template's, `FOLDS` or more. `judged` tells the pixels that count."""
    examples = _Examples(pictures, template, judged)
    each, least, most = _CHANGES
    changes = int(np.clip(each * len(pictures), least, most))
    steps = int(np.interp(changes, (least, most), _STEPS))
    miner = None
    for number in range(_ROUNDS):
        if number:
            miner = examples.fit(steps // 2, start=miner)
        examples.add(changes // _ROUNDS, miner)
    networks = [examples.fit(steps, left_out=fold) for fold in range(FOLDS)]
    return Fitted(networks, *examples.held_out_peaks(networks))


class _Examples:
    """Labelled cells, each with the fold of the picture that it came from."""

    def __init__(self, pictures: Sequence[np.ndarray], template: Template, judged: np.ndarray) -> None:
        self._pictures, self._template = pictures, template
        self._rng = np.random.default_rng(0)
        self._places = np.argwhere(judged)[:, ::-1]
        self._cells = np.flatnonzero(cell_means(judged.astype(np.float32), CELL))
        self._scale = math.sqrt(max(judged.size / CELL**2 / _PLAIN_CELLS, 1))
        self._rows: list[np.ndarray] = []
        self._labels: list[tuple[int, bool]] = []

    def add(self, changes: int, miner: MLP | None) -> None:
        """Add cells of each picture, as it is, harmlessly changed, and damaged."""
        rng, count = self._rng, len(self._pictures)
        shares = np.bincount(
            rng.permutation(count)[np.arange(int(changes / self._scale)) % count], None, count
        )
        for index, picture in enumerate(self._pictures):
            own = Description.of(picture)
            template = self._template.without(own)
            self._add_good(index, template.inputs(own), miner)
            for _ in range(shares[index]):
                changed = harmless_change(picture, rng)
                damaged, masks = with_defects(changed, round(_DEFECTS * self._scale), self._places, rng)
                before, after = Description.of(changed), Description.of(damaged)
                self._add_good(index, template.inputs(before), miner)
                inputs, change = template.inputs(after), template.change(before, after)
                for mask in masks:
                    # Much of a faint or wide defect looks good, so the half that changed more stands for it.
                    cells = np.flatnonzero(cell_means(mask, CELL) > 6)
                    plain = cells[np.argsort(-change[cells])[: (len(cells) + 1) // 2]]
                    self._keep(index, inputs[rng.permutation(plain)[:_DEFECT_CELLS]], True)

    def fit(self, steps: int, left_out: int = -1, start: MLP | None = None) -> MLP:
        folds, defects = np.repeat(self._labels, [len(rows) for rows in self._rows], axis=0).T
        used = folds != left_out
        inputs = np.concatenate(self._rows)[used]
        return MLP.fit(inputs, defects[used, None], steps=steps, start=start, seed=left_out + 1)

    def held_out_peaks(self, networks: list[MLP]) -> tuple[np.ndarray, np.ndarray]:
        good, made_up = [], []
        shares = np.bincount(np.arange(_TRIALS) * len(self._pictures) // _TRIALS, None, len(self._pictures))
        for index, picture in enumerate(self._pictures):
            own = Description.of(picture)
            template, network = self._template.without(own), networks[index % FOLDS]
            good.append(network(template.inputs(own))[self._cells].max())
            for _ in range(shares[index]):
                damaged = Description.of(with_defects(picture, 1, self._places, self._rng)[0])
                made_up.append(network(template.inputs(damaged))[self._cells].max())
        return np.array(good), np.array(made_up)

    def _add_good(self, index: int, inputs: np.ndarray, miner: MLP | None) -> None:
        count = round(_GOOD_CELLS * self._scale)
        cells = self._rng.choice(self._cells, 2 * count)
        if miner is not None:
            hardest = self._cells[np.argsort(-miner(inputs)[self._cells, 0])[:count]]
            cells[: len(hardest)] = hardest
        self._keep(index, inputs[cells], False)

    def _keep(self, index: int, rows: np.ndarray, defect: bool) -> None:
        self._rows.append(rows)
        self._labels.append((index % FOLDS, defect))
