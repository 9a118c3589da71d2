"""Checks parts for defects."""
