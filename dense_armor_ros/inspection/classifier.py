"""Fits small networks that tell cells of made-up defects from cells of good parts."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dense_armor_ros.files.npz import nested, within
from dense_armor_ros.inspection.cell_features import CELL, cell_means
from dense_armor_ros.inspection.synthetic import harmless_change, with_defects
from dense_armor_ros.inspection.template import CellDescription, Template
from dense_armor_ros.learning.mlp import MLP

FOLDS = 4  # networks; each is fitted without a different quarter of the pictures
_ROUNDS = 3  # each after the first adds the good cells that are still taken for defects
_CHANGES = (12, 100, 800)  # changed pictures that are made: for each taught one, at least, and at most
_PLAIN_CELLS = 1024  # a picture with more cells gets more defects, and fewer such pictures are made
_DEFECTS = 4  # in a picture of `_PLAIN_CELLS`
_DEFECT_CELLS = 6  # taken from one defect at most, so that small ones count too
_LEAST_CHANGE = 1.0  # in variances of good parts: a defect's cell that changed less looks good
_GOOD_CELLS = 30  # drawn at random from a good picture, and as many again from its highest scores
_STEPS = (400, 1500)  # of a network's fit, from the fewest changed pictures to the most
_TRIALS = 60  # made-up defects that the fitted networks are tried on
_HIDDEN, _DECAY = (96, 32), 0.15
_NOVELTY_WEIGHT = 6.0  # logits for each e-fold of the squared Mahalanobis distance
_LEAST_VARIANCE = 0.02  # along any direction of features that each have a variance of about 1


@dataclass(frozen=True, eq=False)
class CellClassifier:
    """Networks, helped by the Mahalanobis distance from good cells: no defect need resemble a made-up one."""

    networks: list[MLP]
    whitening: np.ndarray  # of the first inputs, scaled so that good cells lie at a distance of about 1

    def logits(self, inputs: np.ndarray, fold: int | None = None) -> np.ndarray:
        """One for each row of `Template.inputs`, by all networks or by the one that left `fold` out."""
        networks = self.networks if fold is None else [self.networks[fold]]
        white = inputs[:, : len(self.whitening)] @ self.whitening
        novelty = np.log(np.einsum("ij,ij->i", white, white) + 1e-3)
        return np.mean([network(inputs)[:, 0] for network in networks], axis=0) + _NOVELTY_WEIGHT * novelty

    def to_arrays(self) -> dict[str, np.ndarray]:
        arrays = {"whitening": self.whitening}
        for fold, network in enumerate(self.networks):
            arrays |= nested(f"network_{fold}", network.to_arrays())
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "CellClassifier":
        networks = [MLP.from_arrays(within(f"network_{fold}", arrays)) for fold in range(FOLDS)]
        return cls(networks, arrays["whitening"].astype(np.float32))


class Fitted(NamedTuple):
    classifier: CellClassifier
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
            miner = examples.fit(steps // 4, start=miner)
        examples.add(changes // _ROUNDS, miner)
    networks = [examples.fit(steps, left_out=fold) for fold in range(FOLDS)]
    classifier = CellClassifier(networks, examples.whitening())
    return Fitted(classifier, *examples.held_out_peaks(classifier))


class _Examples:
    """Labelled cells, each with the fold of the picture that it came from."""

    def __init__(self, pictures: Sequence[np.ndarray], template: Template, judged: np.ndarray) -> None:
        self._pictures, self._template = pictures, template
        self._rng = np.random.default_rng(0)
        self._places = np.argwhere(judged)[:, ::-1]
        self._cells = np.flatnonzero(cell_means(judged.astype(np.float32), CELL))
        self._scale = math.sqrt(max(judged.size / CELL**2 / _PLAIN_CELLS, 1))
        self._rows: list[np.ndarray] = []
        self._usual: list[np.ndarray] = []  # of good cells drawn at random
        self._labels: list[tuple[int, bool]] = []

    def add(self, changes: int, miner: MLP | None) -> None:
        """Add cells of each picture, as it is, harmlessly changed, and damaged."""
        rng, count = self._rng, len(self._pictures)
        shares = np.bincount(
            rng.permutation(count)[np.arange(int(changes / self._scale)) % count], None, count
        )
        for index, picture in enumerate(self._pictures):
            own = CellDescription.of(picture)
            template = self._template.without(own)
            self._add_good(index, template.inputs(own), miner)
            for _ in range(shares[index]):
                changed = harmless_change(picture, rng)
                damaged, masks = with_defects(changed, round(_DEFECTS * self._scale), self._places, rng)
                before, after = CellDescription.of(changed), CellDescription.of(damaged)
                self._add_good(index, template.inputs(before), miner)
                inputs, change = template.inputs(after), template.change(before, after)
                for mask in masks:
                    # Much of a faint or wide defect looks good, so the half that changed more stands for it.
                    cells = np.flatnonzero(cell_means(mask, CELL) > 6)
                    plain = cells[np.argsort(-change[cells])[: (len(cells) + 1) // 2]]
                    plain = plain[change[plain] > _LEAST_CHANGE]
                    self._keep(index, inputs[rng.permutation(plain)[:_DEFECT_CELLS]], True)

    def fit(self, steps: int, left_out: int = -1, start: MLP | None = None) -> MLP:
        folds, defects = np.repeat(self._labels, [len(rows) for rows in self._rows], axis=0).T
        used = folds != left_out
        inputs = np.concatenate(
            [rows for rows, (fold, _) in zip(self._rows, self._labels, strict=True) if fold != left_out]
        )
        return MLP.fit(
            inputs,
            defects[used, None],
            hidden=_HIDDEN,
            steps=steps,
            decay=_DECAY,
            start=start,
            seed=left_out + 1,
        )

    def whitening(self) -> np.ndarray:
        usual = np.concatenate(self._usual)
        variances, axes = np.linalg.eigh((usual.T @ usual).astype(float) / len(usual))
        return (axes / np.sqrt((variances + _LEAST_VARIANCE) * len(axes))).astype(np.float32)

    def held_out_peaks(self, classifier: CellClassifier) -> tuple[np.ndarray, np.ndarray]:
        good, made_up = [], []
        shares = np.bincount(np.arange(_TRIALS) * len(self._pictures) // _TRIALS, None, len(self._pictures))
        for index, picture in enumerate(self._pictures):
            own = CellDescription.of(picture)
            template, fold = self._template.without(own), index % FOLDS
            good.append(classifier.logits(template.inputs(own), fold)[self._cells].max())
            for _ in range(shares[index]):
                damaged = CellDescription.of(with_defects(picture, 1, self._places, self._rng)[0])
                made_up.append(classifier.logits(template.inputs(damaged), fold)[self._cells].max())
        return np.array(good), np.array(made_up)

    def _add_good(self, index: int, inputs: np.ndarray, miner: MLP | None) -> None:
        count = round(_GOOD_CELLS * self._scale)
        cells = self._rng.choice(self._cells, 2 * count)
        self._usual.append(inputs[cells[count:], : self._template.feature_count])
        if miner is not None:
            hardest = self._cells[np.argsort(-miner(inputs)[self._cells, 0])[:count]]
            cells[: len(hardest)] = hardest
        self._keep(index, inputs[cells], False)

    def _keep(self, index: int, rows: np.ndarray, defect: bool) -> None:
        self._rows.append(rows)
        self._labels.append((index % FOLDS, defect))
