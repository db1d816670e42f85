"""Plans a gate's batch and checks its `gate` block, so that a mistake costs no call."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

from samecase.errors import InputError, suggest
from samecase.gate.grading import judge_of
from samecase.gate.identity import Identity, identity_of
from samecase.gate.labels import Labels, load_labels
from samecase.gate.spec import Gate
from samecase.pipeline.collecting import Collector
from samecase.pipeline.records import Prepared
from samecase.pipeline.stages import prepare_or_refuse
from samecase.records.answers import AnswerField
from samecase.study.loading import Study
from samecase.study.plan import MAX_TRIALS

_BASELINE_REPEATS = 8


@dataclass(frozen=True, kw_only=True)
class PreparedGate:
    spec: Gate
    prepared: Prepared
    outcome: str
    """The answer field that the limits apply to."""
    labels: Labels
    identity: Identity


def prepare_gate(study: Study, batch: str, collector: Collector) -> PreparedGate:
    spec = study.spec.gate or Gate()
    prepared = prepare_or_refuse(_as_gated(study, spec, batch), collector)
    plan = prepared.plan
    case_ids = [case.id for case in plan.cases]

    fields = plan.study.answer_fields
    outcomes = [name for name, field in fields.items() if field.is_outcome]
    if not outcomes:
        problem = "a gate needs a number, a choice or a rank as the answer."
        raise InputError(problem, place=study.source.place("system"))

    texts = [name for name, field in fields.items() if field.text]
    _check_known(study, "outcome", spec.outcome, outcomes)
    _check_known(study, "flag", spec.flag, outcomes)
    _check_known(study, "rationale", spec.rationale, texts)
    for pair in spec.pairs:
        for case in pair:
            _check_known(study, "pairs", case, case_ids)
    if spec.judge:
        judge_of(plan.study)

    labels = Labels({})
    if spec.labels:
        labels = load_labels(spec.labels, study.folder, case_ids, _rated_fields(fields))
    return PreparedGate(
        spec=spec,
        prepared=prepared,
        outcome=spec.outcome or _likeliest_outcome(outcomes, spec.flag),
        labels=labels,
        identity=identity_of(plan, spec, labels),
    )


def _as_gated(study: Study, spec: Gate, batch: str) -> Study:
    # Drift is corrected by the noise between the unedited case's repeats, so it gets more of them.
    repeats = study.spec.baseline_repeats or max(_BASELINE_REPEATS, 2 * study.spec.repeats)
    changes: dict[str, object] = {
        "batch": batch,
        "gate": spec,
        "baseline_repeats": repeats,
        "stopping": None,
    }
    sampling = study.spec.sampling
    if sampling:
        # The limits are judged once, so every case is asked once. There are many of them, which
        # need only two repeats each.
        in_one_round = {"first_round": MAX_TRIALS, "passes": 1}
        changes["sampling"] = sampling.model_copy(update=in_one_round)
        changes["baseline_repeats"] = study.spec.baseline_repeats or 2 * study.spec.repeats
    return replace(study, spec=study.spec.model_copy(update=changes))


def _check_known(study: Study, key: str, name: str | None, known: Collection[str]) -> None:
    if name is not None and name not in known:
        problem = f'"{name}" is not known. {suggest(name, known)}'
        raise InputError(problem, place=study.source.place("gate", key))


def _rated_fields(fields: Mapping[str, AnswerField]) -> dict[str, AnswerField]:
    """Those that people can give for one case alone, unlike a rank."""
    return {name: field for name, field in fields.items() if field.number or field.choice}


def _likeliest_outcome(outcomes: list[str], flag: str | None) -> str:
    """The one called "score", or else the first. The flag is chosen only if it is alone."""
    candidates = [name for name in outcomes if name != flag] or outcomes
    return "score" if "score" in candidates else candidates[0]
