"""What the HTML pages share. Each page is one file that needs no network."""

from dense_armor_ros.render.page.values import jpeg_url, rounded, tint_url
from dense_armor_ros.render.page.writer import write_page

__all__ = ["jpeg_url", "rounded", "tint_url", "write_page"]
