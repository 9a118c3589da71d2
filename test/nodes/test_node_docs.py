"""The nodes' pages and shipped files say what the code does."""

from pathlib import Path

import pytest
import yaml

from dense_armor_ros.guard.settings import ActionSettings, GuardSettings
from dense_armor_ros.messages.topics import OUTPUT_TYPES
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.nodes.settings import NodeSettings, PlayerSettings
from dense_armor_ros.parameters.definition import describe, from_values
from dense_armor_ros.parameters.file import read_params_file

ROOT = Path(__file__).parents[2]
PAGE = ROOT / "docs/node.md"


def table(*classes):
    lines = ["| Parameter | Default | Range | Live | |", "|---|---|---|---|---|"]
    for name, parameter in (item for cls in classes for item in describe(cls).items()):
        default = yaml.safe_dump([parameter.default], default_flow_style=True).strip()[1:-1]
        limits = "{:g} to {:.10g}".format(*parameter.limits) if parameter.limits else ""
        lines.append(f"| `{name}` | `{default}` | {limits} | {'yes' * parameter.live} | {parameter.about} |")
    return "\n".join(lines)


@pytest.mark.parametrize("classes", [(NodeSettings, Settings), (PlayerSettings,)], ids=["monitor", "player"])
def test_the_parameter_tables_match_the_definitions(classes):
    if f"\n{table(*classes)}\n" not in PAGE.read_text():
        pytest.fail(f"docs/node.md must hold this table:\n{table(*classes)}", pytrace=False)


def test_the_guards_table_matches_its_definitions():
    assert f"\n{table(GuardSettings, ActionSettings)}\n" in (ROOT / "docs/guard.md").read_text()


def test_every_output_is_listed_with_its_type():
    for name, kind in OUTPUT_TYPES.items():
        assert f"| `~/{name}` | `{kind.replace('/msg/', '/')}`" in PAGE.read_text()


@pytest.mark.parametrize("file", sorted((ROOT / "config").glob("*.yaml")), ids=lambda file: file.name)
def test_shipped_parameter_files_are_valid(file):
    known = [*describe(Settings), *describe(NodeSettings)]
    values = read_params_file(file, known)
    assert (from_values(Settings, values, known), from_values(NodeSettings, values, known)) != (
        Settings(),
        NodeSettings(),
    )


def test_rviz_shows_the_overlay_and_both_masks():
    displays = yaml.safe_load((ROOT / "config/dense_armor.rviz").read_text())["Visualization Manager"][
        "Displays"
    ]
    shown = {display["Topic"]["Value"].removeprefix("/dense_armor/") for display in displays}
    assert shown == {name for name, kind in OUTPUT_TYPES.items() if kind.endswith("/Image")}
