"""Points on a body, and their angles."""
