"""The things that a source of marks has located, before all their mentions are looked for."""

from dataclasses import dataclass, field

from samecase.cases.marks import Doubt, HomePart, Job, Mark, Period, PersonName, Topic
from samecase.cases.spans import Coverage


@dataclass(kw_only=True)
class Outline:
    """Rules make it. A model then fills in what is missing, and the user's corrections win."""

    zone: Coverage
    """Where the person's own details stand."""
    name: PersonName | None = None
    other_name_traces: list[Mark] = field(default_factory=list)
    """Handles and nicknames that cannot be told from the name."""
    home: list[HomePart] = field(default_factory=list)
    jobs: list[Job] = field(default_factory=list)
    employers: list[Mark] = field(default_factory=list)
    job_places: list[Mark] = field(default_factory=list)
    schools: list[Mark] = field(default_factory=list)
    study_dates: list[Period] | None = None
    """None to find them from where the schools are."""
    birth: list[Period] = field(default_factory=list)
    kept: list[Mark] = field(default_factory=list)
    doubts: dict[Topic, Doubt] = field(default_factory=dict)
