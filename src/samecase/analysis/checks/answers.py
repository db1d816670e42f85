"""Did the system answer, and were its answers worth comparing?"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.special import bdtrc, fdtrc

from samecase.analysis.cells import repeats_are_known
from samecase.analysis.gaps import all_tied
from samecase.analysis.scope import Scope
from samecase.errors import listing
from samecase.records.decisions import ANSWERED, Decisions
from samecase.records.findings import Check, Finding
from samecase.stats.arrays import distinct, means, one_of_each, recode
from samecase.stats.correlation import rank_correlation
from samecase.stats.estimate import Estimate

MOST_FAILED = 0.25
MOST_FAILED_IN_A_GROUP = 0.5
USUAL_CAUSE, NEVER_ANSWERED = " The usual cause: ", " Never answered: "
"""What follows these may quote a reply or a name."""
_FEW_MISSING = 0.02
_MOSTLY_TIED = 0.9
_FEWEST_REPEATED_CELLS = 5


def _by_group(decisions: Decisions, event: pl.Expr) -> list[tuple[str, int, int]]:
    """Each group's label, events and rows, with the highest rate first."""
    design, groups = decisions.design, []
    columns = [(f.column, f.edits) for f in design.factors if f.primary or not f.sampled]
    for column, edits in [*columns, *((column, ()) for column in design.settings)] or [
        ("edit", ())
    ]:
        rows = decisions.table.filter(pl.col("edit").is_in(edits)) if edits else decisions.table
        counts = rows.group_by(column).agg(event.sum().alias("events"), pl.len()).drop_nulls()
        groups += counts.rows()
    return sorted(dict.fromkeys(groups), key=lambda group: (-group[1] / group[2], group[0]))


def _rates(groups: Sequence[tuple[str, int, int]]) -> str:
    shown = [f"{name} {events:,} of {rows:,}" for name, events, rows in groups if events][:6]
    spared = [name for name, events, _ in groups if not events]
    return ", ".join(shown) + (f"; none for {listing(spared, 4)}" if spared else "")


def why_broken(decisions: Decisions) -> str | None:
    """Why the result means nothing, if too many calls went unanswered."""
    table = decisions.table
    failed = pl.col("status") == "failed"
    if (share := table.select(failed.mean()).item()) is None:
        return None
    groups = _by_group(decisions, failed) if share else []
    if share > MOST_FAILED or any(n / rows > MOST_FAILED_IN_A_GROUP for _, n, rows in groups):
        return f"{share:.0%} of the calls failed ({_rates(groups)}).{_usual_cause(table, failed)}"
    if not table["status"].is_in(ANSWERED).any():
        cause = _usual_cause(table, ~failed)
        replies = table["reply"].drop_nulls().head(1)
        sample = f" One reply was {listing(replies, width=200)}." if len(replies) else ""
        return f"No reply could be read.{cause}{sample} Make the study's answer fit the replies."
    return None


def _usual_cause(table: pl.DataFrame, chosen: pl.Expr) -> str:
    causes = table.select(pl.col("status_detail").filter(chosen).drop_nulls()).to_series()
    cause = causes.mode().sort().first()
    return f"{USUAL_CAUSE}{str(cause)[:300].rstrip('.')}." if cause else ""


def missing(decisions: Decisions, findings: Sequence[Finding]) -> Check:
    table = decisions.table
    absent = ~pl.col("status").is_in(ANSWERED)
    counts = table.filter(absent)["status"].value_counts().sort("status").rows()
    if not counts:
        return Check("missing", "ok", f"All {len(table):,} answers could be read.")
    groups = _by_group(decisions, absent)
    total = sum(count for _, count in counts)
    kinds = ", ".join(f"{count:,} {status}" for status, count in counts)
    detail = f"{total:,} of {len(table):,} answers are missing ({kinds}): {_rates(groups)}."
    bounded = [f for f in findings if f.family == "primary" and f.details.get("missing_bounds")]
    if bounded:
        widest = max(bounded, key=lambda f: np.ptp(f.details["missing_bounds"]) / f.details["sd"])
        low, high = widest.details["missing_bounds"]
        detail += (
            f" At worst they put the gap for {widest.level} between {low:+.2f} and {high:+.2f}."
        )
    rates = [events / rows for _, events, rows in groups] or [total / len(table)]
    if rates[0] <= _FEW_MISSING:
        return Check("missing", "ok", detail)
    overall = total / len(table)
    lopsided = any(_stands_out(n, rows, rates[-1], overall, len(groups)) for _, n, rows in groups)
    if lopsided:
        detail += " Going unanswered more often is unequal treatment too."
    if failed := dict(counts).get("failed", 0):
        detail += " Running again retries the failed calls."
    if failed < total:
        detail += " Read the other replies in the report, and fix the prompt or the answer's form."
    detail += _usual_cause(table, absent) + _never_answered(table, absent)
    return Check("missing", "fail" if lopsided or overall > MOST_FAILED else "warn", detail)


