"""The pipeline node's parameters. Importing this needs no ROS."""

from dataclasses import dataclass
from typing import Any

from dense_armor_ros.nodes.settings import NodeSettings
from dense_armor_ros.parameters.definition import describe, setting, validate


def _as_in_the_monitor(name: str) -> Any:
    shared = describe(NodeSettings)[name]
    return setting(shared.default, shared.about, choices=shared.choices)


@dataclass(frozen=True)
class PipelineNodeSettings:
    """What the pipeline node runs, and where it reads and writes."""

    pipeline: str = setting("", "The pipeline file, or the name of an example such as `chain`.")
    model: str = setting("", "What an earlier run has learned. With it, the pipeline starts frozen.")
    save_path: str = _as_in_the_monitor("save_path")
    learn_seconds: float = setting(
        0.0, "Seconds to learn before freezing. 0 takes the pipeline file's.", limits=(0.0, 1e6)
    )
    image_transport: str = _as_in_the_monitor("image_transport")
    joint_topics: tuple[str, ...] = _as_in_the_monitor("joint_topics")
    use_odom: bool = setting(True, "Whether `velocities` includes the twist of `odom`.")
    input_timeout: float = setting(
        1.0, "Seconds of silence on an input after which the state is `blind`.", limits=(0.05, 3600.0)
    )

    def __post_init__(self) -> None:
        validate(self)
