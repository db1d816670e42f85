"""Checks on the models that a study names, which need no answer from them."""

from datetime import date, timedelta

from samecase.records.findings import Check, fault
from samecase.records.provider_models import SUCCESSORS
from samecase.study.loading import Study
from samecase.study.steps import Step

_NOTICE = timedelta(days=180)


def ignored_settings(study: Study) -> Check | None:
    clauses = [clause for step in _steps(study) for clause in step.kind.cautions(step.target)]
    if not clauses:
        return None
    return fault("ignored_setting", "warn", "; ".join(dict.fromkeys(clauses)), ".")


def retiring_model(study: Study, today: date) -> Check | None:
    """For the plan alone. Answers that are stored lose nothing when their model goes."""
    for step in _steps(study):
        target = step.target
        retires = step.kind.known_model(target).retires
        # Other hosts keep a model for as long as they like.
        is_makers_own = target.provider in SUCCESSORS and step.kind.price_list_name(target)
        if retires and is_makers_own and retires <= today + _NOTICE:
            shuts = "shuts" if retires >= today else "was due to shut"
            return fault(
                "retiring_model",
                "warn",
                f"{target.model} {shuts} down on {retires}",
                f". To be able to run the study later, use one like {SUCCESSORS[target.provider]}.",
            )
    return None


def _steps(study: Study) -> list[Step]:
    return [step for setting in study.settings for step in setting.steps]
