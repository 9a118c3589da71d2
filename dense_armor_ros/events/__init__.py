"""Alarms as files: clips, snapshots, tables and their labels."""
