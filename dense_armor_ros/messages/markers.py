"""Tracks as a serialized `visualization_msgs/MarkerArray`.

One camera gives no distance, so the picture stands as a screen one metre wide, one metre along
the optical axis of the image's frame.
"""

import math
from collections.abc import Sequence

from dense_armor_ros.messages.cdr import Writer
from dense_armor_ros.messages.standard import Header
from dense_armor_ros.vision.tracking.track import Track

_CYLINDER, _TEXT = 3, 9
_ADD, _DELETE_ALL = 0, 3
_THIN = 0.005  # metres
_TEXT_HEIGHT = 0.04


def track_markers(header: Header, tracks: Sequence[Track], size: tuple[int, int]) -> bytes:
    """An ellipse along each track's principal axes, and its id. `size` is that of the tracks' picture."""
    width, height = size
    writer = Writer().numbers("I", 1 + 2 * len(tracks))
    _marker(writer, header, "", 0, _CYLINDER, action=_DELETE_ALL)
    for track in tracks:
        x, y = track.center
        place = ((x - width / 2) / width, (y - height / 2) / width, 1.0)
        long, short = (max(2 * half / width, _THIN) for half in track.lengths)
        scale = (long, short, _THIN)
        _marker(writer, header, "tracks", track.id, _CYLINDER, place, math.radians(track.angle), scale)
        _marker(writer, header, "ids", track.id, _TEXT, place, 0.0, (0.0, 0.0, _TEXT_HEIGHT), str(track.id))
    return writer.done()


def _marker(
    writer: Writer,
    header: Header,
    group: str,
    number: int,
    shape: int,
    place: Sequence[float] = (0.0, 0.0, 0.0),
    radians: float = 0.0,
    scale: Sequence[float] = (0.0, 0.0, 0.0),
    text: str = "",
    action: int = _ADD,
) -> None:
    header.write(writer).text(group).numbers("i", number, shape, action)
    writer.numbers("d", *place, 0, 0, math.sin(radians / 2), math.cos(radians / 2), *scale)
    writer.numbers("f", *((1, 1, 1, 1) if text else (1, 0.8, 0, 0.6)))
    writer.numbers("I", 0, 0).numbers("?", False).numbers("I", 0, 0)  # lifetime, frame_locked, points, colors
    Header().write(writer.text("")).text("").blob(b"").numbers("I", 0)  # no texture, no uv_coordinates
    writer.text(text).text("").text("").blob(b"").numbers("?", False)  # no mesh
