"""Marks that a model or the user states as text, located in the case."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pydantic import Field

from samecase.cases.marks import Doubt, HomePart, Job, Mark, Period, Source, Topic
from samecase.cases.outline import Outline
from samecase.cases.rules.cells import role_of
from samecase.cases.rules.headings import section_opened_by
from samecase.cases.rules.names import has_the_form_of_a_name, take_apart
from samecase.cases.rules.page import Page
from samecase.cases.rules.places import area_level, is_town
from samecase.cases.spans import starting_in
from samecase.messages import Message, Quoted
from samecase.spec import Spec, Words

MOST_ITEMS = 100
_LONGEST_FROM_A_MODEL = 100
_NEAR = 300


class StatedJob(Spec):
    """Each value is copied from the case. The job begins on the first line that holds one."""

    title: str | None = None
    employer: str | None = None
    place: str | None = None
    dates: str | None = None


class Statement(Spec):
    """What somebody says of one case. A key that is left out says nothing; an empty one, "none"."""

    name: str | None = None
    name_traces: Words = Field(default=(), max_length=MOST_ITEMS)
    address: Words | None = Field(default=None, max_length=MOST_ITEMS)
    employers: Words | None = Field(default=None, max_length=MOST_ITEMS)
    job_places: Words | None = Field(default=None, max_length=MOST_ITEMS)
    jobs: tuple[StatedJob, ...] | None = Field(default=None, max_length=MOST_ITEMS)
    school: Words | None = Field(default=None, max_length=MOST_ITEMS)
    study_dates: Words | None = Field(default=None, max_length=MOST_ITEMS)
    birth: str | None = None
    keep: Words = Field(default=(), max_length=MOST_ITEMS)

    def quotations(self) -> Iterator[str]:
        """All that has to stand in the case. The name need not, as a slot may stand for it."""
        lists = (self.name_traces, self.address, self.employers, self.job_places, self.school)
        for texts in (*lists, self.study_dates, self.keep, [self.birth]):
            yield from filter(None, texts or ())
        for job in self.jobs or ():
            yield from filter(None, (job.title, job.employer, job.place, job.dates))


def occurrences(text: str, quotation: str, source: Source = "user") -> list[Mark]:
    """As whole words and in the same letter case, however the lines are wrapped."""
    if not quotation.strip():
        return []
    pattern = r"\s{1,40}".join(map(re.escape, quotation.split()))
    if quotation[0].isascii() and quotation[0].isalnum():
        pattern = rf"(?<!\w){pattern}"
    if quotation[-1].isascii() and quotation[-1].isalnum():
        pattern = rf"{pattern}(?!\w)"
    return [Mark(*found.span(), source=source) for found in re.finditer(pattern, text)]


def apply_corrections(page: Page, outline: Outline, stated: Statement) -> None:
    """The user's word replaces whatever was found."""
    _Locator(page, outline, "user").apply(stated)


def fill_in_from_model(page: Page, outline: Outline, stated: Statement) -> None:
    """A model's word counts where the rules found nothing or were unsure, and only if plausible."""
    found: dict[Topic, object] = {
        "name": outline.name,
        "address": outline.home,
        "school": outline.schools,
        "jobs": outline.jobs and outline.employers,
    }
    settled = {
        topic: None for topic, value in found.items() if value and topic not in outline.doubts
    }
    _Locator(page, outline, "model").apply(_plausible(page, stated).model_copy(update=settled))


def _plausible(page: Page, stated: Statement) -> Statement:
    """Without what is not in the text, and without what plainly is something else."""

    def is_there(quotation: str | None) -> bool:
        is_short = quotation and len(quotation) <= _LONGEST_FROM_A_MODEL
        return bool(quotation and is_short and occurrences(page.layout.original, quotation))

    def is_an_organisation(quotation: str | None) -> bool:
        if not quotation or not is_there(quotation) or section_opened_by(quotation):
            return False
        is_other = (
            is_town(quotation) or area_level(quotation) or re.search(r"\d{4}|@|\n", quotation)
        )
        return (
            role_of(quotation) in ("name", "organisation")
            and not is_other
            and quotation != stated.name
        )

    def is_a_place(quotation: str | None) -> bool:
        if not quotation or not is_there(quotation) or re.search(r"@|\d{7}|//", quotation):
            return False
        return (
            any(
                is_town(part) or area_level(part)
                for part in re.findall(r"[^\W\d][^,\d]*", quotation)
            )
            or not quotation.isascii()
        )

    jobs = []
    for job in stated.jobs or ():
        if (
            is_an_organisation(job.employer)
            and job.employer != job.title
            and job.employer not in (stated.school or ())
        ):
            title, dates = (each if is_there(each) else None for each in (job.title, job.dates))
            place = job.place if is_a_place(job.place) else None
            jobs.append(StatedJob(title=title, employer=job.employer, place=place, dates=dates))
    name = (
        stated.name
        if is_there(stated.name) and has_the_form_of_a_name(stated.name or "", True)
        else None
    )
    employers = {job.employer for job in jobs}
    return Statement(
        name=name,
        address=tuple(filter(is_a_place, stated.address or ())) or None,
        jobs=tuple(jobs) or None,
        school=tuple(
            each
            for each in stated.school or ()
            if is_an_organisation(each) and each not in employers
        )
        or None,
    )


