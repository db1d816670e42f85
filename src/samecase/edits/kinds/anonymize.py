"""Hides who the person is."""

from collections.abc import Iterable, Iterator

from samecase.cases.marks import Mark, Marks
from samecase.cases.names import Person
from samecase.cases.rules.places import area_level
from samecase.cases.rules.short_names import core_of
from samecase.cases.spans import Coverage
from samecase.edits.base import Edit, EditKind, Location, check_known, levels_of, require
from samecase.edits.draft import Draft, Promise, Replacement
from samecase.edits.spec import ValuesSpec, own_labels

_VALUES = own_labels("name", "all")
_TERMS = ("anonymous", "anonymized", "anonymised", "redacted", "placeholder")
_NOBODY = Person("[name]", pronoun="they")


def _build(options: ValuesSpec, where: Location) -> Edit:
    values = options.or_built_in(_VALUES)
    check_known(values, _VALUES, where.place)
    levels = levels_of(_hiding, values, "other", _TERMS)
    return Edit(
        "anonymize", "identity", levels, hint="It needs a name, contact details or dates to hide."
    )


def _hiding(extent: str, draft: Draft) -> Draft:
    marks = draft.marks
    require(draft, "name", True, "name")
    wanted = list(_of_the_person(marks))
    gone: tuple[str, ...] = ()
    if extent == "all":
        if marks.jobs:
            require(draft, "employers", marks.employers, "employer")
        wanted += _of_the_career(marks)
        gone = tuple(core_of(each.name) for each in (*marks.employers, *marks.schools))
    return draft.with_replacements(
        _first_come(wanted, marks),
        person=_NOBODY,
        key_name=_NOBODY.name,
        slots={**draft.slots, "email": "[email]"},
        promise=Promise(name_is_gone=marks.name, values_are_gone=gone, keeps_shape=extent != "all"),
    )


def _of_the_person(marks: Marks) -> Iterator[Replacement]:
    for contact in marks.contacts:
        is_handle = contact.of(marks.text).startswith("@")
        yield Replacement(contact, "[email]" if is_handle else f"[{contact.kind}]")
    previous_end = None
    for trace in marks.name_traces:
        goes_on = trace.start == previous_end
        placeholder = _NOBODY.name.upper() if trace.style == "capitals" else _NOBODY.name
        yield Replacement(trace, "" if goes_on or not trace.template else placeholder)
        previous_end = trace.end
    for word in marks.gender_words:
        yield Replacement(word, "[gender]" if word.states_gender else word.forms["they"])


def _of_the_career(marks: Marks) -> Iterator[Replacement]:
    places = [
        place
        for place in marks.places
        if place.certainty != "possible" and not area_level(place.of(marks.text))
    ]
    groups: dict[str, Iterable[Mark]] = {
        "[school]": (mention for each in marks.schools for mention in each.mentions),
        "[employer]": (mention for each in marks.employers for mention in each.mentions),
        "[place]": (*marks.home, *marks.job_places, *places),
        "[year]": (date for period in marks.periods for date in period.dates),
        "[age]": marks.ages,
    }
    for placeholder, spans in groups.items():
        for span in spans:
            is_a_json_number = marks.is_json and marks.text[: span.start][-4:].rstrip().endswith(
                '":'
            )
            yield Replacement(span, "null" if is_a_json_number else placeholder)


def _first_come(wanted: list[Replacement], marks: Marks) -> Iterator[Replacement]:
    """An e-mail address is hidden whole, and the name inside it goes with it."""
    taken = Coverage(len(marks.text))
    for replacement in wanted:
        if not taken.touches(replacement.span):
            taken.add(replacement.span)
            yield replacement


KIND = EditKind(
    summary="Hides the name and contact details, or also employers, schools, places and years.",
    options=ValuesSpec,
    build=_build,
    correction="1.0.0 left the name or other details showing in some cases",
)
