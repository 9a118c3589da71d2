"""Settings as people type them."""

import contextlib
from dataclasses import dataclass, replace

import cv2
import numpy as np
import pytest

from dense_armor_ros.errors import InputError
from dense_armor_ros.monitor.inputs.regions import watched_area
from dense_armor_ros.monitor.settings import Settings
from dense_armor_ros.parameters.definition import describe, from_values, setting
from dense_armor_ros.parameters.file import read_params_file

KNOWN = [*describe(Settings), "model"]
LEFT = "0,0 0.5,0 0.5,1 0,1"
PLAIN = "/**:\n  ros__parameters:\n    learn_seconds: 30\n    mute: [operator]\n"


@dataclass(frozen=True)
class Other:
    count: int = setting(1, "", limits=(1, 9))
    on: bool = setting(False, "")
    transport: str = setting("raw", "", choices=("raw", "compressed"))


@pytest.fixture
def read(tmp_path):
    def read(text):
        path = tmp_path / "params.yaml"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return from_values(Settings, read_params_file(path, KNOWN), KNOWN)

    return read


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        *(PLAIN.replace("30", number) for number in ("30.0", "'30'", "3e1", "030")),
        *(PLAIN.replace("[operator]", items) for items in ("operator", "\n    - operator", "[operator, '']")),
        *(PLAIN.replace("/**", n) for n in ("dense_armor", "/cell/dense_armor", "/**/dense_armor", "wrist")),
        "cell:\n  " + PLAIN.replace("/**", "dense_armor").replace("\n", "\n  "),
        PLAIN + "    model: cell.npz\n    use_sim_time: true\n    joints: []\n    watch:\n",
        PLAIN + "    qos_overrides:\n      /image:\n        subscription:\n          depth: 1\n",
        PLAIN + "    robot_model: fr3\n    timeout: 3\n    mode: auto\n    points: 3\n    timeout: 4\n",
        PLAIN.replace("    mute", "/**:\n  ros__parameters:\n    mute"),
        PLAIN + "    frame_rate: 5\ncamera:\n  ros__parameters:\n    exposure: 3\n",
        PLAIN.replace("30", "5") + "dense_armor:\n  ros__parameters:\n    learn_seconds: 30\n",
        "/**:\n  ros__parameters:\n    use_sim_time: true\n" + PLAIN.replace("/**", "wrist"),
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
    ],
)
def test_files_as_people_type_them_mean_the_same(read, text):
    settings = read(text)
    assert settings == Settings(learn_seconds=30.0, mute=("operator",))
    assert type(settings.learn_seconds) is float


@pytest.mark.parametrize("text", ["", "# nothing\n", "/**:\n  ros__parameters:\n"])
def test_a_file_without_values_gives_the_defaults(read, text):
    assert read(text) == Settings()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PLAIN.replace("learn_seconds", "learn_secs"), "'learn_secs': did you mean learn_seconds"),
        (PLAIN.replace("/**", "dense_armor") + "    colour: red\n", "'colour': the parameters are .*mute"),
        (PLAIN + "    mute: [cat]\n", "'mute' is given twice"),
        (PLAIN + PLAIN.replace("30", "9"), "'learn_seconds' is given twice"),
        *((PLAIN + f"    {key}: 1\n", "did you mean") for key in ("modle", "Mute", "inputtimeout", "joint")),
        (PLAIN + "    Sensitivty: 2\ncamera:\n  ros__parameters:\n    fps: 3\n", "did you mean sensitivity"),
        *(
            (PLAIN.replace("30", v), "'learn_seconds' must be a number from 1")
            for v in ("30 s", "1,5", "", "nan")
        ),
        (PLAIN.replace("[operator]", "[[1, 2]]"), "'mute' must be a list of text"),
        (PLAIN + "    ignore: [0,0 1,0 1,1]\n", "'ignore'.* in quotes"),
        (PLAIN.replace("ros__", "ros_"), "ros_parameters.*ros__parameters"),
        ("sensitivity: 2\n", "'sensitivity'.*ros__parameters"),
        (PLAIN.replace("    mute", "\tmute"), "not valid YAML.*line 4"),
        (PLAIN.replace("/**", "left") + PLAIN.replace("/**", "right").replace("30", "9"), "left, right"),
        ("camera:\n  ros__parameters:\n    fps: 3\n", "camera but none for 'dense_armor'"),
        ("a: &a {b: *a}", "not valid YAML"),
        pytest.param("#" * (2 << 20), "over 1 MB", id="huge"),
    ],
)
def test_a_wrong_file_gets_one_line_that_names_the_cause(read, text, message):
    with pytest.raises(InputError, match=message) as error:
        read(text)
    assert "\n" not in str(error.value)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"none\.yaml: cannot read"):
        read_params_file(tmp_path / "none.yaml", KNOWN)


