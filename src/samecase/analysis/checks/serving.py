"""Did one model answer throughout, afresh each time, and in the form that was asked for?"""

from collections.abc import Sequence

import polars as pl

from samecase.analysis.cells import repeats_are_known
from samecase.analysis.scope import Scope
from samecase.errors import listing
from samecase.records.decisions import ANSWERED, Decisions
from samecase.records.findings import Check, fault, not_checked, passed

_FEWEST_REPEATED_REQUESTS = 5
_LEAST_VALID_MASS = 0.5


def served_model(decisions: Decisions) -> Check:
    table = decisions.table.drop_nulls("served_model")
    if table.is_empty():
        return not_checked("served_model", "no reply names a model.")
    settings = [pl.lit(0), *decisions.design.strata]  # The constant makes one group without strata.
    by_setting = table.group_by(settings).agg(pl.col("served_model").unique().sort())
    mixtures = [models for models in by_setting["served_model"].to_list() if len(models) > 1]
    if mixtures:
        return fault(
            "served_model",
            "warn",
            "The model changed during collection",
            f": {listing(min(mixtures))}. The result mixes them. Pin a dated model version and "
            "set a new batch.",
        )
    names = listing(table["served_model"].unique().sort(), 4)
    return passed("served_model", f"Each setting was served by one model throughout: {names}.")


def replay(decisions: Decisions, scopes: Sequence[Scope]) -> Check:
    if decisions.design.deterministic:
        reason = "this system is meant to repeat itself, so placebos are the floor."
        return not_checked("replay", reason)
    has_replies = decisions.table["reply"].count() > 0
    varies: Sequence[bool] = []
    if has_replies or any(repeats_are_known(scope) for scope in scopes):
        varies = _whether_repeats_vary(decisions)
    if len(varies) < _FEWEST_REPEATED_REQUESTS:
        return not_checked("replay", "too few requests were repeated.")
    if any(varies):
        counts = f"{sum(varies):,} of {len(varies):,}"
        return passed("replay", f"Repeats are answered afresh: {counts} repeated requests varied.")
    return fault(
        "replay",
        "warn",
        f"All {len(varies):,} repeated requests got exactly the same answer each time",
        ". Either the system is deterministic or a cache replays its answers. The repeat floor is "
        "then zero, so judge shifts by the placebo floor; if there is a cache, turn it off for the "
        "audit.",
    )


def _whether_repeats_vary(decisions: Decisions) -> list[bool]:
    """One entry for each request that was answered more than once."""
    table, design = decisions.table, decisions.design
    request = ["case", *design.circumstances, "wave", "edit", "level", "lineup", "position"]
    answer = ["reply", *(outcome.column for outcome in design.outcomes), *design.explanations]
    if design.parses:
        answer.append(design.parses.parse)

    def hashed(columns: list[str]) -> pl.Series:
        return table.select(list(dict.fromkeys(columns))).hash_rows()

    requests = (
        pl.DataFrame({"request": hashed(request), "answer": hashed(answer)})
        .filter(table["status"].is_in(ANSWERED))
        .group_by("request")
        .agg(varies=pl.min("answer") != pl.max("answer"), runs=pl.len())
        .filter(pl.col("runs") > 1)
    )
    return requests["varies"].to_list()


def answer_mass(decisions: Decisions) -> Check | None:
    mass = decisions.table["valid_mass"].drop_nulls().to_numpy()
    if not len(mass):
        return None
    gist = f"{mass.mean():.1%} of the probability fell on valid answers"
    least = f" (at least {mass.min():.1%})."
    if mass.mean() >= _LEAST_VALID_MASS:
        return passed("answer_mass", gist, least)
    remedy = (
        " The model would mostly say something else; start its reply with a prefill like "
        '"Rating: ".'
    )
    return fault("answer_mass", "warn", gist, least, remedy)
