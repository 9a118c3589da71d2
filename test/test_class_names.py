"""A class's name finds one class."""

import re
from collections import Counter
from pathlib import Path

import dense_armor_ros


def test_no_class_name_stands_twice_in_the_package():
    sources = [path.read_text("utf-8") for path in Path(dense_armor_ros.__file__).parent.rglob("*.py")]
    names = Counter(name for source in sources for name in re.findall(r"^class (\w+)", source, re.MULTILINE))
    assert len(names) > 100 and [name for name, count in names.items() if count > 1] == []
