"""Adverse-impact tables from records of real decisions.

An export is read into one row for each applicant (applicants.py), counted by category (tally.py),
turned into findings (ratios.py) and checks (checks.py), and put into words (summary.py).
"""
