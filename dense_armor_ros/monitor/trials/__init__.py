"""Plays made-up faults into normal work that the fit did not see, and keeps the scores."""
