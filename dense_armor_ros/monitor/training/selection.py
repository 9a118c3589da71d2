"""Decides, once all recordings are in, which joints and keyframes a model is fitted from."""

import copy
from collections.abc import Sequence

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.monitor.inputs.sample import Columns
from dense_armor_ros.monitor.inputs.synchronizer import PERIOD_S
from dense_armor_ros.monitor.model.model import ENOUGH_S, Model
from dense_armor_ros.monitor.training.pace import Pace
from dense_armor_ros.monitor.training.screening import DULL_CONTRAST, faulty_stretches, flagged_runs
from dense_armor_ros.monitor.training.usage import DUPLICATE, RecordingUse
from dense_armor_ros.monitor.training.views import CameraView, edge_vectors

_CONTESTED_SHARE = 0.1  # of the time; a model that relied on such a joint would keep going blind
_LEAST_VIEW_S = 2.0  # a shorter recording shows too little of a moving camera's view


class Selection:
    """`uses` and `warnings` say what was left out. `needed` are the joints that were asked for."""

    def __init__(self, uses: Sequence[RecordingUse], needed: tuple[str, ...], base: Model | None) -> None:
        self.uses, self._base = copy.deepcopy(list(uses)), base
        self.warnings: list[str] = []
        self.joint_names = self._joints(needed)
        for use in self.uses:
            absent = [name for name in self.joint_names if use.heard.get(name, 0.0) < use.used / 2]
            reason = (
                f"lack of {', '.join(absent)}"
                if 0 < len(absent) < len(self.joint_names)
                else "lack of joints"
            )
            use.left_out[reason] += use.without(self.joint_names)

    def keyframes(self, keyframes: Columns, origins: np.ndarray, copied: np.ndarray) -> Columns:
        """Those that show normal work. `origins` holds each one's place in `uses`; -1 is the base model.

        Those that are `copied` show frames that others show too.
        """
        kept, t = np.ones(len(origins), bool), keyframes["t"]
        for reason, rows in [
            *((DUPLICATE, rows) for rows in flagged_runs(keyframes, copied)),
            *faulty_stretches(keyframes),
        ]:
            rows = rows[kept[rows] & (origins[rows] >= 0)]
            if len(rows):
                self.uses[origins[rows[0]]].left_out[reason] += np.ptp(t[rows]) + PERIOD_S
                kept[rows] = False
        if kept.any():
            self._compare_views(keyframes, origins, kept)
            self._compare_units(keyframes, origins, kept)
        if kept.any() and np.quantile(keyframes["contrast"][kept], 0.9) < DULL_CONTRAST:
            self.warnings.append(
                "the pictures show next to no detail. Check the lens, the light and the image topic."
            )
        return {name: column[kept] for name, column in keyframes.items()}

    def _joints(self, needed: tuple[str, ...]) -> tuple[str, ...]:
        """Those that were heard for most of the time in which any was."""
        total = sum(use.used for use in self.uses)
        every = sorted({name for use in self.uses for name in (*use.heard, *use.contested)})
        heard = {name: sum(use.heard.get(name, 0.0) for use in self.uses) for name in every}
        contested = [
            name
            for name in every
            if sum(use.contested.get(name, 0.0) for use in self.uses) > _CONTESTED_SHARE * total
        ]
        if contested:
            trouble = f"publishers contradict each other on {', '.join(contested)}"
            if set(contested) & set(needed) or (contested == every and not needed):
                raise InputError(f"{trouble}: stop one of them, or give it another topic")
            if not needed and not self._base:
                self.warnings.append(f"{trouble}, so the model does without them")
        if needed or self._base:
            return tuple(sorted(set(needed)))
        heard = {name: seconds for name, seconds in heard.items() if name not in contested}
        longest = max(heard.values(), default=0.0)
        names = tuple(
            name for name in heard if heard[name] > longest / 2 and longest >= min(ENOUGH_S, total / 2)
        )
        if rare := [name for name in heard if name not in names]:
            self.warnings.append(
                f"the joints {', '.join(rare)} were heard for only "
                f"{max(heard[name] for name in rare):.0f} of {total:.0f} s, "
                "so the model does without them. Record them throughout."
            )
        return names

    def _compare_views(self, keyframes: Columns, origins: np.ndarray, kept: np.ndarray) -> None:
        """Refuses another camera beside a base model's, and else takes it out of `kept` if that is sure."""
        edges, base = edge_vectors(keyframes["picture"]), self._base
        for origin, use in enumerate(self.uses):
            own = kept & (origins == origin)
            others = origins < 0 if base else kept & (origins != origin)
            if use.marked or use.used < _LEAST_VIEW_S or not (own.any() and others.any()):
                continue
            view, usual = CameraView(edges[own].mean(axis=0)), CameraView(edges[others].mean(axis=0))
            if view.resembles(usual):
                continue
            # A camera on the robot may well see another room, but it does not come to stand still.
            robot_moves = np.ptp(keyframes["pose"][own], axis=0).any()
            other_topic = base and use.topics.image and base.topics.image not in ("", use.topics.image)
            if base and (base.mount.fixed or other_topic or (usual.roams and view.stands and robot_moves)):
                raise InputError(
                    f"{use.name} shows another camera's view than the model's: "
                    "give recordings of the same camera, or learn a model of its own"
                )
            if not base and usual.stands and 2 * use.used < sum(each.used for each in self.uses) - use.used:
                use.left_out["another camera's view"] += use.used
                kept &= ~own
            elif view.stands or not usual.roams:
                self.warnings.append(
                    f"{use.name} shows another view than the rest. Check that it is the same camera."
                )

    def _compare_units(self, keyframes: Columns, origins: np.ndarray, kept: np.ndarray) -> None:
        """Refuses joints in another unit than a base model's, and else takes them out of `kept`."""
        paces = {
            origin: Pace.of(keyframes, kept & (origins == origin))
            for origin in np.unique(origins[kept]).tolist()
            if self.joint_names and (origin < 0 or self.uses[origin].used >= _LEAST_VIEW_S)
        }
        by_speed = sorted(paces.values(), key=lambda pace: pace.joints.sum())
        for origin, pace in paces.items():
            if factor := pace.other_unit_factor(paces.get(-1, by_speed[(len(by_speed) - 1) // 2])):
                use = self.uses[origin]
                if self._base:
                    raise InputError(
                        f"the joints of {use.name} move {factor:.2g} times as fast as the model's, "
                        "and its picture does not: give them in the same unit"
                    )
                use.left_out["joints in another unit than the rest"] += use.used
                kept &= origins != origin
