"""Small files that would take all the memory or all the disk."""

import shutil
import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pytest
from support.commands import refusal

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.folder import read_image
from dense_armor_ros.recordings.bags import mcap
from dense_armor_ros.recordings.bags.reader import open_bag

zstd = pytest.importorskip("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")


def png_that_claims(width, height):
    """Only its header is of that size, so a reader that goes past the header finds it damaged instead."""
    data = cv2.imencode(".png", np.zeros((8, 8), np.uint8))[1].tobytes()
    header = b"IHDR" + struct.pack(">II", width, height) + data[24:29]
    return data[:12] + header + struct.pack(">I", zlib.crc32(header)) + data[33:]


@pytest.mark.parametrize(
    "arguments",
    ["replay .", "replay . --ignore 1.png", "learn . -o ../m.npz", "inspect learn . -o ../m.npz"],
)
def test_a_huge_picture_is_refused_by_its_header(tmp_path, arguments):
    (tmp_path / "1.png").write_bytes(png_that_claims(16_000, 16_000))
    command = [sys.executable, "-m", "dense_armor_ros", *arguments.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert done.returncode == 2 and "1.png" in done.stderr and "40 megapixels" in done.stderr


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".bmp", ".tif", ".pgm"])
def test_the_limit_holds_in_the_library_too(tmp_path, suffix):
    cv2.imwrite(str(tmp_path / f"a{suffix}"), np.zeros((2, 16_385), np.uint8))
    with pytest.raises(InputError, match="16384 pixels a side"):
        read_image(tmp_path / f"a{suffix}")


def test_a_zstd_file_that_unpacks_without_end_is_refused(tmp_path):
    zeros = zstd.compress(bytes(1 << 24))
    (tmp_path / "a.mcap.zstd").write_bytes(zstd.compress(mcap.MAGIC) + zeros * 10_000)  # 168 GB
    assert "500 times its size" in refusal("replay", tmp_path / "a.mcap.zstd")


def test_unpacking_stops_before_the_disk_is_full(tmp_path, monkeypatch):
    (tmp_path / "a.mcap.zstd").write_bytes(zstd.compress(mcap.MAGIC))
    nearly_full = shutil.disk_usage(tmp_path)._replace(free=10**6)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: nearly_full)
    with pytest.raises(InputError, match="TMPDIR"), open_bag(tmp_path / "a.mcap.zstd"):
        pass
