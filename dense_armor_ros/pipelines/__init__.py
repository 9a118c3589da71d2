"""Chains of the library's components, described in a YAML file."""
