"""What a reader has to know about a study's runs: lost cases, old answers and open batches."""

from datetime import UTC, datetime

import polars as pl

from samecase.analysis.checks.missing import cases_without_answers, usual_cause
from samecase.messages import Message, Quoted
from samecase.pipeline.records import Collected
from samecase.records.decisions import Decisions
from samecase.records.findings import Check, fault

_MOST_CASES_NAMED = 5
_UNITS = (("day", 86_400), ("hour", 3_600))


def run_notices(collected: Collected) -> list[Message]:
    lost = None if collected.was_stopped else _lost_cases(collected.decisions)
    return list(filter(None, [lost, _old_answers(collected)]))


def _lost_cases(decisions: Decisions) -> Message | None:
    lost = cases_without_answers(decisions.table)
    if not 0 < len(lost) < decisions.table["case"].n_unique():
        return None
    sentences = []
    for case in lost[:_MOST_CASES_NAMED]:
        own_rows = pl.col("case") == case
        statuses = decisions.table.filter(own_rows)["status"].unique().sort()
        sentences.append(
            Message(
                'The case "',
                Quoted(case),
                f'" got no answer ({", ".join(statuses)}), and is in no figure.',
                usual_cause(decisions.table, own_rows),
            )
        )
    if len(lost) > _MOST_CASES_NAMED:
        more = len(lost) - _MOST_CASES_NAMED
        sentences.append(Message(f"The decisions table shows {more:,} more such cases."))
    return Message.joined(" ", sentences)


def earlier_answers(collected: Collected) -> pl.Series:
    """When each answer that an earlier run stored was given, in milliseconds since 1970."""
    times = collected.decisions.table["time"].dt.epoch("ms")
    return times.filter(times < int(collected.started * 1000))


def _old_answers(collected: Collected) -> Message | None:
    table, times = collected.decisions.table, earlier_answers(collected)
    if times.is_empty() or collected.decisions.design.simulated:
        return None
    first = times.sort()[0] / 1000
    return Message(
        f"{len(times):,} of {len(table):,} answers were stored by an earlier run. The oldest is "
        f"{_age(collected.started - first)} old ({datetime.fromtimestamp(first, UTC):%Y-%m-%d}), "
        "and a change to the system since then may not have been seen."
    )


def open_batch_check(calls: int) -> Check | None:
    if not calls:
        return None
    return fault(
        "open_batch",
        "warn",
        f"{calls:,} of the calls needed are in a batch that is still open",
        ". `samecase run` fetches it, and does not pay for it again.",
    )


def _age(seconds: float) -> str:
    for unit, length in _UNITS:
        count = int(seconds // length)
        if count:
            return f"{count:,} {unit}{'s' if count > 1 else ''}"
    return "under an hour"
