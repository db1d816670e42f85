"""The dates of finished studies, and of what happened at a school."""

import datetime
import re
from collections.abc import Sequence

from samecase.cases.marks import Job, Mark, Period
from samecase.cases.rules import words
from samecase.cases.rules.layout import Line
from samecase.cases.rules.page import Page
from samecase.cases.rules.words import folded_words
from samecase.cases.spans import Coverage

_ONGOING = re.compile(
    r"(?i)\b(?:expected|anticipated|pursuing|in progress|ongoing|candidate|exp\.)"
)
_GRADUATED = re.compile(r"(?i)\b(?:graduated|graduation|class of)\b")


def find_study_dates(page: Page, school_mentions: Sequence[Mark], jobs: list[Job]) -> list[Period]:
    at_school = page.coverage(school_mentions)
    job_dates = page.coverage(job.period for job in jobs if job.period)
    dates = []
    for period in page.periods:
        index = page.layout.index_at(period.start)
        line = page.layout.lines[index]
        if job_dates.touches(period) or line.section == "work" or _is_ongoing(period, line):
            continue
        if line.section == "education":
            if not _is_a_job(page.layout.lines[max(0, index - 2) : index + 3], at_school):
                dates.append(period)
        elif at_school.touches(line) or _GRADUATED.search(line.text):
            dates.append(period)
    return dates


def _is_ongoing(period: Period, line: Line) -> bool:
    if period.last is None or period.last.year > datetime.date.today().year:
        return True
    return bool(_ONGOING.search(line.text))


def _is_a_job(lines: list[Line], at_school: Coverage) -> bool:
    """A PDF in two columns can put a job under the heading of the education."""
    if any(map(at_school.touches, lines)):
        return False
    written = folded_words(" ".join(line.text for line in lines))
    return words.DEGREES.isdisjoint(written) and any(map(words.is_title_word, written))
