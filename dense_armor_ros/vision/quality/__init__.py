"""How usable a picture is, and its range of levels."""