def test_labels_stay_text(read):
    assert read(PLAIN.replace("operator", "no, 007, null")).mute == ("no", "007", "null")


def test_mangled_files_give_settings_or_an_input_error(read):
    rng, read_whole = np.random.default_rng(0), 0
    for _ in range(300):
        data = bytearray(PLAIN.encode())
        for _ in range(rng.integers(1, 4)):
            at = rng.integers(len(data))
            data[at : at + rng.integers(3)] = bytes([rng.choice(list(b":-[]{}&*!?|\n\t \"'#0a\xff\0"))])
        with contextlib.suppress(InputError):
            read_whole += isinstance(read(bytes(data)), Settings)
    assert 0 < read_whole < 300


def test_other_kinds_of_setting_are_read_from_text():
    assert from_values(Other, {"count": "3.0", "on": "Yes", "transport": "compressed"}) == Other(
        3, True, "compressed"
    )


@pytest.mark.parametrize(
    "values", [{"count": 2.5}, {"count": True}, {"on": "maybe"}, {"transport": "theora"}]
)
def test_a_wrong_value_names_its_key(values):
    with pytest.raises(InputError, match=f"'{next(iter(values))}' must be"):
        from_values(Other, values)


def test_a_changed_copy_is_checked_too():
    with pytest.raises(InputError, match="'sensitivity' must be a number from"):
        replace(Settings(), sensitivity=0)


@pytest.mark.parametrize("text", [LEFT, "(0, 0), (.5, 0), (.5, 1), (0, 1)", "[[0,0],[0.5,0],[0.5,1],[0,1]]"])
def test_a_polygon_is_ignored_or_watched(text):
    left = np.tile(np.arange(80) < 40, (60, 1))
    assert np.array_equal(watched_area([text], [], (80, 60)), left)
    assert np.array_equal(watched_area([], [text], (80, 60)), ~left)


def test_ignoring_wins_over_watching():
    area = watched_area([LEFT], ["0,0 1,0 1,0.5 0,0.5"], (80, 60))
    assert area[30:, :40].all()
    assert area.sum() == 30 * 40


@pytest.mark.parametrize(
    ("paint", "dtype"),
    [([255], "u1"), ([1], "u1"), ([60000], "u2"), ([0, 0, 255], "u1"), ([0, 0, 0, 255], "u1")],
)
def test_a_mask_image_of_any_size_and_kind_is_a_region(tmp_path, paint, dtype):
    image = np.zeros((480, 640, len(paint)), dtype)
    image[:, :320] = paint
    cv2.imwrite(str(tmp_path / "my mask.png"), image)
    area = watched_area([str(tmp_path / "my mask.png")], [], (80, 60))
    assert np.array_equal(area, watched_area([LEFT], [], (80, 60)))


@pytest.mark.parametrize(
    ("region", "message"),
    [
        ("0,0 320,0 320,240", "fractions"),
        ("0,0 1,1", "three or more"),
        ("0,0 0.5,0.5 1,1", "no area"),
        ("missing.png", "image file"),
        (__file__, "image file"),
        ("0,0 1,0 1,1 0,1", "nothing to watch"),
    ],
)
def test_a_wrong_region_is_refused_with_the_settings(region, message):
    with pytest.raises(InputError, match=f"'ignore'.*{message}"):
        Settings(ignore=(region,))
