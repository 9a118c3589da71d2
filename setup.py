"""Installs the package under colcon, for a robot, and under pip, for work without ROS."""

import ast
import sys
from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

NAME = "dense_armor_ros"
MANIFEST = ElementTree.parse("package.xml")


def command_names() -> list[str]:
    """The keys of the command table, read without importing the package."""
    for statement in ast.parse(Path(NAME, "cli", "main.py").read_text()).body:
        if ast.unparse(statement).startswith("COMMANDS"):
            return list(ast.literal_eval(statement.value))
    raise LookupError("cli/main.py has no COMMANDS")


def files(folder: str, pattern: str) -> list[str]:
    return sorted(str(path) for path in Path(folder).glob(pattern))


if {"install", "develop"} & set(sys.argv):
    # colcon. rosdep supplies the libraries, and setup.cfg puts the executables where `ros2 run` looks.
    requirements = []
    scripts = [f"{command} = {NAME}.cli.main:main" for command in command_names()]
else:
    # pip builds a wheel. Names such as `learn` do not belong on the user's PATH.
    requirements = ["numpy>=1.21", "opencv-python-headless>=4.5.4"]
    requirements += Path("requirements/runtime.txt").read_text().splitlines()
    scripts = [f"dense-armor-ros = {NAME}.cli.main:main"]

setup(
    name=NAME,
    version=MANIFEST.findtext("version"),
    description=MANIFEST.findtext("description"),
    maintainer=MANIFEST.findtext("maintainer"),
    maintainer_email=MANIFEST.find("maintainer").get("email"),
    license=MANIFEST.findtext("license"),
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={"": ["*.html", "*.css", "*.js"]},
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{NAME}"]),
        (f"share/{NAME}", ["package.xml"]),
        (f"share/{NAME}/launch", files("launch", "*.py")),
        (f"share/{NAME}/config", files("config", "*.*")),
        (f"share/{NAME}/config/guard", files("config/guard", "*.yaml")),
        (f"share/{NAME}/config/pipelines", files("config/pipelines", "*.yaml")),
    ],
    install_requires=requirements,
    extras_require={
        "dask": ["dask[distributed]"],
        "lerobot": ["av", "pyarrow<26"],
        "video": ["av"],
        "test": ["pytest"],
    },
    entry_points={"console_scripts": scripts},
    zip_safe=False,
)
