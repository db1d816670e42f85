"""Says why a study that 1.0.0 has answered in full needs calls again.

The store knows the arms that each system has been asked under. A mark beside them says that they
were collected with today's edits, so arms without that mark come from 1.0.0.
"""

from collections.abc import Mapping

from samecase.messages import Message
from samecase.records.decisions import BASELINE
from samecase.records.findings import Check, fault
from samecase.store.store import Store
from samecase.study.entries import arm_of
from samecase.study.plan import Plan

_MARK = "edits on marks"
_READ_ANEW = "1.0.0 misread the text of some PDF and DOCX files"


def note_start(store: Store, plan: Plan) -> None:
    if not store.arms(plan.scope):
        note_finish(store, plan)


def note_finish(store: Store, plan: Plan) -> None:
    store.waves(f"{plan.scope} version", [_MARK], record=True)


def asked_again(plan: Plan, needed_by_edit: Mapping[str, int]) -> Check | None:
    with Store.open(plan.study.store_path, create=False) as store:
        known = store.arms(plan.scope)
        if not known or store.arms(f"{plan.scope} version"):
            return None
    reasons = {}
    if any(case.hidden is not None for case in plan.cases):
        reasons[BASELINE] = _READ_ANEW
    for edit in plan.edits:
        if edit.correction and any(arm_of(edit, level) in known for level in edit.levels):
            reasons[edit.name] = edit.correction
    for step in (step for setting in plan.study.settings for step in setting.steps):
        correction = step.kind.correction(step.target, step.form)
        if correction:
            reasons = dict.fromkeys(needed_by_edit, correction) | reasons
    sentences = [
        f' "{name}" needs {needed_by_edit[name]:,} call(s), since {reason}.'
        for name, reason in reasons.items()
        if needed_by_edit.get(name)
    ]
    if not sentences:
        return None
    return fault(
        "asked_again",
        "warn",
        "Requests that were wrong in samecase 1.0.0 have been corrected, and will be asked again",
        Message(".", *sentences),
        " The old calls stay in the store. These counts include any cases or names added since. "
        "If the system may have changed meanwhile, set a new batch to collect everything together.",
    )
