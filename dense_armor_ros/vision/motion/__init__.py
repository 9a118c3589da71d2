"""Flow, registration and what moves."""
