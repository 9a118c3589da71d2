"""Lines frames up with joints, and normalises the picture."""
