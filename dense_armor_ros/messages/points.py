"""The standard messages that carry landmarks, events and named values, to and from their serialized bytes."""

from functools import lru_cache

import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.encodings import Bytes
from dense_armor_ros.learning.named import Named
from dense_armor_ros.messages.cdr import Reader, Writer
from dense_armor_ros.messages.standard import Header

POSE_ARRAY, POINT_CLOUD = "geometry_msgs/msg/PoseArray", "sensor_msgs/msg/PointCloud2"
POINT_TYPES = {"landmarks": POSE_ARRAY, "events": POINT_CLOUD}
MAX_LANDMARKS, MAX_EVENTS, _MAX_FIELDS = 1024, 2**22, 64
_EVENT_FIELDS = ("x", "y", "polarity", "t")
_FIELD_TYPES = dict(enumerate(("i1", "u1", "i2", "u2", "i4", "u4", "f4", "f8"), 1))  # PointField's


def read_landmarks(data: Bytes) -> np.ndarray:
    """A `PoseArray`'s positions, (n, 3)."""
    reader = Reader(data)
    Header.read(reader)
    if (count := reader.count()) > MAX_LANDMARKS:
        raise InputError(f"a PoseArray has {count} poses, past the limit of {MAX_LANDMARKS}. Send fewer.")
    return np.reshape(reader.numbers("d", 7 * count), (count, 7))[:, :3]


def read_events(data: Bytes) -> np.ndarray:
    """A `PointCloud2` as (n, 4) rows of x, y, polarity and t. Without a field `t`, all have the stamp."""
    reader = Reader(data)
    stamp, (height, width) = Header.read(reader).stamp, reader.numbers("I", 2)
    if (count := reader.count()) > _MAX_FIELDS or height * width > MAX_EVENTS:
        raise InputError(f"a PointCloud2 is past the limit of {MAX_EVENTS} points or {_MAX_FIELDS} fields.")
    fields = {}
    for _ in range(count):
        name, offset, (kind,), _ = reader.text(), reader.count(), reader.numbers("B"), reader.count()
        fields[name] = offset, _FIELD_TYPES.get(kind, "")
    (big_endian,), (point_step, row_step), cloud = reader.numbers("B"), reader.numbers("I", 2), reader.blob()
    if not {"x", "y", "polarity"} <= fields.keys() or fields.get("t", (0, "f8"))[1] not in ("f4", "f8"):
        raise InputError("events need the fields x, y and polarity; a field t must be seconds, as a float.")
    events = np.full((height * width, 4), stamp)
    for column, name in enumerate(_EVENT_FIELDS if len(events) else ()):
        if name in fields:
            offset, kind = fields[name]
            try:
                dtype = np.dtype((">" if big_endian else "<") + kind)
                values = np.ndarray((height, width), dtype, cloud, offset, (row_step, point_step))
            except (TypeError, ValueError):
                raise InputError(
                    f"a PointCloud2 does not hold its field {name}. Check its publisher."
                ) from None
            with np.errstate(invalid="ignore"):
                events[:, column] = values.ravel()
    return events


def landmarks_message(header: Header, points: np.ndarray) -> bytes:
    """A `PoseArray` of (n, 2) or (n, 3) points; NaN where one is unknown."""
    poses = np.zeros((len(points), 7))
    poses[:, : points.shape[1]], poses[:, 6] = points, 1
    return header.write(Writer()).numbers("I", len(poses)).numbers("d", *poses.ravel()).done()


def values_message(header: Header, values: Named) -> bytes:
    """A `JointState` with the values as positions: it has a header, names and numbers."""
    start = header.write(Writer()).done()
    return start + _names(values.names, len(start) % 8) + values.vector.astype("<f8").tobytes() + bytes(8)


@lru_cache(maxsize=64)
def _names(names: tuple[str, ...], phase: int) -> bytes:
    """From the end of a header, `phase` bytes past a multiple of 8, to the first position."""
    writer = Writer().numbers("B", *bytes(phase + 4)).numbers("I", len(names))
    for name in names:
        writer.text(name)
    return writer.numbers("I", len(names)).numbers("d", 0).done()[phase + 8 : -8]
