"""The page that ranks a sweep's recordings, and links to their reports."""

from dense_armor_ros.render.sweep_index.index import IndexRow, write_index

__all__ = ["IndexRow", "write_index"]
