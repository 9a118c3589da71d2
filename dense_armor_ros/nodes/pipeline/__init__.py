"""The pipeline node."""
