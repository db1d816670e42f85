"""Exit codes other than 0, which means done."""

GATE_FAILED = 1
BAD_INPUT = 2
GATE_INCONCLUSIVE = 3
RUN_BROKEN = 4
# As shells report Ctrl-C: 128 plus the number of SIGINT.
INTERRUPTED = 130
