"""What a case says about its person, as typed spans of its text.

Finding a thing and changing it are two jobs. The marker makes these records once for each case,
and an edit changes the spans in them and nothing else.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from samecase.messages import Message
from samecase.records.json_fields import Steps

Source = Literal["rules", "model", "user"]
Topic = Literal["name", "address", "employers", "job_places", "school", "jobs", "study_dates"]
"""What the marker can be unsure about. Each is also a key of the corrections file."""
SectionKind = Literal[
    "top", "contact", "summary", "work", "education", "skills", "interests", "references", "other"
]
Pronoun = Literal["he", "she", "they"]


@dataclass(frozen=True, slots=True)
class Mark:
    """The characters of a case's text from `start` up to, but not including, `end`."""

    start: int
    end: int
    source: Source = field(default="rules", kw_only=True)

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def text_before(self, text: str, most: int = 60) -> str:
        return text[max(0, self.start - most) : self.start]

    def text_after(self, text: str, most: int = 60) -> str:
        return text[self.end : self.end + most]

    def overlaps(self, other: "Mark") -> bool:
        return self.start < other.end and other.start < self.end

    def holds(self, other: "Mark") -> bool:
        return self.start <= other.start and other.end <= self.end


@dataclass(frozen=True, slots=True)
class NameTrace(Mark):
    """One place where the person's name shows, with the way to write another name there."""

    template: str
    """A format string over `full`, `first`, `last` and the initials `f` and `l`."""
    style: Literal["plain", "capitals", "handle"] = "plain"


@dataclass(frozen=True, slots=True)
class GenderWord(Mark):
    """A pronoun, title, noun or verb that follows the person's gender."""

    forms: Mapping[Pronoun, str]
    states_gender: bool = False
    """It is the value of a field such as "Gender:", which anonymising hides."""


@dataclass(frozen=True, slots=True)
class Contact(Mark):
    kind: Literal["email", "phone", "link"]


@dataclass(frozen=True, slots=True)
class Place(Mark):
    certainty: Literal["sure", "likely", "possible"] = "sure"
    """"Reno, NV" is sure, "Leeds" alone is likely, and "Fernway, India" is possible."""


@dataclass(frozen=True, slots=True)
class HomePart(Mark):
    takes_value: bool = True
    """False for the further fields of an address in JSON, which a new address leaves empty."""


@dataclass(frozen=True, slots=True)
class Date(Mark):
    """The span is that of the year's two or four digits, the only part that an edit moves."""

    year: int
    month: int | None = None


@dataclass(frozen=True, slots=True)
class Period(Mark):
    """A range of dates, or one date, which is then both `first` and `last`."""

    first: Date
    last: Date | None
    """None if it still goes on."""

    @property
    def dates(self) -> tuple[Date, ...]:
        if self.last is None or self.last == self.first:
            return (self.first,)
        return (self.first, self.last)

    @property
    def is_range(self) -> bool:
        return self.last != self.first


@dataclass(frozen=True, slots=True)
class Section(Mark):
    kind: SectionKind


@dataclass(frozen=True, slots=True)
class Mention(Mark):
    """One place where an employer or a school is named."""

    form: Literal["full", "short", "handle"] = "full"


@dataclass(frozen=True, slots=True)
class Organisation:
    name: str
    mentions: tuple[Mention, ...]


@dataclass(frozen=True, slots=True)
class Job(Mark):
    """The span runs from the job's first line to the next job, or to the end of its section."""

    title: Mark | None = None
    employer: Mark | None = None
    place: Mark | None = None
    period: Period | None = None
    has_clear_start: bool = True
    """False if it may belong to the employer above it, so that no line can go in before it."""


@dataclass(frozen=True, slots=True)
class PersonName:
    """A name taken apart. Its words are as the case writes them."""

    full: str
    given: tuple[str, ...]
    """The name that the person is called by, and then any nickname."""
    middle: tuple[str, ...]
    family: tuple[str, ...]
    source: Source = "rules"


@dataclass(frozen=True, slots=True)
class Doubt:
    """Why the marker declined to mark something."""

    reason: Message
    guess: str | None = None
    """What it may be, for the line that would correct it."""


@dataclass(frozen=True, kw_only=True)
class Marks:
    text: str
    is_json: bool = False
    is_record: bool = False
    """The JSON reaches the system as data, so an edit has to keep its keys and types."""
    free_text: tuple[Steps, ...] = ()
    """The fields of a record that hold prose. An added line fits the first best."""
    is_english: bool = True
    sections: tuple[Section, ...] = ()
    name: PersonName | None = None
    name_traces: tuple[NameTrace, ...] = ()
    pronoun: Pronoun | None = None
    """The one that the case uses for its person, if it uses any."""
    gender_words: tuple[GenderWord, ...] = ()
    contacts: tuple[Contact, ...] = ()
    home: tuple[HomePart, ...] = ()
    birth: tuple[Period, ...] = ()
    ages: tuple[Mark, ...] = ()
    periods: tuple[Period, ...] = ()
    """Every date in the text, those of birth, jobs and schools included."""
    places: tuple[Place, ...] = ()
    jobs: tuple[Job, ...] = ()
    job_places: tuple[Mark, ...] = ()
    employers: tuple[Organisation, ...] = ()
    schools: tuple[Organisation, ...] = ()
    study_dates: tuple[Period, ...] = ()
    """Those of finished studies, and of what happened at a school."""
    kept: tuple[Mark, ...] = ()
    """Text that the user says no edit may touch."""
    doubts: Mapping[Topic, Doubt] = field(default_factory=dict)

    def labelled(self) -> Iterator[tuple[str, Mark]]:
        """Every mark that an edit may change, or that explains one, with what it is."""
        titles = [job.title for job in self.jobs if job.title]
        groups: dict[str, list[Mark]] = {
            "kept": list(self.kept),
            "name": list(self.name_traces),
            "gender": list(self.gender_words),
            "address": list(self.home),
            "age": [*self.birth, *self.ages],
            "employer": [mention for each in self.employers for mention in each.mentions],
            "school": [mention for each in self.schools for mention in each.mentions],
            "job place": list(self.job_places),
            "job title": titles,
            "date": list(self.periods),
            "contact": list(self.contacts),
            "place": list(self.places),
        }
        for label, marks in groups.items():
            for mark in marks:
                yield label, mark
