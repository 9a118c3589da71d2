"""The launch file of the pipeline node."""

from dataclasses import replace

from dense_armor_ros.nodes.launching.plan import (
    Argument,
    Installation,
    LaunchFile,
    LaunchPlan,
    Values,
    add_rviz,
    camera_node,
    is_true,
)
from dense_armor_ros.nodes.pipeline.settings import PipelineNodeSettings
from dense_armor_ros.pipelines.examples import find_pipeline

_NODE = camera_node("pipeline", PipelineNodeSettings)
_TOPICS = {"odom": "Odometry", "landmarks": "PoseArray", "events": "PointCloud2"}
_ARGUMENTS = {name: Argument(name, f"The {kind} topic, if it is read.") for name, kind in _TOPICS.items()}
_ARGUMENTS["rviz"] = Argument("false", "Whether to show the last picture that is published in rviz.")


def _build(values: Values, installation: Installation) -> LaunchPlan:
    picture = "overlay"  # unless the file tells better, which a parameter file may name instead
    if values["pipeline"] or not values["params_file"]:
        from dense_armor_ros.pipelines.description import read_description  # --show-args needs no OpenCV

        file = find_pipeline(values["pipeline"], installation.config)
        shown = read_description(file).picture
        values, picture = {**values, "pipeline": str(file.absolute())}, shown.topic if shown else ""
    (node,) = _NODE.build(values, installation).nodes
    remappings = {**node.remappings, **{name: values[name] or name for name in _TOPICS}}
    plan = LaunchPlan([replace(node, remappings=remappings)])
    if is_true(values, "rviz") and picture:
        add_rviz(
            plan, installation, "pipeline", node.namespace, {"/pipeline/overlay": f"{node.name}/{picture}"}
        )
    elif is_true(values, "rviz"):
        plan.warnings.append("going on without rviz, since the pipeline publishes no picture")
    return plan


PIPELINE = LaunchFile({**_NODE.arguments, **_ARGUMENTS}, _build)
