"""The monitor's settings: the one definition behind node parameters, options and their docs."""

from dataclasses import dataclass

from dense_armor_ros.parameters.definition import setting, validate


@dataclass(frozen=True)
class Settings:
    """How the monitor judges. Lists are tuples of text."""

    sensitivity: float = setting(
        1.0,
        "Multiplies every score. Higher catches fainter faults and raises more false alarms.",
        limits=(0.1, 10.0),
        live=True,
    )
    learn_seconds: float = setting(
        120.0,
        "Without a model, seconds of normal work to learn from before watching. Cover several cycles.",
        limits=(1.0, 86400.0),
    )
    trigger_seconds: float = setting(
        0.1,
        "Seconds that the score stays above 1 before the alarm rises. Longer is calmer and later.",
        limits=(0.0, 60.0),
        live=True,
    )
    release_seconds: float = setting(
        0.5,
        "Seconds that the score stays below 0.8 before the alarm clears. Shorter splits an event in many.",
        limits=(0.0, 600.0),
        live=True,
    )
    input_timeout: float = setting(
        0.7,
        "Seconds without images, or without a joint that the model needs, before the state is blind.",
        limits=(0.05, 600.0),
        live=True,
    )
    joints: tuple[str, ...] = setting((), "Names of the joints to learn from. Empty takes all.")
    mount: str = setting(
        "auto",
        "For learning: whether the camera is fixed, or moving with the robot. auto finds that out.",
        choices=("auto", "fixed", "moving"),
    )
    ignore: tuple[str, ...] = setting(
        (),
        "Regions to ignore: each a polygon 'x,y x,y x,y' in fractions of the picture, or a mask image.",
        live=True,
    )
    watch: tuple[str, ...] = setting(
        (), "Regions to watch, written as for `ignore`. Without any regions, the model's own hold.", live=True
    )
    mute: tuple[str, ...] = setting(
        (), "Taught labels whose intrusions raise no alarm. No other cause can be muted.", live=True
    )

    def __post_init__(self) -> None:
        validate(self)
        if self.watch or self.ignore:
            from dense_armor_ros.monitor.inputs.regions import watched_area  # OpenCV would slow down --help

            watched_area(self.watch, self.ignore, (80, 60))
