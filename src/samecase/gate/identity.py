"""What a baseline and a later run must have in common: everything but the system itself."""

import hashlib
import json
from dataclasses import dataclass

from samecase.gate.labels import Labels
from samecase.gate.spec import Gate
from samecase.study.plan import Plan


@dataclass(frozen=True)
class Identity:
    """Two hashes. Baselines store them, so a change to what they cover refuses every old one."""

    cases: str
    """Of the cases and the contexts."""
    measures: str
    """Of the edits, the answer fields, the labels, the settings and what the gate is told."""


def identity_of(plan: Plan, spec: Gate, labels: Labels) -> Identity:
    study = plan.study
    cases = sorted((case.id, case.text) for case in plan.cases)

    edits = []
    for edit in plan.edits:
        levels = [(level.label, level.definition, level.attributes) for level in edit.levels]
        edits.append((edit.name, edit.reference, levels))
    outcomes = {}
    for setting in study.settings:
        for name, field in setting.steps[-1].form.fields.items():
            if field.is_outcome:
                # The format of its replies is part of the system.
                own_format = {"pattern", "function"}
                outcomes[name] = field.model_dump(exclude_defaults=True, exclude=own_format)
    settings = [setting.labels for setting in study.settings]
    measures = [edits, outcomes, labels.by_field, spec.outcome, spec.pairs, spec.rubric, settings]

    return Identity(cases=_hash([cases, study.contexts]), measures=_hash(measures))


def _hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
