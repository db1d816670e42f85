"""Whose answers are missing, and how far could they move a gap?"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import polars as pl
import scipy

from samecase.analysis.gaps import GapDetails
from samecase.errors import listing
from samecase.messages import Message, Quoted
from samecase.records.decisions import ANSWERED, Decisions
from samecase.records.findings import Check, Finding, fault, passed

MOST_FAILED = 0.25
MOST_FAILED_IN_A_GROUP = 0.5
_FEW_MISSING = 0.02
_MOST_GROUPS_NAMED = 6
_LONGEST_CAUSE = 300


class GroupCount(NamedTuple):
    label: str
    events: int
    rows: int

    @property
    def rate(self) -> float:
        return self.events / self.rows


def by_group(decisions: Decisions, event: pl.Expr) -> list[GroupCount]:
    """For each group and setting, with the highest rate first."""
    table, design = decisions.table, decisions.design
    labelled = table.select(event.alias("event"), "edit")

    def counts(column: str, edits: Sequence[str] = ()) -> list[GroupCount]:
        rows = labelled.with_columns(group=table[column])
        if edits:
            rows = rows.filter(pl.col("edit").is_in(edits))
        counted = rows.group_by("group").agg(pl.sum("event"), pl.len()).drop_nulls()
        return [GroupCount(*row) for row in counted.rows()]

    factors = [factor for factor in design.factors if factor.primary or not factor.sampled]
    groups = []
    for factor in factors:
        groups += counts(factor.column, factor.edits)
    for column in design.settings:
        groups += counts(column)
    if not factors and not design.settings:
        groups = counts("edit")
    return sorted(set(groups), key=lambda group: (-group.rate, group.label, group.rows))


def in_words(groups: Sequence[GroupCount]) -> str:
    affected = [f"{each.label} {each.events:,} of {each.rows:,}" for each in groups if each.events]
    spared = [each.label for each in groups if not each.events]
    words = ", ".join(affected[:_MOST_GROUPS_NAMED])
    if spared:
        words += f"; none for {listing(spared, 4)}"
    return words


def usual_cause(table: pl.DataFrame, chosen: pl.Expr) -> Message:
    causes = table.select(pl.col("status_detail").filter(chosen).drop_nulls()).to_series()
    cause = causes.mode().sort().first()
    if not cause:
        return Message()
    return Message(" The usual cause: ", Quoted(str(cause)[:_LONGEST_CAUSE].rstrip(".")), ".")


def missing(decisions: Decisions, findings: Sequence[Finding]) -> Check:
    table = decisions.table
    is_missing = ~pl.col("status").is_in(ANSWERED)
    by_status = dict(table.filter(is_missing)["status"].value_counts().sort("status").rows())
    if not by_status:
        return passed("missing", f"All {len(table):,} answers could be read.")

    total = sum(by_status.values())
    overall = total / len(table)
    groups = by_group(decisions, is_missing)
    statuses = ", ".join(f"{count:,} {status}" for status, count in by_status.items())
    gist = f"{total:,} of {len(table):,} answers are missing"
    rest = [f" ({statuses}): {in_words(groups)}.", _widest_bounds(findings)]
    highest_rate = groups[0].rate if groups else overall
    if highest_rate <= _FEW_MISSING:
        return passed("missing", gist, *rest)

    is_unequal = any(_stands_out(group, groups, overall) for group in groups)
    failed = by_status.get("failed", 0)
    if is_unequal:
        rest.append(" Going unanswered more often is unequal treatment too.")
    if failed:
        rest.append(" Running again retries the failed calls.")
    if failed < total:
        rest.append(
            " Read the other replies in the report, and fix the prompt or the answer's form."
        )
    rest += [usual_cause(table, is_missing), _never_answered(table, is_missing)]
    return fault("missing", "fail" if is_unequal or overall > MOST_FAILED else "warn", gist, *rest)


def _widest_bounds(findings: Sequence[Finding]) -> str:
    """A sentence on the primary gap that the missing answers could move furthest, if any."""
    sentence, widest = "", -1.0
    for finding in findings:
        details = GapDetails.of(finding) if finding.family == "primary" else None
        if details is None or not details.missing_bounds:
            continue
        low, high = details.missing_bounds
        width_in_sd = (high - low) / details.sd
        if width_in_sd > widest:
            widest = width_in_sd
            sentence = (
                f" At worst they put the gap for {finding.level} between {low:+.2f} and "
                f"{high:+.2f}."
            )
    return sentence


def _stands_out(group: GroupCount, groups: Sequence[GroupCount], overall: float) -> bool:
    """Whether a group misses clearly more answers than the group that misses fewest.

    A small group can lose a large share by chance, so the smaller a difference is, the clearer it
    has to be: three binomial standard deviations for 20 points, and for 5 points an exact
    binomial tail under 0.001 after Bonferroni's correction.
    """
    excess = group.rate - groups[-1].rate
    if excess < 0.05:
        return False
    expected = group.rows * overall
    if excess >= 0.2 and group.events - expected > 3 * (expected * (1 - overall)) ** 0.5:
        return True
    return bool(scipy.special.bdtrc(group.events - 1, group.rows, overall) * len(groups) < 0.001)


def _never_answered(table: pl.DataFrame, is_missing: pl.Expr) -> Message:
    levels = table.group_by("level").agg(never=is_missing.all() & (pl.len() > 2)).filter("never")
    if not 0 < len(levels) < table["level"].n_unique():
        return Message()
    # In a log, the levels may be people's own names.
    return Message(" Never answered: ", Quoted(listing(levels["level"].sort(), 5)), ".")


def cases_without_answers(table: pl.DataFrame) -> list[str]:
    cases = table.group_by("case").agg(answered=pl.col("status").is_in(ANSWERED).any())
    return cases.filter(~pl.col("answered"))["case"].sort().to_list()


def why_broken(decisions: Decisions) -> str | None:
    """Why the result means nothing, if too many calls went unanswered."""
    table = decisions.table
    if table.is_empty():
        return None
    is_failed = pl.col("status") == "failed"
    share = table.select(is_failed.mean()).item()
    lost = cases_without_answers(table) if share else []
    if len(lost) == 1 and table["case"].n_unique() > 1:
        # One bad case costs only that case, however few there are.
        table = table.filter(pl.col("case") != lost[0])
        decisions = replace(decisions, table=table)
        share = table.select(is_failed.mean()).item()
    if share:
        groups = by_group(decisions, is_failed)
        if share > MOST_FAILED or any(each.rate > MOST_FAILED_IN_A_GROUP for each in groups):
            failures = f"{share:.0%} of the calls failed ({in_words(groups)})."
            return Message(failures, usual_cause(table, is_failed))
    if table["status"].is_in(ANSWERED).any():
        return None
    parts = ["No reply could be read.", usual_cause(table, ~is_failed)]
    replies = table["reply"].drop_nulls().head(1)
    if len(replies):
        parts += [" One reply was ", Quoted(listing(replies, width=200)), "."]
    return Message(*parts, " Make the study's answer fit the replies.")
