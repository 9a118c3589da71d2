"""The inspector node."""
