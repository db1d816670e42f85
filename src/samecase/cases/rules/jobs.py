"""Each job with its title, employer, place and dates."""

from dataclasses import dataclass

from samecase.cases.marks import Job, Mark, SectionKind
from samecase.cases.rules import words
from samecase.cases.rules.employers import employers_of, may_be_a_part
from samecase.cases.rules.entries import Entry, entries_of
from samecase.cases.rules.job_places import places_of, undated_places, unsure_place
from samecase.cases.rules.page import Page

_MAY_HOLD_STRAY_JOBS: tuple[SectionKind, ...] = ("top", "summary", "contact", "skills", "interests")
_RENAMED_BY_DEFAULT = 3
_SHOWS_A_STUDY = (words.DEGREES - {"associate"}) | {"student"}


@dataclass(frozen=True)
class Work:
    jobs: list[Job]
    headers: list[Mark]
    """The lines that head the jobs."""
    places: list[Mark]
    unsure_place: Mark | None
    unsure_employer: Mark | None


def find_work(page: Page) -> Work:
    entries = _stray_entries(page)
    for lines in page.layout.blocks("work"):
        entries += entries_of(page, lines)
    entries.sort(key=lambda entry: entry.period.start)
    some_have_places = any(entry.places for entry in entries)
    jobs, unsure, unsure_employer = [], None, None
    named: set[str] = set()
    headers: list[Mark] = []
    places: list[Mark] = []
    for entry, employer in zip(entries, employers_of(page, entries), strict=True):
        own_places = places_of(page, entry, employer)
        jobs.append(_job(entry, employer, own_places))
        headers += [row.line for row in entry.header]
        places += own_places
        unsure = unsure or unsure_place(page, entry, employer, some_have_places)
        if employer and len(named) < _RENAMED_BY_DEFAULT:
            named.add(employer.of(page.text))
            if may_be_a_part(entry, employer, page.text):
                unsure_employer = unsure_employer or employer
    return Work(jobs, headers, places + undated_places(page, headers), unsure, unsure_employer)


def _stray_entries(page: Page) -> list[Entry]:
    """Jobs under no heading of their own, as in a short case or a PDF in two columns."""
    strays: list[Entry] = []
    for kind in _MAY_HOLD_STRAY_JOBS:
        for lines in page.layout.blocks(kind):
            if any(period.is_range for period in page.periods_in(lines)):
                strays += entries_of(page, lines)
    for entry in strays:
        # With no list around it, the lines above may be the person's name and details.
        roles = [cell.role for cell in entry.dated.cells]
        if "title" in roles and len(roles) > 1:
            entry.header = [entry.dated]
    return [entry for entry in strays if _is_plainly_a_job(entry)]


def _is_plainly_a_job(entry: Entry) -> bool:
    is_whole = entry.period.is_range and entry.has("title") and entry.has("organisation", "name")
    return is_whole and _SHOWS_A_STUDY.isdisjoint(entry.words)


def _job(entry: Entry, employer: Mark | None, places: list[Mark]) -> Job:
    titles = [Mark(cell.start, cell.end) for cell in entry.cells if cell.role == "title"]
    needs_no_employer = entry.has("way of working") or entry.words & {"freelance", "independent"}
    return Job(
        entry.header[0].line.begins,
        entry.end,
        title=titles[0] if titles else None,
        employer=employer,
        place=places[0] if places else None,
        period=entry.period,
        has_clear_start=bool(employer or needs_no_employer),
    )
