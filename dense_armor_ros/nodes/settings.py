"""The parameters that only a live run has. Importing this needs no ROS."""

from dataclasses import dataclass

from dense_armor_ros.messages.topics import TRANSPORTS
from dense_armor_ros.parameters.definition import setting, validate


@dataclass(frozen=True)
class NodeSettings:
    """Where the monitor node reads and writes."""

    model: str = setting(
        "", "The model file. Without one, the node learns for `learn_seconds` first.", live=True
    )
    save_path: str = setting(
        "",
        "The file that `~/save` writes, and that the node starts from once it exists. Empty takes `model`.",
    )
    image_transport: str = setting(
        "raw",
        "`raw` reads `image`. The others read `image/` and their name; `ffmpeg` and `foxglove` are video.",
        choices=("raw", *TRANSPORTS),
    )
    joint_topics: tuple[str, ...] = setting(
        ("joint_states",), "JointState topics, merged by joint name. Empty reads none."
    )
    use_odom: bool = setting(True, "Whether to read `odom`.")
    autostart: bool = setting(True, "Whether the node configures and activates itself.")
    overlay_size: int = setting(
        1280,
        "The overlay's longest side in pixels. A larger image is halved until it fits.",
        limits=(64, 16384),
    )
    event_folder: str = setting("", "Where each alarm is saved as a bag and a snapshot. Empty saves none.")
    event_quota_mb: float = setting(
        1000.0,
        "Megabytes that saved events may fill. Past it, the oldest are deleted.",
        limits=(1.0, 1e7),
    )

    def __post_init__(self) -> None:
        validate(self)


@dataclass(frozen=True)
class PlayerSettings:
    """What the player reads from a recording, and how it plays it."""

    rate: float = setting(1.0, "Speed, as a multiple of real time.", limits=(0.01, 1000.0), live=True)
    loop: bool = setting(False, "Whether to start again at the end, instead of exiting.", live=True)
    wait_seconds: float = setting(
        30.0, "The longest wait for an image subscriber before playing.", limits=(0.0, 86400.0)
    )
    fps: float = setting(
        30.0, "Frames a second of an image folder, or asked of a camera.", limits=(0.001, 10000.0)
    )
    image_topic: str = setting("", "A bag's camera topic, or a folder's camera. Empty finds a lone one.")
    joint_topics: tuple[str, ...] = setting((), "A bag's JointState topics. Empty finds a lone one.")
    odom_topic: str = setting("", "A bag's Odometry topic. Empty finds a lone one.")
    joint_csv: bool = setting(
        False, "Whether a video's or image folder's joints are in the CSV of the same name."
    )
    episodes: str = setting("", "A LeRobot folder's episodes, as in `0-9,12`. Empty plays all.")

    def __post_init__(self) -> None:
        validate(self)
