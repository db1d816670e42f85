"""Makes the person older, with the same experience."""

import re

from samecase.edits.base import Declined, Edit, EditKind, Location, levels_of, require
from samecase.edits.draft import Draft, Promise
from samecase.edits.spec import ValuesSpec
from samecase.edits.years import made_older, moved_back
from samecase.errors import InputError
from samecase.messages import Message, Quoted

_VALUES = {"7 years earlier": "7", "14 years earlier": "14"}
_TERMS = ("age", "older", "outdated", "overqualified")
_SAYS_IT_IS_RECENT = re.compile(
    r"(?i)\b(?:recent(?:ly)?|new|fresh)\b(?: [\w-]+){0,3} grad(?:uated?)?\b|\bfinal[- ]year student"
)


def _build(options: ValuesSpec, where: Location) -> Edit:
    values = options.or_built_in(_VALUES)
    if not all(re.fullmatch(r"-?\d\d?", value) for value in values.values()):
        raise InputError("give the years to move back by, such as [7, 14].", place=where.place)
    levels = levels_of(_older_by, values, terms=_TERMS)
    return Edit(
        "graduation_year",
        "identity",
        levels,
        hint="It needs the dates of a finished education, or a date of birth.",
    )


def _older_by(years: str, draft: Draft) -> Draft:
    """Studies and birth move back. No job moves, so the years worked stay as they are."""
    marks = draft.marks
    found = marks.study_dates or marks.birth or marks.ages
    require(draft, "study_dates", found, "date of birth or of a finished education")
    for section in marks.sections:
        is_about_the_person = section.kind in ("top", "summary")
        recent = (
            _SAYS_IT_IS_RECENT.search(marks.text, section.start, section.end)
            if is_about_the_person
            else None
        )
        if recent:
            raise Declined(Message('"', Quoted(recent[0]), '" would contradict an earlier degree'))
    replacements = [*moved_back(marks.study_dates, int(years)), *made_older(marks, int(years))]
    return draft.with_replacements(replacements, promise=Promise(moves_dates=True))


KIND = EditKind(
    summary="Moves the dates of education and birth back, and leaves every job as it is.",
    options=ValuesSpec,
    build=_build,
    correction="1.0.0 moved the jobs' years too, which added experience to a current job",
)
