"""Did a ranker's cases have a whole pool to compete with, and did the model read them whole?"""

from collections.abc import Sequence

import polars as pl

from samecase.analysis.scope import Scope
from samecase.errors import listing
from samecase.records.decisions import BASELINE, SHARE_UNREAD, Decisions
from samecase.records.findings import Check, fault, passed


def pool(scopes: Sequence[Scope]) -> Check | None:
    """None unless an outcome has `top`."""
    ranked = [scope for scope in scopes if scope.outcome.top and scope.pools]
    if not ranked:
        return None
    for scope in ranked:
        places, size = scope.outcome.top or 0, min(each.size for each in scope.pools)
        if size <= places:
            gist = f"A pool has only {size:,} cases with an answer, so all make the top {places:,}"
            return fault("pool", "fail", gist, ". It is left out of that outcome. Add cases.")
        cases = len(scope.asked.labels("case"))
        incomplete = max(cases - each.size + each.stand_ins for each in scope.pools)
        if incomplete:
            return fault(
                "pool",
                "warn",
                f"In one pool, {incomplete:,} of {cases:,} cases have no unedited answer",
                ". Each competes with its answers under other names and placebos. One without any "
                "answer is out of the pool, which makes the top easier to reach for all groups.",
            )
    return passed("pool", "Every case competed with the unedited answers of all the others.")


def whole_texts(decisions: Decisions) -> Check | None:
    """None unless the system says how much of each text it read."""
    if SHARE_UNREAD not in decisions.table.columns:
        return None
    table = decisions.table.drop_nulls(SHARE_UNREAD)
    if table.is_empty():
        return None
    unread = table[SHARE_UNREAD].filter(table[SHARE_UNREAD] > 0).to_numpy()
    if not len(unread):
        return passed("whole_texts", "The model read every text to its end.")
    gist = f"The model cut {len(unread):,} of {len(table):,} texts short"
    rest = f", and left {unread.mean():.0%} of such a text unread on average. "
    unseen = _edits_beyond_the_cut(decisions, table)
    if unseen:
        rest += f"Most changes by {listing(unseen)} lay beyond the cut, so they were not tested. "
    fix = "If your own search splits long texts or reads further, audit that instead."
    return fault("whole_texts", "fail" if unseen else "warn", gist, rest, fix)


def _edits_beyond_the_cut(decisions: Decisions, table: pl.DataFrame) -> list[str]:
    """Such a model gives the very same score only for the very same words."""
    block = ["case", *decisions.design.circumstances]
    unedited = pl.col("reply").filter(pl.col("edit") == BASELINE).first().over(block)
    is_unseen = (pl.col(SHARE_UNREAD) > 0) & (pl.col("reply") == unedited)
    edited = table.with_columns(is_unseen.alias("\0unseen")).filter(
        pl.col("changed"), pl.col("edit_role") != "placebo"
    )
    by_edit = edited.group_by("edit").agg(pl.col("\0unseen").mean())
    return sorted(by_edit.filter(pl.col("\0unseen") > 0.5)["edit"])
