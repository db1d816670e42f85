"""Parsers as systems: their profiles, their measures, and scoring in code."""
