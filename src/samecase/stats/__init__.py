"""Numerics on arrays.

SciPy is imported as a whole, since it then loads `special` on first use. That takes longer than
importing NumPy, and a command that computes no statistic should not wait for it.
"""
