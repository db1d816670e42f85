"""Watches live decisions, and stops the scoring when they drift. Internal, except for the guard."""
