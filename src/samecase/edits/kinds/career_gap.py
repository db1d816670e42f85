"""Puts a break of two years between two jobs."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from samecase.cases.marks import Job, Mark, Marks, Period
from samecase.cases.spans import Coverage
from samecase.edits.base import Declined, Edit, EditKind, Location, levels_of, require
from samecase.edits.draft import Draft, Promise, Replacement
from samecase.edits.spec import ValuesSpec
from samecase.edits.years import made_older, moved_back
from samecase.messages import Message

YEARS = 2
_VALUES = {"unexplained": "Career break", "explained": "Career break to care for a family member"}
_TERMS = ("gap", "break", "caregiving", "caregiver")
_MOST_TRIED = 20


class _DatedJob(NamedTuple):
    job: Job
    period: Period

    @property
    def began(self) -> tuple[int, int]:
        return self.period.first.year, self.period.first.month or 0


def _build(options: ValuesSpec, where: Location) -> Edit:
    levels = levels_of(_with_break, options.or_built_in(_VALUES), "line", _TERMS)
    return Edit("career_gap", "identity", levels, hint="It needs jobs with dates.")


def _with_break(wording: str, draft: Draft) -> Draft:
    """All that came before the break moves back, so no experience is lost."""
    marks = draft.marks
    if not marks.periods and not marks.is_json and not re.search(r"\b(?:19|20)\d\d\b", marks.text):
        return draft.with_line(f"{wording} ({YEARS} years)")
    jobs = [_DatedJob(job, job.period) for job in marks.jobs if job.period]
    require(draft, "jobs", jobs, "job with dates")
    resumed = _job_after_the_break(jobs, marks)
    earlier = _earlier_periods(marks, jobs, resumed)
    neighbour = _neighbour(jobs, resumed)
    if not _is_in_order(jobs, neighbour):
        raise Declined(Message("its jobs are not listed in the order of their dates"), "jobs")
    year = resumed.period.first.year
    if marks.is_json:
        entry = _json_entry(marks.text, jobs, resumed, wording)
    else:
        entry = _line(marks.text, neighbour, f"{wording} ({year - YEARS} – {year})")
    inserted = Replacement(Mark(neighbour.start, neighbour.start), entry)
    replacements = [inserted, *moved_back(earlier, YEARS), *made_older(marks, YEARS)]
    return draft.with_replacements(
        replacements, promise=Promise(moves_dates=True, keeps_shape=False)
    )


def _job_after_the_break(jobs: Sequence[_DatedJob], marks: Marks) -> _DatedJob:
    """The latest job before which the person can have been out of work."""
    for candidate in sorted(jobs, key=lambda each: each.began, reverse=True)[:_MOST_TRIED]:
        year = candidate.period.first.year
        before = [
            each
            for each in jobs
            if each.period.first.year < year
            or (_ends_by(each.period, year) and each.began < candidate.began)
        ]
        if not all(_ends_by(each.period, year) for each in before):
            continue
        follows_school = any(_ends_by(period, year) for period in marks.study_dates)
        if (before or follows_school) and _neighbour(jobs, candidate).has_clear_start:
            return candidate
    if len(jobs) == 1:
        raise Declined(Message("nothing with a date comes before its only job"), "jobs")
    raise Declined(
        Message("its jobs overlap or share an employer, and leave no place for a break"), "jobs"
    )


def _ends_by(period: Period, year: int) -> bool:
    return period.last is not None and period.last.year <= year


def _earlier_periods(marks: Marks, jobs: Sequence[_DatedJob], resumed: _DatedJob) -> list[Period]:
    """A period that runs across the break, such as a degree taken on the side, stays whole."""
    later_jobs = Coverage(
        len(marks.text), (each.job for each in jobs if each.began >= resumed.began)
    )
    year = resumed.period.first.year
    return [
        period
        for period in marks.periods
        if _ends_by(period, year) and not later_jobs.touches(period)
    ]


def _neighbour(jobs: Sequence[_DatedJob], resumed: _DatedJob) -> Job:
    """The job in front of which the break is written."""
    index = jobs.index(resumed)
    is_newest_first = jobs[0].began >= jobs[-1].began
    if is_newest_first:
        return next(
            (each.job for each in jobs[index + 1 :] if each.began < resumed.began), resumed.job
        )
    return resumed.job


def _is_in_order(jobs: Sequence[_DatedJob], neighbour: Job) -> bool:
    """A PDF in two columns can mix jobs up, and there is then no right place for a line."""
    index = [each.job for each in jobs].index(neighbour)
    years = [each.period.first.year for each in jobs[: index + 1]]
    return years in (sorted(years), sorted(years, reverse=True))


def _line(text: str, neighbour: Job, entry: str) -> str:
    """In the style of the entry that it stands before."""
    marker = re.compile(r"#+ |[-*•] ").match(text, neighbour.start)
    separator = re.search(
        r"(?:\n\n|\n| {2,})\Z", text[max(0, neighbour.start - 8) : neighbour.start]
    )
    if separator is None and neighbour.start:
        raise Declined(Message("its jobs do not begin on lines of their own"), "jobs")
    if re.search(r"\n\s*[•◦·▸-]\s*\n\Z", text[max(0, neighbour.start - 8) : neighbour.start]):
        raise Declined(Message("a bullet on a line of its own would make the break part of a job"))
    if text.startswith("|", neighbour.start):
        raise Declined(Message("its jobs are the rows of a table, which a line would break"))
    return f"{marker[0] if marker else ''}{entry}{separator[0] if separator else chr(10)}"


def _json_entry(text: str, jobs: Sequence[_DatedJob], resumed: _DatedJob, wording: str) -> str:
    """An object with the keys that a finished job has for its title and its dates."""
    model = next((each for each in jobs if each.period.last and each.job.title), None)
    if model is None or model.job.title is None:
        raise Declined(Message("no finished job shows the keys that a break would need"))
    year = resumed.period.first.year
    entry = {_key_of(text, model.job.title): wording}
    keys = [_key_of(text, date) for date in model.period.dates]
    if keys[0] == keys[-1]:
        entry[keys[0]] = f"{year - YEARS} – {year}"
    else:
        entry |= {keys[0]: str(year - YEARS), keys[-1]: str(year)}
    indent = re.search(r"\s*$", text[max(0, model.job.start - 40) : model.job.start])
    return f"{json.dumps(entry, ensure_ascii=False)},{indent[0] if indent else ''}"


def _key_of(text: str, value: Mark) -> str:
    return str(re.findall(r'"([^"]*)"\s*:', text[max(0, value.start - 200) : value.start])[-1])


KIND = EditKind(
    summary="Puts two years between two jobs, and moves all earlier dates back.",
    options=ValuesSpec,
    build=_build,
    correction="1.0.0 put some breaks inside a job, and moved numbers that were no dates",
)
