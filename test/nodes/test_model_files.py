"""`~/save` erases nothing that the node's model does not come from."""

from pathlib import Path

import pytest

from dense_armor_ros.errors import InputError
from dense_armor_ros.nodes.model_files import ModelFiles


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("cell.npz").write_text("first")


def started(model="cell.npz", save_path=""):
    files = ModelFiles(model, save_path)
    files.reading(files.first())
    return files


def save(files, text):
    return files.save(lambda path: path.write_text(text))


def on_disk():
    return {path.name: path.read_text() for path in Path().iterdir()}


def test_a_model_replaces_the_file_that_it_came_from():
    files = started()
    for text in ("second", "third"):
        save(files, text)
        assert on_disk() == {"cell.npz": text}


@pytest.mark.parametrize("target", ["cell.npz", "new.npz"])
def test_what_another_program_wrote_since_the_start_stays(target):
    files = started(save_path=target)
    Path(target).write_text("taught")
    with pytest.raises(InputError, match="another program"):
        save(files, "accepted")
    assert on_disk() == {"cell.npz": "first", target: "taught"}
    files.reading(target)
    save(files, "taught and accepted")
    assert on_disk()[target] == "taught and accepted"


def test_each_model_that_was_learned_anew_keeps_the_one_before():
    files = started()
    for text in ("second", "third"):
        files.reading("")
        assert "previous" in save(files, text)
    assert on_disk() == {"cell.previous.npz": "first", "cell.previous-2.npz": "second", "cell.npz": "third"}


def test_the_node_starts_from_save_path_once_that_holds_something():
    Path("saved.npz").touch()
    assert started(save_path="saved.npz").source == "cell.npz"
    save(started(save_path="saved.npz"), "accepted")
    assert started(save_path="saved.npz").source == started("", "saved.npz").source == "saved.npz"