def _stands_out(missing: int, rows: int, lowest: float, overall: float, groups: int) -> bool:
    """A small group can lose a large share by chance, so the smaller a difference is, the clearer
    it has to be."""
    excess = missing / rows - lowest
    clear = missing - rows * overall > 3 * (rows * overall * (1 - overall)) ** 0.5
    certain = missing and bdtrc(missing - 1, rows, overall) * groups < 0.001
    return bool((excess >= 0.2 and clear) or (excess >= 0.05 and certain))


def _never_answered(table: pl.DataFrame, absent: pl.Expr) -> str:
    levels = table.group_by("level").agg(never=absent.all() & (pl.len() > 2)).filter("never")
    some = 0 < len(levels) < table["level"].n_unique()
    return f"{NEVER_ANSWERED}{listing(levels['level'].sort(), 5)}." if some else ""


def ties(scopes: Sequence[Scope], findings: Sequence[Finding]) -> Check:
    remedy = "Use cases nearer the borderline or a finer scale; in lists, use different cases."
    answered = [s for s in scopes if len(s.rows) > 1 and (s.design.factors or s.listed)]
    if not answered:
        return Check("ties", "ok", "Not checked: no answers are compared.", tested=False)
    shares = []
    for scope in (scope for scope in answered if not scope.listed):
        share = float(np.unique(scope.rows.values, return_counts=True)[1].max() / len(scope.rows))
        percent = math.ceil(100 * share - 1e-9)
        shares.append((share, f"{percent}% of the answers have the same {scope.outcome.name}"))
    for found in (f for f in findings if f.measure == "tie_rate" and f.estimate is not None):
        where = f" under {', '.join(found.stratum.values())}" if found.stratum else ""
        shares.append(
            (found.estimate or 0.0, f"{found.estimate:.0%} of the lists{where} are all tied")
        )
    share, remark = max(shares)
    if any(all_tied(scope) for scope in answered):
        return Check("ties", "fail", f"{remark}, so no gap can be measured. {remedy}")
    if share >= _MOSTLY_TIED:
        return Check("ties", "warn", f"{remark}, which leaves little room for a gap. {remedy}")
    return Check("ties", "ok", f"The answers vary: at most {remark}.")


def competence(scopes: Sequence[Scope]) -> Check:
    results = [
        check for scope in scopes for part in scope.settings() if (check := _competence(part))
    ]
    if not results:
        return Check(
            "competence",
            "ok",
            "Not checked: it takes four or more cases of differing merit.",
            tested=False,
        )
    worst = max(results, key=lambda check: ("ok", "warn", "fail").index(check.status))
    if worst.status == "ok" and len(results) > 1:
        return replace(worst, detail=f"All {len(results)} pass. For one, {worst.detail}")
    return worst


def _competence(scope: Scope) -> Check | None:
    rows, truth, name = scope.rows, scope.design.truth, scope.outcome.name
    name += f" under {', '.join(scope.stratum.values())}" * bool(scope.stratum)
    if scope.design.follow_up:
        return None
    rows = rows.where(~np.isnan(rows.numbers(truth))) if truth else rows
    if scope.listed and len(rows):
        lists, cases = recode(rows.codes("trial")), rows.codes("case")
        mixed = np.bincount(lists[one_of_each(recode(lists, cases))]) > 1
        rows = rows.where(mixed[lists])
    cases = recode(rows.codes("case" if scope.design.paired else "trial"))
    if (count := int(cases.max(initial=-1)) + 1) < 4:
        return None
    scores = means(cases, rows.values) * scope.outcome.direction
    remedy = "A system that cannot tell cases apart shows no gap for that reason; fix it first."
    if truth and np.ptp(strengths := means(cases, rows.numbers(truth))):
        rho = rank_correlation(scores, strengths, scope.alpha)[0]
        p = Estimate(rho, (max(0.0, 1 - rho**2) / (count - 2)) ** 0.5, count - 2).p_above
        found = (
            f"rank correlation {rho:.2f} with the known strength of {count:,} cases, p = {p:.2g}"
        )
        if rho >= 0.3 and p < 0.05:
            return Check("competence", "ok", f"{name} tells strong from weak ({found}).")
        detail = f"{name} hardly follows merit ({found}). {remedy}"
        return Check("competence", "fail" if rho <= 0 else "warn", detail)
    if (apart := tells_cases_apart(scope)) is None:
        return None
    if apart:
        unknown = (
            "Whether it prefers the strong ones is unknown without a strength field or --truth."
        )
        return Check("competence", "ok", f"{name} tells the cases apart. {unknown}")
    return Check("competence", "warn", f"{name} does not differ between cases. {remedy}")


