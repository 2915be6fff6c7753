"""Brain networks."""
