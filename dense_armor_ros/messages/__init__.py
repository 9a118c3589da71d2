"""The wire format, shared by nodes and bags."""
