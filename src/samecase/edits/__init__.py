"""Edits change a case's marks, or add to its text. Each is checked after it is made."""
