import io
import subprocess
import sys
import time
import zipfile

import numpy as np
import pytest

from dense_armor_ros.errors import InputError
from dense_armor_ros.files import npz
from dense_armor_ros.files.npz import load_arrays, save_arrays

ARRAYS = {"a/b": np.arange(12.0).reshape(3, 4).T, "names": np.array(["é", "x"]), "none": np.empty((0, 3))}
PRELUDE = """
import resource, signal, sys, numpy
from dense_armor_ros.errors import InputError
from dense_armor_ros.files.npz import load_arrays, save_arrays
"""


def same(arrays, expected):
    return all(np.array_equal(array, expected[name]) for name, array in arrays.items())


@pytest.fixture
def saved(tmp_path):
    save_arrays(tmp_path / "model", "model", 1, ARRAYS)
    return tmp_path / "model"


def test_arrays_come_back_and_numpy_reads_them_too(saved):
    arrays = load_arrays(saved, "model", 1)
    assert arrays.keys() == ARRAYS.keys()
    assert same(arrays, ARRAYS) and same(ARRAYS, np.load(saved))


def test_another_kind_or_version_is_named(saved):
    with pytest.raises(InputError, match="holds 'model', not 'inspector model'"):
        load_arrays(saved, "inspector model", 1)
    with pytest.raises(InputError, match="format version 1"):
        load_arrays(saved, "model", 2)


def test_missing_empty_foreign_and_pickled_files_get_one_line(tmp_path):
    (tmp_path / "empty").touch()
    np.savez(tmp_path / "foreign.npz", x=[1])
    np.savez(tmp_path / "pickled.npz", format_kind="model", format_version=1, x=np.array([{}]))
    for name in ("missing", "empty", "foreign.npz", "pickled.npz", "."):
        with pytest.raises(InputError, match=r"^[^\n]*Give the path of a saved model[^\n]*$"):
            load_arrays(tmp_path / name, "model", 1)


def test_a_fuzzed_file_is_refused_or_whole(saved):
    whole, rng, refused = saved.read_bytes(), np.random.default_rng(0), 0
    for _ in range(1200):
        damaged = np.frombuffer(whole, np.uint8).copy()
        damaged[rng.integers(len(whole), size=rng.integers(1, 3))] = rng.choice([0, 255, rng.integers(256)])
        saved.write_bytes(damaged[: rng.integers(len(whole)) if rng.random() < 0.1 else None].tobytes())
        try:
            arrays = load_arrays(saved, "model", 1)
        except InputError:
            refused += 1
        else:
            assert arrays.keys() == ARRAYS.keys() and same(arrays, ARRAYS)
    assert refused > 600


def test_what_could_not_be_loaded_is_not_saved(saved, monkeypatch):
    monkeypatch.setattr(npz, "MAX_BYTES", 10_000)
    with pytest.raises(InputError, match="limited to"):
        save_arrays(saved, "model", 1, {"big": np.zeros(2000)})
    assert same(ARRAYS, load_arrays(saved, "model", 1))


def test_a_write_that_runs_out_of_space_leaves_the_old_model(saved):
    code = """
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
try: save_arrays(sys.argv[1], "model", 1, {"big": numpy.zeros(100_000)})
except InputError as error: print(error)
"""
    assert b"free space" in subprocess.check_output([sys.executable, "-c", PRELUDE + code, saved])
    assert same(ARRAYS, load_arrays(saved, "model", 1))
    assert list(saved.parent.iterdir()) == [saved]


@pytest.mark.parametrize("delay", [0.0, 0.013, 0.05])
def test_kill_9_during_saves_leaves_a_whole_model(saved, delay):
    code = """
for turn in range(10_000):
    save_arrays(sys.argv[1], "model", 1, {"big": numpy.full(500_000, turn)})
    print(flush=True)
"""
    with subprocess.Popen([sys.executable, "-c", PRELUDE + code, saved], stdout=subprocess.PIPE) as saver:
        saver.stdout.readline()
        time.sleep(delay)
        saver.kill()
    big = load_arrays(saved, "model", 1)["big"]
    assert big.shape == (500_000,) and (big == big[0]).all()


def header(shape):
    file = io.BytesIO()
    np.lib.format.write_array_header_1_0(file, {"descr": "|u1", "fortran_order": False, "shape": shape})
    return file.getvalue()


def test_bombs_are_refused_under_a_memory_cap(tmp_path):
    def archive(name, content, method=zipfile.ZIP_DEFLATED, copies=1):
        with zipfile.ZipFile(tmp_path / name, "w", method, compresslevel=1) as file:
            for number in range(copies):
                file.writestr(f"{number}.npy", content)

    archive("inflating", header((2**24,)) + bytes(2**24), copies=17)
    archive("bzip2", header((9,)) + bytes(9), zipfile.ZIP_BZIP2)
    archive("lying shape", header((2**40,)))
    archive("long header", b"\x93NUMPY\x02\x00\xff\xff\xff\x7f")
    archive("crowded", b"", zipfile.ZIP_STORED, copies=25_000)
    with (tmp_path / "sparse").open("wb") as file:
        file.truncate(2**32)
    code = """
cap = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize() + 2**25
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sys.argv[1:]:
    try: load_arrays(path, "model", 1)
    except InputError as error: print(type(error.__cause__).__name__, str(error).split("(")[-1].split(")")[0])
"""
    said = subprocess.check_output(
        [sys.executable, "-c", PRELUDE + code, *sorted(tmp_path.iterdir())], text=True
    )
    assert said.splitlines() == [
        "ValueError it is compressed in a way that NumPy does not use",
        "ValueError its directory or a header is too large",
        "ValueError it holds more than 256 MB or 4096 arrays",
        "ValueError an array's header is too large",
        "ValueError an array's size differs from its header",
        "ValueError it is larger than 256 MB",
    ]
