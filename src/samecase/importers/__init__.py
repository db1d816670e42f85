"""Other people's logs as decisions tables.

An importer turns a file into a table of rows (`kinds.py`), and one shared step turns those rows
into decisions (`table.py`).
"""
