"""The release gate. Start reading at running.py, which lists its steps."""
