"""The importers for other tools' logs. Each turns its files into calls, as in `calls.py`."""
