"""Adverse-impact tables from records of real decisions."""
