"""Files that appear whole or not at all: atomic writes, `.npz` and CSV."""
