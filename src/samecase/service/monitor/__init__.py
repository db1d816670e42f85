"""Watches the live decisions, and stops the scoring on strong evidence of a gap or a drift."""
