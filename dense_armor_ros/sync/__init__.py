"""Clocks, joint history and the lag between joints and pictures."""
