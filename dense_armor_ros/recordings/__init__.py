"""Bags, videos and data sets as streams, and the simulated cell."""
