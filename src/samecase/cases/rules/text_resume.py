"""The outline of a case that is written as text."""

from samecase.cases.marks import Doubt, Mark, Topic
from samecase.cases.outline import Outline
from samecase.cases.rules.contacts import contact_zone
from samecase.cases.rules.dates import find_birth
from samecase.cases.rules.home import find_home
from samecase.cases.rules.jobs import employers_in_prose, find_work
from samecase.cases.rules.name_traces import in_words
from samecase.cases.rules.names import find_name, is_certain, take_apart
from samecase.cases.rules.page import Page
from samecase.cases.rules.schools import find_schools
from samecase.cases.slots import name_slots_in
from samecase.cases.spans import Coverage
from samecase.messages import Message, Quoted

_WORTH_A_GUESS = 2
_READ_FROM_THE_LAYOUT: tuple[Topic, ...] = ("jobs", "employers", "job_places", "school", "address")


def outline_of_text(page: Page) -> Outline:
    work = find_work(page)
    schools, telling_part = find_schools(page, work.headers)
    school_lines = [page.layout.line_at(school.start) for school in schools]
    entries = page.coverage(work.headers, school_lines)
    outline = Outline(
        zone=contact_zone(page.layout, page.contacts, entries),
        jobs=work.jobs,
        employers=[job.employer for job in work.jobs if job.employer] or employers_in_prose(page),
        job_places=work.places,
        schools=schools,
        birth=list(find_birth(page.text, page.periods)),
    )
    if work.unsure_place:
        outline.doubts["job_places"] = _unsure(page, work.unsure_place, "is the place of a job")
    if telling_part:
        outline.doubts["school"] = _unsure(page, telling_part, "is part of the first school")
    if _has_lost_its_lines(page):
        scrambled = Doubt(Message("its text has one word to a line, so its layout cannot be read"))
        outline.doubts |= dict.fromkeys(_READ_FROM_THE_LAYOUT, scrambled)
    if not name_slots_in(page.text):
        _add_name(page, outline, entries)
    if outline.name:
        for trace in in_words(page.text, outline.name, Coverage(len(page.text))):
            if trace.template not in ("{first}", "{last}"):
                entries.add(trace)
    for place in work.places:
        entries.add(place)
    outline.home = list(find_home(page, outline.zone, entries))
    return outline


def _has_lost_its_lines(page: Page) -> bool:
    lines = page.layout.lines
    return len(lines) > 100 and sum(" " not in line.text for line in lines) > 0.8 * len(lines)


def _add_name(page: Page, outline: Outline, entries: Coverage) -> None:
    candidate = find_name(page, entries, outline.zone)
    if candidate and is_certain(candidate):
        outline.name = take_apart(candidate.written, page.text)
    elif candidate and candidate.score >= _WORTH_A_GUESS:
        reason = Message('the rules cannot tell if "', Quoted(candidate.written), '" is the name')
        outline.doubts["name"] = Doubt(reason, candidate.written)


def _unsure(page: Page, span: Mark, whether: str) -> Doubt:
    return Doubt(Message('the rules cannot tell if "', Quoted(span.of(page.text)), f'" {whether}'))
