"""Fits the networks that tell intruders and lens faults from normal work, and tries them on unseen passes."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import cv2
import numpy as np

from dense_armor_ros.learning.mlp import MLP
from dense_armor_ros.monitor.inputs.sample import Columns
from dense_armor_ros.monitor.model.appearance.appearance_model import TILES, Appearance, AppearanceModel
from dense_armor_ros.monitor.model.appearance.cascade import Cascade, with_surroundings
from dense_armor_ros.monitor.model.appearance.colours import rarity_table
from dense_armor_ros.monitor.model.appearance.history import FrameHistory, FrameTriple
from dense_armor_ros.monitor.training.passes import FOLDS, Passes
from dense_armor_ros.monitor.training.synthetic.examples import Example, make_example
from dense_armor_ros.vision.shrink import half

_EXAMPLES_PER_S, _LEAST_EXAMPLES, _MOST_EXAMPLES = 25, 400, 5000  # by the seconds of normal work
# Of the examples. Each round adds the normal cells that the screens of the round before get wrong.
_ROUND_SHARES = (0.12, 0.24, 0.32, 0.32)
_SCREEN_STEPS, _CELL_STEPS, _TILE_STEPS = 0.2, 0.8, 0.3  # for each example; the screens' in each round
_SCREEN_UNITS, _CELL_UNITS = (24, 12), (48, 24)
_DECAY = 0.2  # keeps logits near the range that the examples support
_NORMAL_CELLS, _INTRUDER_CELLS = 20, 25  # drawn from each example, so a small thing weighs as a large one
_LEAST_OPACITY = 0.3  # of a cell that shows an intruder
_HARD_CELLS, _HARD_LOGIT = 30, -4.0
_TILE_SHARE = 0.4  # of the tiles of an example with a sound lens
_LEAST_LENS_SHARE = 0.15  # of the picture: a smaller smudge is neither normal nor a fault
_SCARCE_SHARE = 0.15  # of examples, for which many passes are withheld, as if the work had drifted
_MOST_BACKGROUNDS, _BACKGROUND_FRAMES = 256, 15
_MARKED_SHARE = 0.2  # of examples, drawn from the false alarms that the user has marked


class Classifier(NamedTuple):
    network: Cascade | MLP
    held_out: np.ndarray  # each keyframe's logits, from a network that has not seen its pass
    by_fold: Sequence[Cascade | MLP]  # those networks


class Classifiers(NamedTuple):
    cells: Classifier  # one logit for each cell: an intruder
    tiles: Classifier  # three for each tile: any fault of the lens, a cover, a blur
    rarities: list[np.ndarray]  # for each fold, the table of the others


class _Rows:
    """Features and targets, with the fold of the keyframe that each came from."""

    def __init__(self) -> None:
        self._parts: list[tuple[np.ndarray, np.ndarray, np.ndarray]] = []

    def add(self, x: np.ndarray, y: np.ndarray, fold: int) -> None:
        self._parts.append((x, y, np.full(len(x), fold, np.int8)))

    def fit(self, steps: float, without: int | None, **options: Any) -> MLP:
        x, y, folds = map(np.concatenate, zip(*self._parts, strict=True))
        self._parts = [(x, y, folds)]
        if (kept := folds != without).any() and not kept.all():
            x, y = x[kept], y[kept]
        seed = FOLDS if without is None else without
        return MLP.fit(x, y, steps=int(steps), decay=_DECAY, seed=seed, **options)


def fit_classifiers(
    model: AppearanceModel,
    triples: Sequence[FrameTriple],
    motions: Sequence[np.ndarray | None],
    passes: Passes,
    is_marked: np.ndarray,
    seconds: float,
) -> Classifiers:
    """`triples` and `motions` are those of `replayed`."""
    rng, marked = np.random.default_rng(0), np.flatnonzero(is_marked)
    rarities = [rarity_table(model.packed[passes.folds != fold], model.watched) for fold in range(FOLDS)]
    count = int(np.clip(_EXAMPLES_PER_S * seconds, _LEAST_EXAMPLES, _MOST_EXAMPLES))

    @lru_cache(_MOST_BACKGROUNDS)
    def background(number: int) -> np.ndarray:
        rows = np.flatnonzero(passes.numbers == number)
        return np.median(model.pictures[rows[:: len(rows) // _BACKGROUND_FRAMES + 1]], axis=0).astype(
            np.float32
        )

    cells, again, tiles = _Rows(), _Rows(), _Rows()
    # Each example is screened by a network that has not seen its fold, as new work will be.
    screens: dict[int | None, MLP] = {}
    for number, share in enumerate(_ROUND_SHARES):
        for each in [*range(FOLDS), None] if number else []:
            screens[each] = cells.fit(
                _SCREEN_STEPS * count, each, hidden=_SCREEN_UNITS, start=screens.get(each)
            )
        for _ in range(int(share * count)):
            row = int(
                rng.choice(marked)
                if len(marked) and rng.random() < _MARKED_SHARE
                else rng.integers(len(triples))
            )
            fold = passes.folds[row]
            other = model.pictures[rng.choice(np.flatnonzero(passes.folds == fold))]
            example = make_example(triples[row], motions[row], other, background(passes.numbers[row]), rng)
            withheld = (passes.folds == fold) | (rng.random(passes.numbers[-1] + 1) < 1 / FOLDS)[
                passes.numbers
            ]
            exclusion = passes.exclusion(row, withheld & (rng.random() < _SCARCE_SHARE))
            appearance = Appearance(model, example.frames, exclusion, rarities[fold])
            tiles.add(*_tile_rows(appearance, example, rng), fold)
            if example.lens is None:
                screened = screens[fold](appearance.cells) if screens else None
                chosen, targets = _cell_rows(model.watched, example, screened, rng)
                cells.add(appearance.cells[chosen], targets, fold)
                if screened is not None:
                    again.add(with_surroundings(appearance.cells, screened, chosen), targets, fold)

    second = [again.fit(_CELL_STEPS * count, fold, hidden=_CELL_UNITS) for fold in range(FOLDS)]
    cell_networks = [Cascade(screens[fold], second[fold]) for fold in range(FOLDS)]
    tile_networks = [tiles.fit(_TILE_STEPS * count, fold) for fold in range(FOLDS)]
    by_cell, by_tile = [], []
    for row, fold in enumerate(passes.folds.tolist()):
        appearance = Appearance(model, triples[row], passes.exclusion(row), rarities[fold])
        by_cell.append(cell_networks[fold](appearance.cells))
        by_tile.append(tile_networks[fold](appearance.tiles))
    # Each network errs in its own way on what it has never seen, so their mean raises fewer false alarms.
    return Classifiers(
        Classifier(Cascade(screens[None], MLP.mean_of(second)), np.array(by_cell), cell_networks),
        Classifier(MLP.mean_of(tile_networks), np.array(by_tile), tile_networks),
        rarities,
    )


def replayed(model: AppearanceModel, keyframes: Columns) -> tuple[list[FrameTriple], list[np.ndarray | None]]:
    """Each keyframe with its past and the camera's motion, as watching would have had them."""
    history, triples, motions = FrameHistory(), [], []
    starts = np.diff(keyframes["segment"], prepend=-1) != 0
    for t, picture, start in zip(keyframes["t"].tolist(), model.pictures, starts, strict=True):
        history = FrameHistory() if start else history
        triples.append(history.triple(t, picture))
        motion = Appearance(model, triples[-1]).motion
        motions.append(motion.matrix if motion else None)
        history.add(t, picture, motions[-1])
    return triples, motions


