"""Pictures as vectors, axes and colours."""
