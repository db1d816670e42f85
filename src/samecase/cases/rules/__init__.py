"""Marks from rules, which need no model. They read layout and words, and decline when unsure."""