def _cell_rows(
    watched: np.ndarray, example: Example, screened: np.ndarray | None, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The cells to learn from, and whether each shows an intruder."""
    opacity = half(example.intruder)
    inside = np.flatnonzero((opacity > _LEAST_OPACITY) & watched)
    clear = np.flatnonzero((cv2.dilate(opacity, np.ones((3, 3), np.uint8)) < 0.05) & watched)
    rows = [inside[:0]]
    if len(inside):
        rows.append(rng.choice(inside, _INTRUDER_CELLS))
    if len(clear):
        rows.append(rng.choice(clear, _NORMAL_CELLS + _HARD_CELLS * (screened is None)))
    if screened is not None and len(clear):
        logits = screened[clear, 0]
        hardest = np.argsort(logits)[-_HARD_CELLS:]
        rows.append(clear[hardest[logits[hardest] > _HARD_LOGIT]])
    chosen = np.concatenate(rows)
    return chosen, opacity.reshape(-1, 1)[chosen] > _LEAST_OPACITY


def _tile_rows(
    appearance: Appearance, example: Example, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    tiles, lens = appearance.tiles, example.lens
    targets, chosen = np.zeros((len(tiles), 3), bool), rng.random(len(tiles)) < _TILE_SHARE
    if lens:
        opacity = cv2.resize(lens.opacity, TILES, interpolation=cv2.INTER_AREA).ravel()
        targets[opacity > 0.8] = True, lens.covers, not lens.covers
        chosen = (targets[:, 0] | (opacity < 0.1)) & (opacity.mean() > _LEAST_LENS_SHARE)
    return tiles[chosen], targets[chosen]
