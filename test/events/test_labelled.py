import numpy as np
import pytest

from dense_armor_ros.errors import InputError
from dense_armor_ros.events.labelled import read_labelled
from dense_armor_ros.files.sheet import read_sheet

HEADER = "label,recording,start,end\n"


def events(tmp_path, content):
    (tmp_path / "events.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_labelled([tmp_path / "events.csv"])


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "opérateur,runs/a,1234.5,1240.25\n,runs/a,1,2\n",
        "\ufeffsep=;\r\nShift 2;;;\r\n\r\nLabel;Recording;Start;End\r\n"
        "opérateur;runs\\a;1234,5;1.240,25\r\n;;;",
        'end\tstart\tnote\trecording\tlabel\r1240.25\t1234.5\t"a\tb"\truns/a\t opérateur \r',
        '"label", "recording", "start", "end",\n"opérateur", "./runs/a", "1,234.5", "1240,25",\n',
    ],
)
def test_a_csv_reads_the_same_however_a_spreadsheet_saved_it(tmp_path, text):
    (event,) = events(tmp_path, text)
    assert (event.label, event.recording) == ("opérateur", tmp_path / "runs/a")
    assert (event.start, event.end) == pytest.approx((1234.449, 1240.256))


def test_stamps_rounded_to_seconds_still_cover_the_event_and_absent_ones_cover_all(tmp_path):
    rounded, whole = events(tmp_path, HEADER + "a,x,1798888889,1798888890\na,y\n")
    assert rounded.start < 1798888888.5 and rounded.end > 1798888890.5
    assert (whole.start, whole.end) == (-np.inf, np.inf)


def test_spellings_of_a_label_merge_and_a_repeated_row_counts_once(tmp_path):
    found = events(tmp_path, HEADER + "Dropped  part,a\ndropped part,b\ndropped part,c\ndropped part,c\n")
    assert [event.label for event in found] == ["dropped part"] * 3


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no header"),
        (HEADER + ",a,1,2", "no labelled event"),
        ((HEADER + "é,a").encode("cp1252"), "UTF-8"),
        ((HEADER + "x,a").encode("utf-16"), "UTF-8"),
        (HEADER + "x,a,1.79889E+09,1.79889E+09", "line 2: start .* lost its seconds"),
        (HEADER + 'x,a,"1,234",2000', "ambiguous"),
        (HEADER + "x,a,nan,2", "plain number"),
        (HEADER + "x,a,,2", "only one of start and end"),
        (HEADER + "x,a,9,2", "after end"),
        (HEADER + "x,y,a,1,2", "more cells"),
        (HEADER + "x,,1,2", "no recording"),
        (HEADER + "x,a,1,2\ny,a,1,2", "another label"),
        (HEADER + "Camera_Covered,a,1,2", "own causes"),
        ("label,recording,Label\n", "two columns"),
    ],
)
def test_an_unclear_csv_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        events(tmp_path, content)


def test_a_fuzzed_csv_is_read_or_refused(tmp_path):
    rng, read = np.random.default_rng(0), 0
    pieces = [*'",;\t\n\r\0~/\\ e.-', "1", "99999", "x", "é", "²", "٣", "x" * 300, ",a,", ",1,"]
    for _ in range(1500):
        try:
            read += len(
                events(
                    tmp_path, HEADER + "x," + "".join(pieces[i] for i in rng.integers(len(pieces), size=6))
                )
            )
        except InputError as error:
            assert "events.csv" in str(error)
    assert read > 100


def test_an_oversized_csv_is_refused(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(2**32)
    with pytest.raises(InputError, match="larger than 32 MB"):
        read_sheet(tmp_path / "big.csv", ["label"])
