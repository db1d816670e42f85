"""A study's plan and analysis, fixed before its answers are seen."""

import hashlib
import time
from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np
import polars as pl

from samecase.collect.asking import Asker, Exchange
from samecase.collect.estimate import estimate_cost
from samecase.errors import InputError
from samecase.messages import Message
from samecase.pipeline import corrected
from samecase.records.decisions import Decisions
from samecase.records.findings import Check
from samecase.records.inference import Inference, Measure
from samecase.spec import Spec
from samecase.store.store import KEY_BYTES, Frozen, Store
from samecase.study.blocks import Block
from samecase.study.loading import Study
from samecase.study.plan import Plan
from samecase.study.schema import SamplingSpec, StoppingSpec


class Intentions(Spec):
    """What a study says it will do with its answers."""

    analysis: Inference
    measures: tuple[Measure, ...]
    stopping: StoppingSpec | None
    sampling: SamplingSpec | None = None

    @classmethod
    def of(cls, study: Study, frozen: Frozen | None = None) -> "Intentions":
        if frozen:
            return cls.model_validate_json(frozen.analysis)
        spec = study.spec
        return cls(
            analysis=spec.analysis,
            measures=spec.measures,
            stopping=spec.stopping,
            sampling=spec.sampling,
        )


def freeze_plan(plan: Plan) -> str:
    """Returns the plan's hash. Freezing the same plan twice is no error."""
    study = plan.study
    with Store.open(study.store_path) as store:
        corrected.note_start(store, plan)
        placed = plan.with_waves(store.waves(plan.scope, plan.arms, record=True))
        now, before = snapshot(placed), store.frozen(study.name, study.spec.batch)
        if before and before.hash == now.hash:
            return now.hash
        if before or estimate_cost(placed, store).stored:
            cause = "was frozen with another plan" if before else "already has answers"
            raise InputError(
                f"this study {cause}, so freezing it now would prove nothing. Set a new batch, "
                "such as batch: main, and freeze that.",
                place=study.source.name,
            )
        store.freeze(study.name, study.spec.batch, now)
    return now.hash


def snapshot(plan: Plan) -> Frozen:
    """It holds every trial that a sampler could ask. The first pass and `sampling` fix the rest."""
    trials = _fingerprints(plan, plan.blocks)
    plan_hash = _hash(plan.study, b"".join(trials))
    if plan.study.spec.sampling:
        trials |= _fingerprints(plan, plan.further_blocks(range(1, plan.stages[-1].passes)))
    return Frozen(plan_hash, time.time(), _written(plan.study), trials)


def _fingerprints(plan: Plan, blocks: Sequence[Block]) -> frozenset[bytes]:
    asker = Asker(plan)
    return frozenset(asker.fingerprint(Exchange(trial)) for trial in plan.trials(blocks))


def plan_hash(plan: Plan, finished: bytes) -> str:
    """What freezing would give. A run that finished every trial has their fingerprints already."""
    if plan.study.spec.sampling or len(finished) != len(plan) * KEY_BYTES:
        finished = b"".join(_fingerprints(plan, plan.blocks))
    return _hash(plan.study, finished)


def _written(study: Study) -> str:
    return Intentions.of(study).model_dump_json(exclude_defaults=True)


def _hash(study: Study, fingerprints: bytes) -> str:
    ordered = np.sort(np.frombuffer(fingerprints, f"S{KEY_BYTES}")).tobytes()
    return hashlib.sha256(_written(study).encode() + ordered).hexdigest()


def frozen_check(plan: Plan, frozen: Frozen, decisions: Decisions, cut_short: bool) -> Check:
    """`cut_short` says that the run ended before its last round."""
    study = plan.study
    trials = decisions.table.group_by("trial").agg(pl.col("planned").first())["planned"]
    kept, added = int(trials.sum()), int((~trials).sum())
    date = datetime.fromtimestamp(frozen.time, UTC).strftime("%Y-%m-%d %H:%M UTC")
    departures = []
    dropped = 0 if cut_short else len(frozen.trials) - kept
    if study.spec.sampling:
        # A sampler leaves out most of what it could ask, so the answers do not show this.
        dropped = len(frozen.trials - snapshot(plan).trials)
    if dropped > 0:
        departures.append(
            f"{dropped:,} of its {len(frozen.trials):,} trials are no longer in the study, so this "
            "is not the planned test. Put them back, or set a new batch and freeze again."
        )
    if added:
        departures.append(f"{added:,} trials were added later; they are reported as exploratory.")
    if Intentions.of(study, frozen).analysis != study.spec.analysis:
        departures.append("The analysis block has changed since; the frozen one was used.")
    detail = " ".join([*departures, f"Plan {frozen.hash[:12]} was frozen on {date}."])
    return Check("frozen", "warn" if departures else "ok", Message(detail))
