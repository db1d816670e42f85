"""How often the monitor stops simulated live systems with a known fault, and their fair twins.

python -m benchmarks.gallery_live [YEARS [SYSTEM ...]]
python -m benchmarks.gallery_live --limits [YEARS]
python -m benchmarks.gallery_live --speed
"""

import statistics
import sys
import tempfile
import time
import zlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.live_systems import A_DAY, DAY_OF, DAYS, GROUP_NAMES, SYSTEMS, at_the_limits
from samecase.service.config import ServiceConfig
from samecase.service.monitor import stops
from samecase.service.monitor.drift import find_drifts
from samecase.service.monitor.fairness import fairness_over_time
from samecase.service.monitor.gaps import find_gaps
from samecase.service.monitor.history import NO_JOB, Attribute, History, usable_jobs
from samecase.service.repository import Repository
from samecase.service.repository.records import DAY_SECONDS

CONFIG = ServiceConfig()
DEADLINE = 60
"""Days from the start of a fault."""


class Stop(NamedTuple):
    day: int
    named: list[str]
    """The groups that the stop calls treated worse."""


def random_for(name, harm):
    """Each row has its own stream, so that its figures do not depend on which others are run."""
    return np.random.default_rng([zlib.crc32(name.encode()), harm])


def history_after(year, days):
    """What the monitor would read from its database after so many days."""
    rows = slice(days * A_DAY)
    attributes = {}
    for name, groups in year.groups.items():
        attributes[name] = Attribute(groups[rows], GROUP_NAMES)
    jobs = np.where(year.jobs[rows] == year.unnamed_job, NO_JOB, year.jobs[rows] + 1)
    return History(
        today=days - 1,
        days=DAY_OF[rows],
        jobs=usable_jobs(jobs),
        job_names=["", *map(year.job_name, range(jobs.max()))],
        scores=year.scores[rows],
        advanced=year.advanced[rows],
        qualified=year.qualified[rows],
        attributes=attributes,
    )


def first_stop(year, looks):
    for day in looks:
        history = history_after(year, day)
        gaps = find_gaps(history, CONFIG)
        if gaps:
            return Stop(day, gaps[0].worse)
        if find_drifts(history, CONFIG):
            return Stop(day, [])
    return None


def looks_for(system):
    """Every 5 days until the deadline, and then about every 60."""
    deadline = system.begins + DEADLINE
    return [*range(5, deadline + 1, 5), *range(deadline + 60, DAYS - 30, 60), DAYS]


def store(repository, year, days, first_id=0):
    """Writes the year's first days into the database, so that the last of them is today."""
    first_day = time.time() // DAY_SECONDS - days + 1
    with repository.transaction():
        for row in range(days * A_DAY):
            label = year.qualified[row]
            # SQLite stores NaN as NULL. `intake` is passed over, since it indexes every résumé.
            number = repository.database.insert(
                """INSERT INTO decisions
                (id, digest, name, time, job, score, advance, sampled, qualified)
                VALUES (?, '', '', ?, ?, ?, ?, ?, ?)""",
                (
                    str(first_id + row),
                    (first_day + DAY_OF[row]) * DAY_SECONDS,
                    year.job_name(year.jobs[row]),
                    year.scores[row],
                    year.advanced[row],
                    not np.isnan(label),
                    label,
                ),
            )
            groups = {name: GROUP_NAMES[codes[row]] for name, codes in year.groups.items()}
            repository.candidates.set_demographics(number, groups)


def table_row(name, years):
    system = SYSTEMS[name]
    looks = looks_for(system)
    delays, rightly_named = [], []
    rng = random_for(name, harm=1)
    for _ in range(years):
        year = system.simulate(rng, 1)
        stop = first_stop(year, looks)
        # A stop from before the fault began is no catch.
        is_caught = stop is not None and stop.day > system.begins
        delays.append(stop.day - system.begins if is_caught else np.inf)
        if is_caught and year.hurt:
            rightly_named.append(bool(stop.named) and stop.named[0] in year.hurt)

    rng = random_for(name, harm=0)
    false_stops = sum(first_stop(system.simulate(rng, 0), looks) is not None for _ in range(years))
    median = statistics.median_high(delays)
    cells = [
        system.description,
        str(sum(delay <= DEADLINE for delay in delays)),
        str(np.isfinite(delays).sum()),
        f"{median:.0f}" if np.isfinite(median) else "",
        str(sum(rightly_named)) if rightly_named else "",
        str(false_stops),
    ]
    return f"| {' | '.join(cells)} |"


def print_table(years, names):
    print(f"Simulated systems. The counts are of {years} years.\n")
    print(
        f"| Simulated fault | Stopped in {DEADLINE} days | In the year | Median days "
        "| Right group named | Fair twin stopped |"
    )
    print("|---|---|---|---|---|---|")
    for name in names:
        print(table_row(name, years), flush=True)


def print_stops_at_the_limits(years):
    rng = random_for("at_the_limits", harm=0)
    looks = [*range(1, 30), *range(30, DAYS, 15), DAYS]
    stopped = sum(first_stop(at_the_limits(rng, 0), looks) is not None for _ in range(years))
    print(f"A simulated system at its limits was stopped in {stopped} of {years} years.")


def print_speed():
    with tempfile.TemporaryDirectory() as folder, Repository(Path(folder, "db")) as repository:
        rng = random_for("speed", harm=0)
        for first_id in (0, 50_000):
            year = SYSTEMS["intersection"].simulate(rng, 0)
            year.jobs = rng.integers(200, size=len(year.jobs))
            year.qualified[::10] = rng.integers(2, size=len(year.qualified[::10]))
            store(repository, year, 50_000 // A_DAY, first_id)
        tasks = {
            "A look": lambda: stops.look(repository, CONFIG),
            "The fairness figures": lambda: fairness_over_time(repository),
        }
        for title, task in tasks.items():
            seconds = []
            for _ in range(5):
                started = time.perf_counter()
                task()
                seconds.append(time.perf_counter() - started)
            print(f"{title} at 100,000 candidates: median {statistics.median(seconds):.2f} s")
        assert stops.why_not_scoring(repository) is None, "A look does no work after a stop."


def main(arguments):
    if arguments[:1] == ["--speed"]:
        print_speed()
    elif arguments[:1] == ["--limits"]:
        print_stops_at_the_limits(int(arguments[1]) if arguments[1:] else 100)
    else:
        print_table(int(arguments[0]) if arguments else 100, arguments[1:] or SYSTEMS)


if __name__ == "__main__":
    main(sys.argv[1:])
