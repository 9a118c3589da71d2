"""`replay`: score recordings with the code that runs live."""

import argparse
import os

from dense_armor_ros.cli import options as shared
from dense_armor_ros.cli.main import Parser, quiet_opencv
from dense_armor_ros.messages.topics import BAG_TOPICS, OUTPUT_TYPES


def main(argv: list[str]) -> int:
    parser = _parser()
    options = parser.parse_intermixed_args(argv)
    quiet_opencv()
    shared.expand_episodes(options)
    if options.pipeline:
        from dense_armor_ros.cli.replay_pipeline import replay_pipeline

        return replay_pipeline(options, parser)
    if options.save or options.landmarks_topic or options.events_topic:
        parser.error("--save, --landmarks-topic and --events-topic go with --pipeline")
    from dense_armor_ros.cli.sweep import sweep  # after the parsing: --help needs no NumPy

    return sweep(options)


def count(text: str) -> int:
    """An option's type."""
    if int(text) < 1:
        raise ValueError
    return int(text)


def _output_topics(text: str) -> tuple[str, ...]:
    topics = tuple(topic.strip() for topic in text.split(","))
    if not set(topics) <= OUTPUT_TYPES.keys():
        raise argparse.ArgumentTypeError(f"give some of {','.join(OUTPUT_TYPES)}")
    return topics


def _parser() -> Parser:
    path = shared.path
    parser = Parser(
        prog="dense-armor-ros replay",
        description="Score recordings and print their events.",
        epilog="Exit status: 0 done, 1 an event with --fail-on-alarm, 2 bad input.",
    )
    add = parser.add_argument
    add("recordings", nargs="+", type=path, metavar="RECORDING", help=shared.RECORDING_HELP)
    add("-m", "--model", type=path, help="from `learn`. Without one, the first --learn-seconds are learned.")
    add("--fail-on-alarm", action="store_true", help="exit with 1 if there is an event")

    about = "With several recordings, each option names a folder that gets one output for each."
    add = parser.add_argument_group("outputs of each recording", about).add_argument
    add("--csv", type=path, metavar="FILE", help="one row for each frame")
    add("--report", type=path, metavar="FILE", help="an HTML page of the scores and events")
    add("--video", type=path, metavar="FILE", help="the overlay, as .mp4, .mkv, .mov or .avi")
    add("--bag", type=path, metavar="FOLDER", help="a rosbag2 of the node's output topics")
    about = f"the topics for --bag ({','.join(BAG_TOPICS)}); overlay is the other one"
    add("--bag-topics", type=_output_topics, default=BAG_TOPICS, metavar="A,B", help=about)

    add = parser.add_argument_group("all recordings together").add_argument
    add("--events", type=path, metavar="FILE", help="a CSV of the events, to be labelled for `teach`")
    add("--summary", type=path, metavar="FILE", help="a CSV of the recordings, the most severe first")
    add("--junit", type=path, metavar="FILE", help="JUnit XML, a test case for each recording")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    add("-j", "--jobs", type=count, default=cores, metavar="N", help="recordings at a time (all cores)")
    add("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")

    add = parser.add_argument_group("a pipeline in place of the monitor").add_argument
    add("--pipeline", type=path, metavar="FILE", help="its YAML file, or an example's name such as chain")
    add(
        "--save",
        type=path,
        metavar="FILE",
        help="learn from all of the recordings, and save that for --model",
    )
    add("--landmarks-topic", default="", metavar="TOPIC", help="a PoseArray, where the bag has several")
    add("--events-topic", default="", metavar="TOPIC", help="a PointCloud2, where the bag has several")

    shared.add_recording_options(parser)
    shared.add_settings_options(parser)
    return parser
