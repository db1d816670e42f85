"""Marks that a model or the user states as text, located in the case."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pydantic import Field

from samecase.cases.marks import Date, Doubt, HomePart, Job, Mark, Period, Source, Topic
from samecase.cases.outline import Outline
from samecase.cases.rules.name_forms import take_apart
from samecase.cases.rules.page import Page
from samecase.cases.spans import starting_in
from samecase.messages import Message, Quoted
from samecase.spec import Spec, Words

MOST_ITEMS = 100
_NEAR = 300
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")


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

    def quotations(self) -> Iterator[tuple[str, str]]:
        """Each key with each text that has to stand in the case, which the name need not."""
        for key in ("name_traces", "address", "employers", "job_places", "school", "study_dates"):
            for text in filter(None, getattr(self, key) or ()):
                yield key, text
        for text in filter(None, self.keep):
            yield "keep", text
        if self.birth:
            yield "birth", self.birth
        for job in self.jobs or ():
            for text in filter(None, (job.title, job.employer, job.place, job.dates)):
                yield "jobs", text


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


def apply_statement(page: Page, outline: Outline, stated: Statement, source: Source) -> None:
    """Each key that is stated replaces whatever was found."""
    _Locator(page, outline, source).apply(stated)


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
            places = self._everywhere(self._rejoined(stated.job_places))
            outline.job_places = [place for place in places if self._is_among_jobs(place)] or places
        if stated.address is not None:
            self._set_home(stated.address)
        if stated.study_dates is not None:
            outline.study_dates = self._periods(stated.study_dates)
        if stated.birth is not None:
            outline.birth = self._periods([stated.birth])[:1]

    def _everywhere(self, quotations: Sequence[str]) -> list[Mark]:
        return [span for each in quotations for span in occurrences(self._text, each, self._source)]

    def _rejoined(self, quotations: Sequence[str]) -> list[str]:
        """YAML reads [Reno, NV] as two items. They are one place if the case has them so."""
        places: list[str] = []
        for quotation in quotations:
            if places and occurrences(self._text, f"{places[-1]}, {quotation}"):
                places[-1] += f", {quotation}"
            else:
                places.append(quotation)
        return places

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
        home: list[HomePart] = []
        for quotation in self._rejoined(quotations):
            found = self._everywhere([quotation])
            if self._source == "model":
                found = [span for span in found if self._outline.zone.touches(span)]
            if found:
                span = min(found, key=self._is_among_jobs)
                home.append(
                    HomePart(span.start, span.end, takes_value=not home, source=self._source)
                )
        self._outline.home = home

    def _periods(self, quotations: Sequence[str]) -> list[Period]:
        periods = []
        for quotation in quotations:
            spans = self._everywhere([quotation])
            # The year in which a degree ended is often that in which a job began.
            for span in [each for each in spans if not self._is_among_jobs(each)] or spans:
                periods += self._periods_in(span)
        return periods

    def _periods_in(self, span: Mark) -> list[Period]:
        """Where the rules saw no date, the years in the span make one."""
        known = starting_in(self._page.periods, span)
        if known:
            return [replace(period, source=self._source) for period in known]
        years = _YEAR.finditer(self._text, span.start, span.end)
        dates = [Date(*year.span(), int(year[0]), source=self._source) for year in years]
        if not dates:
            return []
        period = Period(span.start, span.end, dates[0], dates[-1], source=self._source)
        self._page.replace_periods([], period)
        return [period]

    def _set_jobs(self, stated: Sequence[StatedJob]) -> None:
        jobs: list[Job] = []
        for each in stated:
            job = self._job(each, jobs[-1].end if jobs else 0)
            jobs += [job] if job else []
        outline = self._outline
        outline.jobs = jobs
        outline.doubts.pop("jobs", None)
        outline.doubts.pop("employers", None)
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

        title, employer, place = (
            self._nearest(part, anchor) for part in (stated.title, stated.employer, stated.place)
        )
        parts = [part for part in (anchor, title, employer, place) if part]
        period = next(iter(self._periods_in(anchor)), None) if stated.dates else None
        start = self._page.layout.line_at(min(part.start for part in parts)).begins
        end = max(part.end for part in parts)
        return Job(start, end, title, employer, place, period, source=self._source)

    def _nearest(self, quotation: str | None, anchor: Mark) -> Mark | None:
        by_distance = {
            abs(span.start - anchor.start): span for span in self._everywhere([quotation or ""])
        }
        distance = min(by_distance, default=_NEAR)
        return by_distance[distance] if distance < _NEAR else None
