"""A picture of a part as a model keeps it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from dense_armor_ros.errors import InputError
from dense_armor_ros.frames.frame import resize

_QUALITY = 97  # keeps a surface's grain


@dataclass(frozen=True, eq=False)
class KeptPicture:
    """A region's cut-out as a JPEG. Checked pictures go the same way, so that all have the same losses."""

    jpeg: bytes
    name: str
    aspect: float  # width over height, of the camera's picture

    @classmethod
    def of(cls, cut_out: np.ndarray, name: str, aspect: float) -> "KeptPicture":
        bgr = cv2.cvtColor(cut_out, cv2.COLOR_RGB2BGR) if cut_out.ndim == 3 else cut_out
        return cls(cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, _QUALITY])[1].tobytes(), name, aspect)

    def pixels(self, size: tuple[int, int] | None = None) -> np.ndarray:
        picture = cv2.imdecode(np.frombuffer(self.jpeg, np.uint8), cv2.IMREAD_ANYCOLOR)
        if picture is None:
            raise InputError("a picture in the model is damaged. Learn it anew.")
        picture = cv2.cvtColor(picture, cv2.COLOR_BGR2RGB) if picture.ndim == 3 else picture
        return resize(picture, size) if size else picture


def pictures_to_arrays(pictures: Sequence[KeptPicture]) -> dict[str, np.ndarray]:
    return {
        "bytes": np.frombuffer(b"".join(picture.jpeg for picture in pictures), np.uint8),
        "lengths": np.array([len(picture.jpeg) for picture in pictures], int),
        "names": np.array([picture.name for picture in pictures], str),
        "aspects": np.array([picture.aspect for picture in pictures], float),
    }


def pictures_from_arrays(arrays: Mapping[str, np.ndarray]) -> list[KeptPicture]:
    data, lengths = arrays["bytes"].tobytes(), arrays["lengths"].astype(int)
    if lengths.sum() != len(data) or (lengths <= 0).any():
        raise ValueError("the pictures' lengths do not fit their bytes")
    rows = zip(np.cumsum(lengths), lengths, arrays["names"], arrays["aspects"], strict=True)
    return [
        KeptPicture(data[end - length : end], str(name), float(aspect)) for end, length, name, aspect in rows
    ]
