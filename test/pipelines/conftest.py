import itertools

import pytest


@pytest.fixture
def pipeline_file(tmp_path):
    """Writes a pipeline file, and gives its path."""
    numbers = itertools.count()

    def write(text):
        path = tmp_path / f"pipeline{next(numbers)}.yaml"
        path.write_text(text)
        return path

    return write
