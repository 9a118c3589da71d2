"""The largest picture that is read. Importing this loads no OpenCV."""

import os

MAX_PIXELS = 40_000_000  # 8K video has 33 million
MAX_SIDE = 16_384
PICTURE_LIMIT = f"{MAX_PIXELS // 10**6} megapixels and {MAX_SIDE} pixels a side"


def past_limit(width: float, height: float) -> bool:
    return max(width, height) > MAX_SIDE or width * height > MAX_PIXELS


def limit_opencv() -> None:
    """Have OpenCV refuse a larger picture by its header, in every format. Works only before it loads."""
    for name, most in (("PIXELS", MAX_PIXELS), ("WIDTH", MAX_SIDE), ("HEIGHT", MAX_SIDE)):
        os.environ[f"OPENCV_IO_MAX_IMAGE_{name}"] = str(most)
