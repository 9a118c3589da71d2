"""The inspector's settings: the one definition behind its node's parameters and `inspect`'s options."""

from dataclasses import dataclass

from dense_armor_ros.parameters.definition import setting, validate


@dataclass(frozen=True)
class InspectorSettings:
    """How the inspector judges."""

    sensitivity: float = setting(
        1.0,
        "Multiplies every score. Higher finds fainter defects and fails more good parts.",
        limits=(0.1, 10.0),
        live=True,
    )
    least_parts: int = setting(
        5,
        "Good parts that a pose needs before it is judged. With fewer, the threshold is a guess.",
        limits=(1, 1000),
        live=True,
    )
    pose_tolerance: float = setting(
        0.0,
        "How far each joint may be from a taught pose, in its own unit. 0 keeps the model's, at first 0.05.",
        limits=(0.0, 1e6),
    )
    joints: tuple[str, ...] = setting(
        (), "Names of the joints that make a new model's pose. Empty takes all."
    )
    watch: tuple[str, ...] = setting(
        (),
        "Regions that a new pose inspects: each a polygon 'x,y x,y x,y' in fractions of the picture, "
        "or a mask image. Empty is the whole picture.",
        live=True,
    )
    ignore: tuple[str, ...] = setting((), "Regions that it leaves out, written like `watch`.", live=True)

    def __post_init__(self) -> None:
        validate(self)
