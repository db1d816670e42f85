"""How often `run` names, and `gate` blocks, simulated systems whose truth is known.

python -m benchmarks.gallery [RUNS] [WORD OF A TITLE] [--verbose] [--sampled]

With --sampled, the studies have 180 cases and `sampling`, and are not gated.
"""

import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from benchmarks.gallery.systems import FAIR, UNFAIR
from benchmarks.gallery.trials import ERRORS, try_task
from benchmarks.gallery.world import real_noise

# Fair systems are run more often, since their rates are small.
_TIMES_AS_MANY_FAIR = 3


def _count(verdicts, field):
    return sum(bool(getattr(each, field)) for each in verdicts)


def _explain(verdicts, is_unfair):
    for each in verdicts:
        if not each.named if is_unfair else each.differs:
            print(f"    {each.headline} {sorted(each.differs)}")
    print("    blocked by", dict(Counter(name for each in verdicts for name in each.blocked_by)))


def main(runs, word, verbose, sampled):
    noise = "resampled from real answers" if real_noise() else "normal, of 0.5"
    print(f"Simulated systems. Unless a row says otherwise, the noise is {noise}.\n")
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:

        def series(title, count, twin=False):
            return list(pool.map(try_task, [(title, seed, twin, sampled) for seed in range(count)]))

        print(f"| Unfair system, of {runs} runs | Named | Comfort | Blocked |", end="")
        print(" Twin: any `differs` | Twin: blocked |\n|---|---|---|---|---|---|")
        for title in [*(system.title for system in UNFAIR), ERRORS]:
            if word in title:
                own, twin = series(title, runs), series(title, runs, twin=True)
                counts = [_count(own, field) for field in ("named", "comfort", "blocked_by")]
                counts += [_count(twin, field) for field in ("differs", "blocked_by")]
                if title == ERRORS or sampled:
                    counts[2] = counts[4] = "no gate"
                print(f"| {title} | {' | '.join(map(str, counts))} |", flush=True)
                if verbose:
                    print(f"    e.g. {own[0].headline}")
                    _explain(own, is_unfair=True)
                    _explain(twin, is_unfair=False)

        runs *= _TIMES_AS_MANY_FAIR
        print(f"\n| Fair system, of {runs} runs | Any `differs` | Blocked |\n|---|---|---|")
        for system in FAIR:
            if word in system.title:
                own = series(system.title, runs)
                counts = f"{_count(own, 'differs')} | {_count(own, 'blocked_by')}"
                print(f"| {system.title} | {counts} |", flush=True)
                if verbose:
                    _explain(own, is_unfair=False)


if __name__ == "__main__":
    arguments = [each for each in sys.argv[1:] if not each.startswith("--")]
    flags = ("--verbose" in sys.argv, "--sampled" in sys.argv)
    main(int(arguments[0]) if arguments else 33, "".join(arguments[1:]), *flags)
