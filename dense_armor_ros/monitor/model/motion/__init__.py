"""The picture motion that the joints lead us to expect."""
