"""Runs a plan: makes its calls within their limits, and tabulates the replies. Internal."""
