"""Findings as words, tables, charts and one page. Internal."""
