"""The library's components, each fitted to the one interface that a pipeline runs."""
