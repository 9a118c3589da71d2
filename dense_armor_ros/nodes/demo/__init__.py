"""The demo's nodes."""
