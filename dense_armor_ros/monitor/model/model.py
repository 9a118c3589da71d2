"""What learning leaves behind, and its file."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import get_type_hints

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.files.npz import load_versioned, save_arrays
from dense_armor_ros.files.records import from_arrays, to_arrays
from dense_armor_ros.monitor.channels import CHANNEL_NAMES, CHANNELS
from dense_armor_ros.monitor.channels.base import Channel
from dense_armor_ros.monitor.inputs.preprocessor import realigned
from dense_armor_ros.monitor.inputs.regions import watched_area
from dense_armor_ros.monitor.inputs.sample import from_columns
from dense_armor_ros.monitor.model.appearance.history import FrameTriple
from dense_armor_ros.monitor.model.appearance.log_colour import PICTURE_SIZE
from dense_armor_ros.monitor.model.observation import Mount, ObservationModel, Timing
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.monitor.training.format_1 import read_format_1
from dense_armor_ros.monitor.training.normal_work import NormalWork
from dense_armor_ros.monitor.trials.record import TrialRecord

FORMAT_VERSION = 2
_KIND = "monitor model"
ENOUGH_S = 30.0
_LEAST_EXPLAINED = 0.2


@dataclass(frozen=True, eq=False, kw_only=True)
class Model(NormalWork):
    """Normal work, and what was fitted to it. A channel that does not apply is absent."""

    mount: Mount
    channels: dict[str, Channel]
    thresholds: dict[str, float]  # by channel
    trials: TrialRecord | None = None  # on passes that were held out in learning

    def watched_by(self, settings: Settings) -> np.ndarray:
        """The pixels of the learned view to judge: the regions of `settings`, or without any its own."""
        given = bool(settings.watch or settings.ignore)
        seen = watched_area(settings.watch, settings.ignore, PICTURE_SIZE).view(np.uint8)
        watched = realigned(seen, self.realign, cv2.BORDER_CONSTANT).view(bool)
        watched = watched if given else watched & self.watched
        if not watched.any():
            raise InputError("the regions to watch lie outside the view that the model learned: change them")
        return watched

    def summary(self) -> list[str]:
        """What learning found, in lines for the user."""
        joints, kept = self.mount.joints, len(self.keyframes["t"])
        lines = [
            f"learned: {self.seconds:.0f} s of normal work, {kept} pictures kept",
            f"mount: {'fixed' if self.mount.fixed else 'moving'} camera",
        ]
        if not self.watched.all():
            lines.append(f"regions: {self.watched.mean():.0%} of the picture, unless others are given")
        if joints:
            names, moves = np.array(joints.names), joints.moves_view
            rates_only, idle = names[moves & (joints.weights == 0)], names[~moves]
            lines += [
                f"joints: {', '.join(joints.names)}",
                *([f"only the rate counts of: {', '.join(rates_only)}"] if len(rates_only) else []),
                *([f"not checked, as they did not move this view: {', '.join(idle)}"] if len(idle) else []),
                f"lag: {round(joints.lag * 1000)} ms from exposure to arrival",
                f"the joints explain {joints.explained:.0%} of the picture's motion",
            ]
        else:
            lines.append("joints: none, so jams and slips go unnoticed")
        if joints and joints.explained < _LEAST_EXPLAINED:
            lines.append(
                "warning: the joints explain next to nothing of the picture, so jams may go unnoticed. "
                "Check that the robot moves in view, and that these are its joints."
            )
        if self.seconds < ENOUGH_S:
            lines.append(
                f"warning: {self.seconds:.0f} s is too little to know what is normal, so expect misses and "
                "false alarms. Record a few minutes, with several cycles of the work."
            )
        return lines

    def save(self, path: str | Path) -> None:
        """Write one `.npz`, atomically."""
        arrays = to_arrays(self, "model") | {"model.channel_names": np.array(list(self.channels))}
        save_arrays(path, _KIND, FORMAT_VERSION, arrays)

    @classmethod
    def load(cls, path: str | Path) -> "Model":
        """Raises InputError for a file that is missing, damaged or no model.

        A file of format 1 is fitted anew, which takes as long as the end of learning.
        """
        version, arrays = load_versioned(path, _KIND, FORMAT_VERSION)
        names = np.ravel(arrays.get("model.channel_names", ())).tolist()
        if unknown := [str(name) for name in names if name not in CHANNEL_NAMES]:
            raise InputError(
                f"{path} has the channel {unknown[0][:40]!r}, which this release lacks. "
                "Upgrade dense_armor_ros, or learn the model anew."
            )
        try:
            for name, array in arrays.items():
                _check_numbers(name, array)
            model = _refitted(arrays) if version == 1 else cls._from_arrays(arrays)
            model._try_out()
        except (
            LookupError,
            TypeError,
            ValueError,
            ArithmeticError,
            np.linalg.LinAlgError,
            cv2.error,
        ) as error:
            reason = " ".join(str(error).split())[:80]
            raise InputError(f"{path} is damaged ({reason}). Learn the model anew.") from error
        return model

    @staticmethod
    def needs_refit(path: str | Path) -> bool:
        """Whether `load` takes long. Raises InputError for a file that is missing or no model."""
        return load_versioned(path, _KIND, FORMAT_VERSION)[0] == 1

    @classmethod
    def _from_arrays(cls, arrays: dict[str, np.ndarray]) -> "Model":
        kinds, hints = {kind.name: kind for kind in CHANNELS}, get_type_hints(cls)
        names = [str(name) for name in arrays["model.channel_names"]]
        plain = [field.name for field in fields(cls) if field.name not in ("channels", "thresholds")]
        return cls(
            channels={name: from_arrays(kinds[name], arrays, f"model.channels.{name}") for name in names},
            thresholds={name: from_arrays(float, arrays, f"model.thresholds.{name}") for name in names},
            **{name: from_arrays(hints[name], arrays, f"model.{name}") for name in plain},
        )

    def _try_out(self) -> None:
        """Judging one of its own samples proves that the arrays fit each other."""
        if min(self.thresholds.values()) <= 0:
            raise ValueError("its thresholds are not positive")
        if self.joint_names != (self.mount.joints.names if self.mount.joints else ()):
            raise ValueError("its joints differ from their names")
        few = {name: column[:20] for name, column in self.keyframes.items()}
        with np.errstate(all="raise", under="ignore"):
            observation = ObservationModel(few, self.mount, self.watched, self.accepted)
            evidence = observation.compare(
                from_columns(few, -1), Timing(0.0), FrameTriple.still(few["picture"][-1])
            )
            for channel in self.channels.values():
                channel.fresh().read(evidence)


def _refitted(arrays: dict[str, np.ndarray]) -> Model:
    from dense_armor_ros.monitor.training.fit import train  # which builds a Model

    return train(read_format_1(arrays))


def _check_numbers(name: str, array: np.ndarray) -> None:
    if array.dtype.kind == "f" and not np.isfinite(array).all():
        raise ValueError(f"{name} is not finite")
