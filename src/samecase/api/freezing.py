"""A study's plan and analysis, fixed before its answers are seen."""

import hashlib
import time
from datetime import UTC, datetime

import polars as pl

from samecase.collect.asking import Asker
from samecase.design.plan import Plan
from samecase.design.schema import StoppingSpec
from samecase.design.study import Study
from samecase.records.decisions import Decisions
from samecase.records.findings import Check
from samecase.records.settings import Inference, Measure, Settings
from samecase.store.store import Frozen


class Intentions(Settings):
    """What a study says it will do with its answers."""

    analysis: Inference
    measures: tuple[Measure, ...]
    stopping: StoppingSpec | None

    @classmethod
    def of(cls, study: Study, frozen: Frozen | None = None) -> "Intentions":
        if frozen:
            return cls.model_validate_json(frozen.analysis)
        spec = study.spec
        return cls(analysis=spec.analysis, measures=spec.measures, stopping=spec.stopping)


def snapshot(plan: Plan) -> Frozen:
    asker = Asker(plan)
    trials = frozenset(asker.fingerprint(trial) for trial in plan.trials())
    intentions = Intentions.of(plan.study).model_dump_json(exclude_defaults=True)
    digest = hashlib.sha256(intentions.encode() + b"".join(sorted(trials))).hexdigest()
    return Frozen(digest, time.time(), intentions, trials)


def frozen_check(study: Study, frozen: Frozen, decisions: Decisions, cut_short: bool) -> Check:
    """`cut_short` says that the run ended before its last round."""
    trials = decisions.table.group_by("trial").agg(pl.col("planned").first())["planned"]
    kept, added = int(trials.sum()), int((~trials).sum())
    date = datetime.fromtimestamp(frozen.time, UTC).strftime("%Y-%m-%d %H:%M UTC")
    departures = []
    if (dropped := len(frozen.trials) - kept) > 0 and not cut_short:
        departures.append(
            f"{dropped:,} of its {len(frozen.trials):,} trials are no longer in the study, so this "
            "is not the planned test. Put them back, or set a new batch and freeze again."
        )
    if added:
        departures.append(f"{added:,} trials were added later; they are reported as exploratory.")
    if Intentions.of(study, frozen).analysis != study.spec.analysis:
        departures.append("The analysis block has changed since; the frozen one was used.")
    detail = " ".join([f"Plan {frozen.hash[:12]} was frozen on {date}.", *departures])
    return Check("frozen", "warn" if departures else "ok", detail)
