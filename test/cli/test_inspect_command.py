import csv
import shutil

import cv2
import numpy as np
import pytest

from benchmarks.part_views import Part, write_folder
from dense_armor_ros.cli.main import main


def inspect(*arguments):
    return main(["inspect", *map(str, arguments)])


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder, part = tmp_path_factory.mktemp("parts"), Part(1)
    write_folder(folder / "good", part, [(0, ""), (7, "")] * 7)
    write_folder(folder / "check", part, [(0, ""), (7, ""), (7, "hole"), (3, "")])
    assert inspect("learn", folder / "good", "--output", folder / "parts.npz") == 0
    return folder


@pytest.fixture
def here(original, tmp_path, monkeypatch):
    shutil.copytree(original, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def results(here, *arguments, status=0):
    assert inspect("score", "--model", "parts.npz", "--csv", "out.csv", *arguments) == status
    with (here / "out.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert all((row["result"] == "unknown") == (row["score"] == "") for row in rows)
    return [row["result"] for row in rows]


def test_parts_pass_fail_or_are_unknown_and_each_gets_an_overlay(here, capsys):
    (here / "check/004_broken.png").write_text("no picture")
    found = results(here, "check", "--overlays", "marked", status=2)
    assert found == ["pass", "pass", "fail", "unknown", "unknown"]
    said = capsys.readouterr()
    assert said.out.endswith("2 pass, 1 fail, 2 unknown\n")
    assert "1 of 5 files could not be read, first check/004_broken.png" in said.err
    blue, green, red = cv2.imread("marked/0003_002_hole.jpg")[3, -5].tolist()
    assert red > 2 * max(blue, green)


@pytest.mark.parametrize(("name", "status"), [("000_good", 0), ("002_hole", 1), ("003_good", 1)])
def test_fail_on_alarm_gives_1_unless_all_pass(here, name, status):
    assert inspect("score", f"check/{name}.png", "--model", "parts.npz", "--fail-on-alarm") == status


def test_pictures_without_their_poses_never_pass(here):
    (here / "check/poses.csv").rename("elsewhere.csv")
    assert results(here, "check") == ["unknown"] * 4
    assert results(here, "check", "--poses", "elsewhere.csv") == ["pass", "pass", "fail", "unknown"]


def test_a_bare_name_does_not_give_its_pose_to_pictures_in_two_folders(here, capsys):
    shutil.copy("check/poses.csv", "elsewhere.csv")
    assert inspect("score", "check", "good", "--model", "parts.npz", "--poses", "elsewhere.csv") == 2
    assert "000_good.png" in capsys.readouterr().err


def test_extend_adds_a_pose_and_keeps_the_others(here):
    assert inspect("learn", "check/003_good.png", "--extend", "parts.npz", "--output", "parts.npz") == 0
    assert results(here, "check", "--least-parts", "1") == ["pass", "pass", "fail", "pass"]


def test_poses_from_a_spreadsheet_with_remarks_teach_the_same(here):
    header, *lines = (here / "good/poses.csv").read_text().replace(",", ";").replace(".", ",").splitlines()
    saved = [f"{header.title()};Remarks", *(line.replace(",png", ".png") + ";batch 7" for line in lines)]
    (here / "good/poses.csv").write_text("\r\n".join(saved), encoding="utf-8-sig")
    assert inspect("learn", *sorted(here.glob("good/*.png"))[1::2], "--output", "parts.npz") == 0
    assert results(here, "check") == ["unknown", "pass", "fail", "unknown"]


def test_every_file_is_judged_or_named_also_in_subfolders(here, capsys):
    (here / "check/late").mkdir()
    (here / "check/late/loop").symlink_to(here / "check")
    (here / "check/002_hole.png").rename("check/late/002_hole.png")
    cv2.imencode(".jpg", cv2.imread("check/000_good.png"))[1].tofile("check/000_good.jfif")
    sheet = here / "check/poses.csv"
    sheet.write_text(sheet.read_text().replace("000_good.png", "000_good.jfif").replace("002", "late/002"))
    for name in ("000_good.png", "003_good.png"):
        (here / "check" / name).unlink()
    for name in ("IMG_1.HEIC", "notes.txt", ".DS_Store"):
        (here / "check" / name).write_text("something else")
    for _ in range(2):
        found = results(here, "check", "--overlays", "check/marked", status=2)
        assert found == ["pass", "pass", "unknown", "fail"]
    said = capsys.readouterr().out
    assert all(f"{name}  skipped" in said for name in ("notes.txt", ".DS_Store", "loop", "marked"))
    assert "IMG_1.HEIC  unknown" in said and said.endswith("2 pass, 1 fail, 1 unknown, 4 skipped\n")
    (here / "check/late/002_hole.png").unlink()
    shutil.rmtree("check/marked")
    assert inspect("score", "check", "--model", "parts.npz", "--fail-on-alarm") == 1


def test_learn_names_what_it_leaves_out_and_shows_the_trade_with_bad_parts(here, capsys):
    (here / "good/rejected").mkdir()
    cv2.imwrite("good/000_good.png", cv2.imread("good/000_good.png") // 40)
    for file in sorted(here.glob("good/*.png"))[1::2]:
        file.unlink()
    write_folder(here / "bad", Part(1), [(0, "hole"), (0, "stain")])
    assert inspect("learn", "good", "--bad", "bad", "--output", "parts.npz") == 0
    said = capsys.readouterr().out
    assert "good/rejected  skipped" in said and "unlike the rest: good/000_good.png" in said
    assert "has 6 good parts: expect it to pass" in said and "2 of 2 (100%) bad parts" in said
    assert said.count("sensitivity") == 7


def test_one_line_of_the_csv_gives_its_pose_a_region(here, capsys):
    cv2.imwrite("good/mask.png", cv2.circle(np.zeros((48, 64), np.uint8), (32, 24), 14, 255, -1))
    header, *lines = (here / "good/poses.csv").read_text().splitlines()
    lines[4] += ',"0,0 0.5,0 0.5,0.5 0,0.5"'
    lines[5] += ",mask.png"
    (here / "good/poses.csv").write_text("\n".join([f"{header},watch", *lines]))
    assert inspect("learn", "good", "--output", "parts.npz", "--least-parts", "8") == 0
    said = capsys.readouterr().out
    assert "pose 1 has 7 good parts in 25% of" in said and "pose 2 has 7 good parts in 20% of" in said


def test_a_fixed_camera_needs_no_poses(here):
    good = sorted((here / "good").glob("*.png"))[1::2]
    (here / "good/poses.csv").unlink()
    assert inspect("learn", *good, "--output", "parts.npz") == 0
    assert results(here, "check") == ["fail", "pass", "fail", "fail"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("learn absent -o parts.npz", "No such file"),
        ("learn -o parts.npz", "no pictures"),
        ("learn . -o parts.npz", "no pictures"),
        ("learn good -o parts.npz --poses check/poses.csv", "has no pose"),
        ("learn good -o parts.npz --joints elbow", "no column elbow"),
        ("learn good -o good/poses.csv", "replace an input"),
        ("learn good -o parts.npz --bad good", "as good and as bad"),
        ("learn good -o parts.npz --bad check", "has not been taught"),
        ("learn good -o parts.npz --watch absent.png", "watch"),
        ("score check --model good/poses.csv", "no inspector model"),
        ("score check --model parts.npz --csv parts.npz", "replace an input"),
        ("score check --model parts.npz --overlays good", "not an earlier output"),
        ("score check --model parts.npz --sensitivity 0", "sensitivity"),
    ],
)
def test_bad_input_gives_one_line_and_loses_nothing(here, capsys, arguments, cause):
    before = {file: file.read_bytes() for file in here.rglob("*") if file.is_file()}
    assert inspect(*arguments.split()) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert {file: file.read_bytes() for file in here.rglob("*") if file.is_file()} == before
