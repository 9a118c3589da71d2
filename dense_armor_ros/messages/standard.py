"""The standard messages that carry pictures and joints, to and from their serialized bytes."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.compressed import decode_compressed, is_compressed
from dense_armor_ros.frames.encodings import Bytes, Picture, decode_raw
from dense_armor_ros.messages.cdr import Reader, Writer
from dense_armor_ros.sync.joint_set import MAX_JOINTS

MAX_NAME_LENGTH = 1024
_LITTLE_ENDIAN_STAMP = struct.Struct("<4xiI")
_ENCODINGS = {("u1", 2): "mono8", ("u1", 3): "rgb8", ("u2", 2): "mono16", ("u2", 3): "rgb16"}


class Header(NamedTuple):
    """A `std_msgs/Header`."""

    sec: int = 0
    nanosec: int = 0
    frame_id: str = ""

    @classmethod
    def at(cls, seconds: float, frame_id: str = "") -> "Header":
        whole = int(seconds // 1)
        return cls(whole, min(round((seconds - whole) * 1e9), 10**9 - 1), frame_id)

    @classmethod
    def read(cls, reader: Reader) -> "Header":
        return cls(reader.numbers("i")[0], reader.count(), reader.text())

    @property
    def stamp(self) -> float:
        return self.sec + self.nanosec * 1e-9

    def write(self, writer: Writer) -> Writer:
        return writer.numbers("i", self.sec).numbers("I", self.nanosec).text(self.frame_id)


def read_header(data: Bytes) -> Header:
    """The header of any message that starts with one."""
    return Header.read(Reader(data))


def read_stamp(data: Bytes) -> float:
    """`read_header(data).stamp`, quick enough for a thousand messages a second."""
    if len(data) < _LITTLE_ENDIAN_STAMP.size or data[1] != 1:
        return read_header(data).stamp
    sec, nanosec = _LITTLE_ENDIAN_STAMP.unpack_from(data)
    return sec + nanosec * 1e-9


def read_picture(data: Bytes, compressed: bool, least_size: tuple[int, int] | None = None) -> Picture:
    """Decode an `Image` or a `CompressedImage`. A JPEG may come out as small as `least_size`."""
    reader = Reader(data)
    Header.read(reader)
    if compressed:
        return decode_compressed(reader.text(), reader.blob(), least_size)
    height, width = reader.numbers("I", 2)
    encoding, (big_endian,), step = reader.text(), reader.numbers("B"), reader.count()
    body = reader.blob()
    if is_compressed(body):  # a driver that hands on its camera's MJPEG, under whatever encoding
        return decode_compressed(encoding if encoding.lower() in ("16uc1", "32fc1") else "", body)
    return decode_raw(encoding, width, height, step, body, bool(big_endian))


def read_joint_names(data: Bytes) -> tuple[tuple[str, ...], int]:
    """A `JointState`'s names, and the place at which its values start."""
    reader = Reader(data)
    Header.read(reader)
    count = reader.count()
    if count > MAX_JOINTS:
        raise InputError(f"a JointState names {count} joints, past the limit of {MAX_JOINTS}. Send fewer.")
    names = tuple(reader.text() for _ in range(count))
    if any(len(name) > MAX_NAME_LENGTH for name in names):
        raise InputError(f"a joint's name is past the limit of {MAX_NAME_LENGTH} characters. Shorten it.")
    return names, reader.at


def read_joint_values(data: Bytes, at: int, joints: int) -> tuple[Sequence[float], Sequence[float]]:
    """A `JointState`'s positions and velocities. Either may be empty."""
    reader = Reader(data, at)
    count = reader.count()
    if count not in (0, joints):
        raise InputError(f"a JointState has {count} positions for {joints} names. Check its publisher.")
    positions = reader.numbers("d", count)
    return positions, reader.numbers("d", joints) if reader.count() == joints else ()


def read_efforts(data: Bytes, at: int, joints: int) -> Sequence[float]:
    """A `JointState`'s efforts; empty unless there is one for each joint."""
    reader = Reader(data, at)
    for _ in ("positions", "velocities"):
        reader.numbers("d", reader.count())
    return reader.numbers("d", joints) if reader.count() == joints else ()


def image_message(header: Header, pixels: np.ndarray) -> bytes:
    """An `Image` of grey or RGB pixels of 8 or 16 bits, or of any number of float32 channels."""
    floats = f"32FC{pixels.shape[2] if pixels.ndim == 3 else 1}"
    encoding = floats if pixels.dtype.str[1:] == "f4" else _ENCODINGS[pixels.dtype.str[1:], pixels.ndim]
    height, width = pixels.shape[:2]
    rows = np.ascontiguousarray(pixels, pixels.dtype.newbyteorder("<"))
    writer = header.write(Writer()).numbers("I", height, width).text(encoding).numbers("B", 0)
    return writer.numbers("I", rows.nbytes // height).blob(rows.data.cast("B")).done()


def jpeg_message(header: Header, pixels: np.ndarray, quality: int = 85) -> bytes:
    """A `CompressedImage` of 8-bit grey or RGB pixels, as `image_transport` would publish it."""
    form = "mono8; jpeg compressed mono8"
    if pixels.ndim == 3:
        form, pixels = "rgb8; jpeg compressed bgr8", cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    jpeg = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    return header.write(Writer()).text(form).blob(jpeg.data.cast("B")).done()


def joint_state_message(
    header: Header, names: Sequence[str], positions: Sequence[float], velocities: Sequence[float] = ()
) -> bytes:
    """A `JointState` without efforts."""
    writer = header.write(Writer()).numbers("I", len(names))
    for name in names:
        writer.text(name)
    for values in (positions, velocities, ()):
        writer.numbers("I", len(values)).numbers("d", *values)
    return writer.done()
