"""From a decisions table to findings and checks, without I/O. Internal."""
