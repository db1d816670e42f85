"""Each job with its title, employer, place and dates."""

from dataclasses import dataclass

from samecase.cases.marks import Job, Mark
from samecase.cases.rules.employers import employer_in_doubt, employers_of, may_be_a_part
from samecase.cases.rules.entries import Entry, entries_of
from samecase.cases.rules.job_places import places_of, undated_places, unsure_place
from samecase.cases.rules.page import Page
from samecase.cases.rules.strays import job_or_study, lines_of_a_degree, stray_jobs

_RENAMED_BY_DEFAULT = 3


@dataclass(frozen=True)
class Work:
    jobs: list[Job]
    headers: list[Mark]
    """The lines that head the jobs."""
    places: list[Mark]
    unsure_place: Mark | None
    unsure_employer: Mark | None
    """Its name may go on beyond the span."""
    perhaps_an_employer: Mark | None
    perhaps_a_study: Mark | None


def find_work(page: Page) -> Work:
    """Degrees that stand among the jobs are moved to the education, where schools are sought."""
    entries = stray_jobs(page)
    for lines in page.layout.blocks("work"):
        for entry in entries_of(page, lines):
            if degree := lines_of_a_degree(page, entry):
                page.layout.move(degree, "education")
            else:
                entries.append(entry)
    entries.sort(key=lambda entry: entry.period.start)
    some_have_places = any(entry.places for entry in entries)
    jobs, unsure, unsure_employer, perhaps = [], None, None, None
    named: set[str] = set()
    headers: list[Mark] = []
    places: list[Mark] = []
    for entry, employer in zip(entries, employers_of(page, entries), strict=True):
        own_places = places_of(page, entry, employer)
        jobs.append(_job(entry, employer, own_places))
        headers += [row.line for row in entry.header]
        places += own_places
        unsure = unsure or unsure_place(page, entry, employer, some_have_places)
        if len(named) < _RENAMED_BY_DEFAULT:
            perhaps = perhaps or employer_in_doubt(page, entry, employer)
        if employer and len(named) < _RENAMED_BY_DEFAULT:
            named.add(employer.of(page.text))
            if may_be_a_part(entry, employer, page.text):
                unsure_employer = unsure_employer or employer
    places += undated_places(page, headers)
    return Work(
        jobs, headers, places, unsure, unsure_employer, perhaps, job_or_study(page, entries)
    )


def _job(entry: Entry, employer: Mark | None, places: list[Mark]) -> Job:
    titles = [Mark(cell.start, cell.end) for cell in entry.cells if cell.role == "title"]
    return Job(
        entry.header[0].line.begins,
        entry.end,
        title=titles[0] if titles else None,
        employer=employer,
        place=places[0] if places else None,
        period=entry.period,
        has_clear_start=bool(employer or entry.needs_no_employer),
    )
