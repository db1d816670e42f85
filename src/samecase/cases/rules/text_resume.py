"""The outline of a case that is written as text."""

import re

from samecase.cases.marks import Doubt, Mark, Topic
from samecase.cases.outline import Outline
from samecase.cases.rules.contacts import contact_zone
from samecase.cases.rules.dates import find_birth
from samecase.cases.rules.employers import employers_in_prose
from samecase.cases.rules.home import find_home, in_another_town
from samecase.cases.rules.jobs import find_work
from samecase.cases.rules.name_forms import take_apart
from samecase.cases.rules.names import find_name
from samecase.cases.rules.page import Page
from samecase.cases.rules.schools import find_schools
from samecase.cases.rules.written_names import in_words
from samecase.cases.slots import name_slots_in
from samecase.messages import Message, Quoted

_WORTH_A_GUESS = 2
_MORE_THAN_A_SCHOOL = re.compile(r"^Institution \S|Universit.* (?:&|and) .*Universit")
_TELL_JOBS_FROM_STUDIES: tuple[Topic, ...] = ("employers", "job_places", "school", "study_dates")
_READ_FROM_THE_LAYOUT: tuple[Topic, ...] = ("jobs", "employers", "job_places", "school", "address")


def outline_of_text(page: Page) -> Outline:
    """Jobs and schools come first, since their lines are then known to be no name and no home."""
    work = find_work(page)
    schools = find_schools(page, work.headers)
    entries = [*work.headers, *(page.layout.line_at(school.start) for school in schools.spans)]
    outline = Outline(
        zone=contact_zone(page.layout, page.contacts, page.coverage(entries)),
        jobs=work.jobs,
        employers=[job.employer for job in work.jobs if job.employer] or employers_in_prose(page),
        job_places=work.places,
        schools=schools.spans,
        birth=list(find_birth(page.text, page.periods)),
    )
    if not name_slots_in(page.text):
        _add_name(page, outline, entries)
    outline.home = find_home(
        page, outline.zone, [*entries, *work.places, *_full_names(page, outline)]
    )

    if second_home := in_another_town(page, outline.home):
        outline.doubts["address"] = _unsure(second_home.of(page.text), "the home address")
    if work.perhaps_a_study:
        doubt = _unsure(work.perhaps_a_study.of(page.text), "a job or a study")
        outline.doubts |= dict.fromkeys(_TELL_JOBS_FROM_STUDIES, doubt)
    if work.unsure_place:
        outline.doubts["job_places"] = _unsure(
            work.unsure_place.of(page.text), "the place of a job"
        )
    if work.perhaps_an_employer:
        outline.doubts["employers"] = _unsure(work.perhaps_an_employer.of(page.text), "an employer")
    if work.unsure_employer:
        written = work.unsure_employer.of(page.text)
        outline.doubts["employers"] = _unsure(written, "the whole name of an employer")
    if schools.spans and _MORE_THAN_A_SCHOOL.search(schools.spans[0].of(page.text)):
        outline.doubts["school"] = _unsure(schools.spans[0].of(page.text), "one school's name")
    if schools.named_part:
        outline.doubts["school"] = _unsure(
            schools.named_part.of(page.text), "part of the first school"
        )
    if _has_lost_its_lines(page):
        scrambled = Doubt(Message("its text has one word to a line, so its layout cannot be read"))
        outline.doubts |= dict.fromkeys(_READ_FROM_THE_LAYOUT, scrambled)
    return outline


def _add_name(page: Page, outline: Outline, entries: list[Mark]) -> None:
    candidate = find_name(page, page.coverage(entries), outline.zone)
    if candidate and candidate.is_certain:
        outline.name = take_apart(candidate.written, page.text)
    elif candidate and candidate.points >= _WORTH_A_GUESS:
        outline.doubts["name"] = _unsure(candidate.written, "the name", guess=candidate.written)


def _full_names(page: Page, outline: Outline) -> list[Mark]:
    """So that neither half of Rhoda Jackson is taken for a town."""
    if outline.name is None:
        return []
    traces = in_words(page.text, outline.name, page.coverage())
    return [trace for trace in traces if trace.template not in ("{first}", "{last}")]


def _has_lost_its_lines(page: Page) -> bool:
    lines = page.layout.lines
    return len(lines) > 100 and sum(" " not in line.text for line in lines) > 0.8 * len(lines)


def _unsure(written: str, what: str, guess: str | None = None) -> Doubt:
    return Doubt(Message('the rules cannot tell if "', Quoted(written), f'" is {what}'), guess)
