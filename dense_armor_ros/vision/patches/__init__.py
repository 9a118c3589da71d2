"""Memories of normal patches."""
