"""Marks from a model. They count where the rules found nothing, and only if they are plausible."""

import re

from samecase.cases.outline import Outline
from samecase.cases.rules.cells import role_of
from samecase.cases.rules.headings import section_opened_by
from samecase.cases.rules.name_forms import has_the_form_of_a_name
from samecase.cases.rules.page import Page
from samecase.cases.rules.places import area_level, is_town
from samecase.cases.statements import StatedJob, Statement, apply_statement, occurrences

_LONGEST = 100


def fill_in_from_model(page: Page, outline: Outline, answer: Statement) -> None:
    text, doubts = page.layout.original, outline.doubts
    wanted: dict[str, object] = {}
    if outline.name is None and _is_a_name(text, answer.name):
        wanted["name"] = answer.name
    if not outline.home or "address" in doubts:
        wanted["address"] = [each for each in answer.address or () if _is_a_place(text, each)]
    jobs = _plausible_jobs(text, answer)
    if not (outline.jobs and outline.employers) or "jobs" in doubts:
        wanted["jobs"] = jobs
    if not outline.schools or "school" in doubts:
        others = {answer.name, *(job.employer for job in jobs)}
        schools = [each for each in answer.school or () if each not in others]
        wanted["school"] = [each for each in schools if _is_an_organisation(text, each)]
    # An empty answer is no finding: a small model leaves out much that is there.
    found = {key: value for key, value in wanted.items() if value}
    apply_statement(page, outline, Statement.model_validate(found), "model")


def _plausible_jobs(text: str, answer: Statement) -> list[StatedJob]:
    jobs = []
    for job in answer.jobs or ():
        is_something_else = job.employer in (job.title, answer.name, *(answer.school or ()))
        if _is_an_organisation(text, job.employer) and not is_something_else:
            jobs.append(
                StatedJob(
                    employer=job.employer,
                    title=_if_there(text, job.title),
                    dates=_if_there(text, job.dates),
                    place=job.place if _is_a_place(text, job.place) else None,
                )
            )
    return jobs


def _if_there(text: str, quotation: str | None) -> str | None:
    is_there = quotation and len(quotation) <= _LONGEST and occurrences(text, quotation)
    return quotation if is_there else None


def _is_a_name(text: str, quotation: str | None) -> bool:
    name = _if_there(text, quotation)
    return name is not None and has_the_form_of_a_name(name, alone_will_do=True)


def _is_an_organisation(text: str, quotation: str | None) -> bool:
    name = _if_there(text, quotation)
    if name is None or section_opened_by(name) or is_town(name) or area_level(name):
        return False
    return role_of(name) in ("name", "organisation") and not re.search(r"\d{4}|@|\n", name)


def _is_a_place(text: str, quotation: str | None) -> bool:
    """It has to name a known town or region, unless it is in a script that the lists lack."""
    place = _if_there(text, quotation)
    if place is None or re.search(r"@|\d{7}|//", place):
        return False
    parts = re.findall(r"[^\W\d][^,\d]*", place)
    return not place.isascii() or any(is_town(part) or area_level(part) for part in parts)
