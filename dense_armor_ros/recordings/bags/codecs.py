"""Undoes the compression of chunks, messages and files. `rosbags` brings the zstd and lz4 modules."""

import errno
import importlib
import os
import shutil
import sys
from pathlib import Path
from typing import IO

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.encodings import Bytes
from dense_armor_ros.recordings.bags.storage import MAX_RECORD_BYTES

ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_ZSTD = "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd"
_DECOMPRESSORS = {
    "zstd": (_ZSTD, "ZstdDecompressor"),
    "lz4": ("lz4.frame", "LZ4FrameDecompressor"),
    "bz2": ("bz2", "BZ2Decompressor"),
}
_STEP_BYTES = 1 << 23
MAX_RATIO = 500  # of a whole file; camera images reach 3, and depth or rendered ones some tens
_FREELY_UNPACKED_BYTES = 128 << 20
_SPARED_BYTES = 32 << 20  # left on the disk for other programs


def unpacked(data: Bytes, compression: str) -> bytes:
    """As much as the data holds, even if it is cut off. Raises KeyError or ValueError if it is damaged."""
    module, name = _DECOMPRESSORS[compression]
    make = getattr(importlib.import_module(module), name)
    decompressor, pieces, size = make(), [], 0
    try:
        while data or not (decompressor.eof or decompressor.needs_input):
            pieces.append(decompressor.decompress(data, _STEP_BYTES))
            data, size = b"", size + len(pieces[-1])
            if size > MAX_RECORD_BYTES:
                raise ValueError("past the limit")
            if decompressor.eof and decompressor.unused_data:  # another frame follows
                data, decompressor = decompressor.unused_data, make()
    except Exception as error:  # each module has its own
        raise ValueError(f"damaged {compression} data") from error
    return b"".join(pieces)


def unpack_file(source: IO[bytes], target: IO[bytes]) -> bool:
    """Copy a zstd file's contents, and tell whether they were whole. It never fills the target's disk."""
    zstd = importlib.import_module(_ZSTD)
    contents = zstd.open(source, "rb")
    try:
        while piece := contents.read1(_STEP_BYTES):
            if target.tell() > _FREELY_UNPACKED_BYTES + MAX_RATIO * source.tell():
                raise InputError(
                    f"{source.name} unpacks to over {MAX_RATIO} times its size, which is past the limit. "
                    "If it is a bag, unpack it with `zstd -d`."
                )
            if shutil.disk_usage(Path(target.name).parent).free < _SPARED_BYTES:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            target.write(piece)
    except (EOFError, zstd.ZstdError):
        return False
    return True
