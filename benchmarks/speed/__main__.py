"""Time the library, the monitor, the commands and the node beside their peers, as a Markdown table."""

import argparse
import importlib
import os
import sys
from pathlib import Path

from benchmarks.speed import HEADER, SIZES

_SECTIONS = {
    "library": "benchmarks.speed.library",
    "monitor": "benchmarks.speed.monitor",
    "offline": "benchmarks.speed_offline",
    "sweep": "benchmarks.speed_sweep",
    "live": "benchmarks.speed_live",
    "pipeline": "benchmarks.speed_pipeline",
}


def main() -> None:
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # read when NumPy loads
    import cv2

    from benchmarks.speed.library import COMPONENTS
    from dense_armor_ros import InputError

    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds pets09/vtest.avi and lerobot_g1")
    parser.add_argument("--only", nargs="+", choices=_SECTIONS, default=_SECTIONS, help="the sections to run")
    parser.add_argument(
        "--components",
        nargs="+",
        choices=COMPONENTS,
        default=COMPONENTS,
        metavar="NAME",
        help="the library section's rows: classes, or chain",
    )
    parser.add_argument(
        "--peer-python", type=Path, help="the Python of an environment with dense-armor 1.2.0"
    )
    sizes = {f"{width}x{height}": (width, height) for width, height in SIZES}
    parser.add_argument("--sizes", nargs="+", choices=sizes, default=sizes, help="for offline and live")
    options = parser.parse_args()
    chosen = ([sizes[name] for name in options.sizes],)
    extras = {"library": (options.peer_python, options.components), "offline": chosen, "live": chosen}
    cv2.setNumThreads(1)
    cores = os.sched_getaffinity(0)
    print(HEADER)
    try:
        for section in options.only:
            # The live section's publisher must not share the node's core.
            os.sched_setaffinity(0, cores if section in ("live", "pipeline") else {max(cores)})
            extra = extras.get(section, ())
            for row in importlib.import_module(_SECTIONS[section]).measure(options.data, *extra):
                print(row, flush=True)
    except (InputError, FileNotFoundError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
