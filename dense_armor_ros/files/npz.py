"""The container of model files: an `.npz` of plain arrays with a kind and a format version."""

import math
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from dense_armor_ros.errors import InputError
from dense_armor_ros.files.atomic import replacing

MAX_BYTES = 256 * 2**20  # of the file, and of its arrays once inflated
MAX_ARRAYS = 4096
_MAX_DIRECTORY_BYTES = 2**20
_PLAIN_KINDS = "biufU"


def save_arrays(path: str | Path, kind: str, version: int, arrays: Mapping[str, Any]) -> None:
    """Write numbers, text and arrays of them. `path` is used as given, and is replaced atomically."""
    plain: dict[str, Any] = {name: np.asarray(value) for name, value in arrays.items()}
    plain.update(format_kind=np.asarray(kind), format_version=np.asarray(version))
    for name, array in plain.items():
        if array.dtype.kind not in _PLAIN_KINDS:
            raise TypeError(f"{name} has dtype {array.dtype}, which a model file cannot hold")
    if len(plain) > MAX_ARRAYS or sum(array.nbytes + 512 for array in plain.values()) > MAX_BYTES:
        raise InputError(f"cannot write {path}: a {kind} is limited to {MAX_BYTES >> 20} MB. Teach it less.")
    with replacing(path) as fresh, fresh.open("wb") as file:
        np.savez(file, **plain)


def load_arrays(path: str | Path, kind: str, version: int) -> dict[str, np.ndarray]:
    """Read what `save_arrays` wrote with this kind and version; anything else is an `InputError`."""
    return load_versioned(path, kind, version, oldest=version)[1]


def load_versioned(
    path: str | Path, kind: str, version: int, oldest: int = 1
) -> tuple[int, dict[str, np.ndarray]]:
    """`load_arrays` for any version from `oldest` on, and which one the file has."""
    source = Path(path).expanduser()
    remedy = f"Give the path of a saved {kind}, or learn one anew."
    try:
        if source.stat().st_size > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES >> 20} MB")
        if not source.is_file():
            raise ValueError("it is not a file")
        with source.open("rb") as file:
            arrays = _read_archive(file)
        if not {"format_kind", "format_version"} <= arrays.keys():
            raise ValueError("another program wrote it")
        found_kind = str(arrays.pop("format_kind").item())
        found_version = int(arrays.pop("format_version").item())
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}. {remedy}") from error
    except Exception as error:  # zipfile, zlib and NumPy's header parser raise a dozen types on damage
        reason = " ".join(str(error).split())[:100] or "it is cut off"
        raise InputError(f"{path} is damaged or is no {kind} ({reason}). {remedy}") from error
    if found_kind != kind:
        raise InputError(f"{path} holds {found_kind[:40]!r}, not {kind!r}. {remedy}")
    if not oldest <= found_version <= version:
        raise InputError(
            f"{path} has format version {found_version}, and this release reads version {version}. "
            "Upgrade dense_armor_ros, or learn the model anew."
        )
    return found_version, arrays


def model_kind(path: Path) -> str:
    """The kind of model in a file; empty for anything else."""
    try:
        if not path.is_file():
            return ""
        with path.open("rb") as file, zipfile.ZipFile(_ShortReads(file)) as archive:  # type: ignore[call-overload]
            member = archive.getinfo("format_kind.npy")
            return (
                str(_read_member(archive, member).item()) if member.file_size < _MAX_DIRECTORY_BYTES else ""
            )
    except Exception:  # as in `load_versioned`
        return ""


def nested(name: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The arrays of one part of a model, under names that begin with `name/`."""
    return {f"{name}/{key}": array for key, array in arrays.items()}


def within(name: str, arrays: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """The inverse of `nested`."""
    return {key[len(name) + 1 :]: array for key, array in arrays.items() if key.startswith(f"{name}/")}


class _ShortReads:
    """A file that refuses long reads: zipfile takes in its whole directory, however large, in one."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def read(self, size: int = -1) -> bytes:
        if size > _MAX_DIRECTORY_BYTES:
            raise ValueError("its directory or a header is too large")
        return self._file.read(size)


def _read_archive(file: IO[bytes]) -> dict[str, np.ndarray]:
    guarded: Any = _ShortReads(file)
    with zipfile.ZipFile(guarded) as archive:
        members = archive.infolist()
        if len(members) > MAX_ARRAYS or sum(member.file_size for member in members) > MAX_BYTES:
            raise ValueError(f"it holds more than {MAX_BYTES >> 20} MB or {MAX_ARRAYS} arrays")
        return {member.filename.removesuffix(".npy"): _read_member(archive, member) for member in members}


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> np.ndarray:
    # zipfile inflates the other methods without a bound.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is compressed in a way that NumPy does not use")
    with archive.open(member) as stream:
        # Version 1 limits the header to 64 kB, and NumPy writes it for every plain array.
        if npy.read_magic(stream) != (1, 0):
            raise ValueError("an array's header is too large")
        shape, _, dtype = npy.read_array_header_1_0(stream)
        if dtype.kind not in _PLAIN_KINDS or dtype.itemsize == 0:
            raise ValueError("it holds objects other than numbers and text")
        declared = math.prod(shape) * dtype.itemsize
        if declared != member.file_size - stream.tell() or max(shape, default=0) > MAX_BYTES:
            raise ValueError("an array's size differs from its header")
        stream.seek(0)
        return npy.read_array(stream, allow_pickle=False)