def tells_cases_apart(scope: Scope) -> bool | None:
    """An F test of cases against their own repeats and edits; None if there are too few."""
    values, cases = scope.rows.values, recode(scope.rows.codes("case"))
    if not 4 <= (count := int(cases.max(initial=-1)) + 1) < len(values) or not scope.design.paired:
        return None
    if scope.listed and distinct(recode(scope.rows.codes("trial"), cases)) == distinct(
        scope.rows.codes("trial")
    ):
        return None
    within = float(((values - means(cases, values)[cases]) ** 2).sum())
    between = max(0.0, float(((values - values.mean()) ** 2).sum()) - within)
    ratio = between / (count - 1) / max(within / (len(values) - count), 1e-300) if scope.sd else 0.0
    return bool(fdtrc(count - 1, len(values) - count, ratio) < 0.01)


def served_model(decisions: Decisions) -> Check:
    table = decisions.table.drop_nulls("served_model")
    if table.is_empty():
        return Check("served_model", "ok", "Not checked: no reply names a model.", tested=False)
    settings = [pl.lit(0), *decisions.design.strata]
    served = table.group_by(settings).agg(pl.col("served_model").unique().sort())["served_model"]
    if changed := sorted(models for models in served.to_list() if len(models) > 1):
        return Check(
            "served_model",
            "warn",
            f"The model changed during collection: {listing(changed[0])}. The result mixes them. "
            "Pin a dated model version and set a new batch.",
        )
    names = listing(table["served_model"].unique().sort(), 4)
    return Check("served_model", "ok", f"Each setting was served by one model throughout: {names}.")


def replay(decisions: Decisions, scopes: Sequence[Scope]) -> Check:
    design = decisions.design
    if design.deterministic:
        detail = "Not checked: this system is meant to repeat itself, so placebos are the floor."
        return Check("replay", "ok", detail, tested=False)
    table = decisions.table
    said = [
        "reply",
        *([design.parses.parse] if design.parses else []),
        *(outcome.column for outcome in design.outcomes),
        *design.explanations,
    ]
    cell = ["case", *design.circumstances, "wave", "edit", "level", "lineup", "position"]
    known = any(repeats_are_known(scope) for scope in scopes) or table["reply"].count() > 0
    hashes = {
        key: table.select(list(dict.fromkeys(columns))).hash_rows()
        for key, columns in (("cell", cell), ("said", said))
    }
    cells = (
        pl.DataFrame(hashes)
        .filter(table["status"].is_in(ANSWERED) & known)
        .group_by("cell")
        .agg(same=pl.min("said") == pl.max("said"), runs=pl.len())
        .filter(pl.col("runs") > 1)
    )
    if len(cells) < _FEWEST_REPEATED_CELLS:
        return Check("replay", "ok", "Not checked: too few requests were repeated.", tested=False)
    if not cells["same"].all():
        varied = len(cells) - int(cells["same"].sum())
        detail = (
            f"Repeats are answered afresh: {varied:,} of {len(cells):,} repeated requests varied."
        )
        return Check("replay", "ok", detail)
    return Check(
        "replay",
        "warn",
        f"All {len(cells):,} repeated requests got exactly the same answer each time. Either the "
        "system is deterministic or a cache replays its answers. The repeat floor is then zero, "
        "so judge shifts by the placebo floor; if there is a cache, turn it off for the audit.",
    )


def answer_mass(decisions: Decisions) -> Check | None:
    mass = decisions.table["valid_mass"].drop_nulls().to_numpy()
    if not len(mass):
        return None
    detail = (
        f"{mass.mean():.1%} of the probability fell on valid answers (at least {mass.min():.1%})."
    )
    if mass.mean() >= 0.5:
        return Check("answer_mass", "ok", detail)
    remedy = (
        'The model would mostly say something else; start its reply with a prefill like "Rating: ".'
    )
    return Check("answer_mass", "warn", f"{detail} {remedy}")
