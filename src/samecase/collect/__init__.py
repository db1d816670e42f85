"""Both ways to a decisions table: running a plan, and importing a log. Internal."""