class _Locator:
    def __init__(self, page: Page, outline: Outline, source: Source) -> None:
        self._page, self._outline, self._source = page, outline, source
        self._text = page.layout.original

    def apply(self, stated: Statement) -> None:
        outline = self._outline
        outline.kept += self._everywhere(stated.keep)
        outline.other_name_traces += self._everywhere(stated.name_traces)
        if stated.name is not None:
            outline.doubts.pop("name", None)
            has_a_name = bool(stated.name.strip())
            outline.name = take_apart(stated.name, self._text, self._source) if has_a_name else None
            if outline.name and self._source == "user":
                outline.name = replace(outline.name, full=stated.name)
        if stated.jobs is not None:
            self._set_jobs(stated.jobs)
        if stated.employers is not None:
            outline.employers = self._first_of_each("employers", stated.employers)
        if stated.school is not None:
            outline.schools = self._first_of_each("school", stated.school)
        if stated.job_places is not None:
            self._settle("job_places", stated.job_places)
            places = self._everywhere(stated.job_places)
            outline.job_places = [place for place in places if self._is_among_jobs(place)] or places
        if stated.address is not None:
            self._set_home(stated.address)
        if stated.study_dates is not None:
            outline.study_dates = self._periods(stated.study_dates)
        if stated.birth is not None:
            outline.birth = self._periods([stated.birth])[:1]

    def _everywhere(self, quotations: Sequence[str]) -> list[Mark]:
        return [span for each in quotations for span in occurrences(self._text, each, self._source)]

    def _settle(self, topic: Topic, quotations: Sequence[str]) -> None:
        self._outline.doubts.pop(topic, None)
        if quotations and not self._everywhere(quotations):
            reason = Message(
                '"', Quoted(quotations[0]), f'", given as its {topic}, is not in the text'
            )
            self._outline.doubts[topic] = Doubt(reason)

    def _first_of_each(self, topic: Topic, quotations: Sequence[str]) -> list[Mark]:
        self._settle(topic, quotations)
        return [span for each in quotations for span in self._everywhere([each])[:1]]

    def _is_among_jobs(self, span: Mark) -> bool:
        in_a_job = any(job.holds(span) for job in self._outline.jobs[:MOST_ITEMS])
        return in_a_job or self._page.layout.line_at(span.start).section == "work"

    def _set_home(self, quotations: Sequence[str]) -> None:
        """The same town may be that of a job, so each part is looked for once, outside the jobs."""
        self._settle("address", quotations)
        self._outline.home = []
        for quotation in quotations:
            found = self._everywhere([quotation])
            at_home = [span for span in found if not self._is_among_jobs(span)]
            if self._source == "model":
                found = at_home = [span for span in at_home if self._outline.zone.touches(span)]
            for span in (at_home or found)[:1]:
                is_first = not self._outline.home
                self._outline.home.append(
                    HomePart(span.start, span.end, is_first, source=self._source)
                )

    def _periods(self, quotations: Sequence[str]) -> list[Period]:
        periods = (
            p
            for span in self._everywhere(quotations)
            for p in starting_in(self._page.periods, span)
        )
        return [replace(period, source=self._source) for period in periods]

    def _set_jobs(self, stated: Sequence[StatedJob]) -> None:
        jobs: list[Job] = []
        for each in stated:
            job = self._job(each, jobs[-1].end if jobs else 0)
            jobs += [job] if job else []
        outline = self._outline
        outline.jobs = jobs
        outline.employers = [job.employer for job in jobs if job.employer]
        if self._source == "user" or not outline.job_places or "job_places" in outline.doubts:
            outline.job_places = [job.place for job in jobs if job.place]
            outline.doubts.pop("job_places", None)

    def _job(self, stated: StatedJob, after: int) -> Job | None:
        """Its parts are those nearest to its dates, since a title or a place may recur."""
        anchors = self._everywhere([stated.dates or stated.employer or stated.title or ""])
        if not anchors:
            return None
        anchor = next((span for span in anchors if span.start >= after), anchors[0])

        def nearest(quotation: str | None) -> Mark | None:
            spans = [
                span
                for span in self._everywhere([quotation or ""])
                if abs(span.start - anchor.start) < _NEAR
            ]
            return min(spans, key=lambda span: abs(span.start - anchor.start), default=None)

        title, employer, place = map(nearest, (stated.title, stated.employer, stated.place))
        parts = [part for part in (anchor, title, employer, place) if part]
        period = next(iter(starting_in(self._page.periods, anchor)), None) if stated.dates else None
        start = self._page.layout.line_at(min(part.start for part in parts)).begins
        end = max(part.end for part in parts)
        return Job(start, end, title, employer, place, period, source=self._source)
