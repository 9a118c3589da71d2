"""The parameters that only the live inspector has. Importing this needs no ROS."""

from dataclasses import dataclass

from dense_armor_ros.parameters.definition import setting, validate


@dataclass(frozen=True)
class InspectorNodeSettings:
    """Where the inspector node reads and writes."""

    model: str = setting("", "The model file: read if it exists, and written after every `~/teach`.")
    image_transport: str = setting(
        "raw", "`raw` reads `image`; `compressed` reads `image/compressed`.", choices=("raw", "compressed")
    )
    joint_topics: tuple[str, ...] = setting(
        ("joint_states",), "JointState topics, merged by joint name. Empty is for a camera that never moves."
    )
    settle_seconds: float = setting(
        0.3,
        "Seconds that the robot stands still after a call before the picture is taken. "
        "Keep it above the camera's delay, or the picture may show the part before.",
        limits=(0.0, 60.0),
        live=True,
    )
    input_timeout: float = setting(
        3.0,
        "Further seconds that a call waits for a picture, joints and standstill before it gives up.",
        limits=(0.05, 600.0),
        live=True,
    )
    fit_wait_seconds: float = setting(
        5.0,
        "Seconds that `~/teach` waits for its pose's fit. A longer fit goes on after the answer.",
        limits=(0.0, 600.0),
        live=True,
    )

    def __post_init__(self) -> None:
        validate(self)
