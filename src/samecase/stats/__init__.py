"""Numerics on plain arrays. Internal; docs/methods.md gives the assumptions and sources."""
