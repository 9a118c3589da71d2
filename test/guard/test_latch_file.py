import pytest

from dense_armor_ros.guard.latch_file import LatchFile, latch_path


def test_each_domain_namespace_and_name_has_a_latch_of_its_own(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("ROS_HOME", raising=False)
    LatchFile(latch_path(0, "/left/guard")).keep("top: intrusion")
    assert (tmp_path / ".ros/dense_armor_ros/domain_0/left/guard.latch").exists()
    for other in ((1, "/left/guard"), (0, "/right/guard"), (0, "/left_guard"), (0, "/left")):
        assert LatchFile(latch_path(*other)).restore() == ""
    assert LatchFile(latch_path(0, "/left/guard")).restore() == "top: intrusion"
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "elsewhere"))
    assert LatchFile(latch_path(0, "/left/guard")).restore() == ""


@pytest.mark.parametrize("left", [b"", b"rele", b"\xff\0\0"])
def test_a_file_that_was_cut_short_or_damaged_is_a_latch_until_it_is_released(tmp_path, left):
    (path := tmp_path / "guard.latch").write_bytes(left)
    file = LatchFile(path)
    assert file.restore()
    file.keep("")
    assert (LatchFile(path).restore(), file.problem) == ("", "")
