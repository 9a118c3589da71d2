import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from dense_armor_ros.errors import InputError
from dense_armor_ros.files.atomic import replacing


def write_folder(path, name="data"):
    with replacing(path, folder=True) as fresh:
        (fresh / "inner").mkdir(parents=True)
        (fresh / "inner" / name).write_text(name)


def test_a_file_keeps_its_name_its_mode_and_the_link_to_it(tmp_path):
    target, link = tmp_path / "real.csv", tmp_path / "link.csv"
    target.write_text("old")
    target.chmod(0o600)
    link.symlink_to(target)
    with replacing(link) as fresh:
        fresh.write_text("new")
        assert (fresh.name, target.read_text()) == ("real.csv", "old")
    assert (target.read_text(), target.stat().st_mode & 0o777, link.is_symlink()) == ("new", 0o600, True)
    assert sorted(tmp_path.iterdir()) == [link, target]


@pytest.mark.parametrize("error", [KeyboardInterrupt, ValueError])
def test_a_failed_block_leaves_only_the_old_file(tmp_path, error):
    target = tmp_path / "out"
    target.write_text("old")
    with pytest.raises(error), replacing(target) as fresh:
        fresh.write_text("half")
        raise error
    assert (target.read_text(), list(tmp_path.iterdir())) == ("old", [target])


def test_kill_9_while_writing_leaves_the_old_file(tmp_path):
    target = tmp_path / "out"
    target.write_text("old")
    code = (
        "import os, sys; from dense_armor_ros.files.atomic import replacing\n"
        "with replacing(sys.argv[1]) as fresh: fresh.write_text('half'); os.kill(os.getpid(), 9)"
    )
    assert subprocess.run([sys.executable, "-c", code, target]).returncode == -signal.SIGKILL
    assert target.read_text() == "old"


def test_a_folder_replaces_an_earlier_output_or_an_empty_folder(tmp_path):
    write_folder(tmp_path, "first")
    write_folder(tmp_path, "second")
    assert [file.name for file in (tmp_path / "inner").iterdir()] == ["second"]


@pytest.mark.parametrize("earlier_output", [False, True])
def test_a_folder_with_anything_of_the_users_is_refused_before_the_work(tmp_path, earlier_output):
    if earlier_output:
        write_folder(tmp_path)
    notes = tmp_path / "inner" / "notes.txt"
    notes.parent.mkdir(exist_ok=True)
    notes.write_text("mine")
    with pytest.raises(InputError, match="not an earlier output"), replacing(tmp_path, folder=True):
        pytest.fail("the work began")
    assert notes.read_text() == "mine"


def test_a_failed_swap_puts_the_old_folder_back(tmp_path, monkeypatch):
    write_folder(tmp_path / "out", "first")
    rename = Path.rename

    def refuse_the_new_folder(source, target):
        if (source / "inner/second").exists():
            raise OSError(28, "No space left on device")
        return rename(source, target)

    monkeypatch.setattr(Path, "rename", refuse_the_new_folder)
    with pytest.raises(InputError, match="No space"):
        write_folder(tmp_path / "out", "second")
    assert (tmp_path / "out/inner/first").exists()


@pytest.mark.parametrize(("name", "folder"), [("file", True), (".", False), ("file/below", False)])
def test_a_path_that_cannot_take_the_output_is_an_input_error(tmp_path, name, folder):
    (tmp_path / "file").write_text("mine")
    with pytest.raises(InputError), replacing(tmp_path / name, folder=folder):
        pytest.fail("the work began")


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with replacing(tmp_path / "pipe") as fresh:
        assert fresh == tmp_path / "pipe"
    assert fresh.is_fifo()
