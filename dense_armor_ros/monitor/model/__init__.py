"""What learning leaves behind, and what it expects of a frame."""
