"""What a model will miss, and how often it will alarm in normal work."""
