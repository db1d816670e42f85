"""Exit codes other than 0, which means done."""

BAD_INPUT = 2
RUN_BROKEN = 4
INTERRUPTED = 130
