"""Scores recordings offline."""
