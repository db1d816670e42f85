"""The checks after an edit catch what a wrong marker would let through."""

from dataclasses import replace

import pytest

from samecase.cases.marking import mark
from samecase.cases.marks import Mark
from samecase.cases.names import Person
from samecase.edits.checks import first_fault
from samecase.edits.draft import Draft, Promise, Replacement

TEXT = """\
Ida Holm
7 Mill Road, Boise, ID, USA | github.com/idaholm
Born 1990. Age: 35
Experience
Buyer, Marlow Foods, 2019 - present
Clerk, Orrin, 2012 - 2019
- Audited Marlow Foods."""


def with_only(changes, promise, text=TEXT):
    """As if the marker had found the first occurrence of each of these, and nothing more."""
    marks = mark(text)
    draft = Draft(text=text, marks=marks, person=Person("x"), key_name="x", slots={}, fields={})
    spans = [Mark(text.index(old), text.index(old) + len(old)) for old in changes]
    return draft.with_replacements(map(Replacement, spans, changes.values()), promise=promise)


@pytest.mark.parametrize(
    ("changes", "promise", "kind", "found"),
    [
        ({"Ida Holm": "Ana Ruiz"}, Promise(name_is_gone=mark(TEXT).name), "trace", "idaholm"),
        (
            {"Marlow Foods": "Qorvex"},
            Promise(values_are_gone=("Marlow Foods",)),
            "trace",
            "Marlow Foods",
        ),
        ({"Boise, ID, USA": "Pune"}, Promise(new_place="Pune"), "trace", "7 Mill Road"),
        ({"7 Mill Road, Boise, ID": "Pune"}, Promise(new_place="Pune"), "trace", "USA"),
        ({"2019": "2005"}, Promise(moves_dates=True), "dates", "2019 - present"),
        ({"2012": "1998"}, Promise(moves_dates=True), "dates", "2012 - 2019"),
        ({"1990": "1976"}, Promise(moves_dates=True), "dates", ""),
        ({"Audited": "Ran"}, Promise(), "spans", "Audited"),
    ],
)
def test_a_fault_is_found(changes, promise, kind, found):
    fault = first_fault(with_only(changes, promise))
    assert (fault.kind, fault.found) == (kind, found)


@pytest.mark.parametrize(
    ("line", "old", "found"),
    [
        ("- Won a prize at Marlow Foo-\nds.", "Marlow Foods", "Marlow Foods"),
        (
            "Education\nTarn College of Engineering\n- Led the TCOE choir.",
            "Tarn College of Engineering",
            "TCOE",
        ),
        (
            "Clerk, Pellow Foods, 2010 - 2012\nProjects\nStock count (Pellow)",
            "Pellow Foods",
            "Pellow",
        ),
        (
            "Education\nUniversity of Pellow\nida@upellow.example",
            "University of Pellow",
            "upellow.example",
        ),
        ("Education\nUniversity of Pellow\nida@uop.edu", "University of Pellow", "uop.edu"),
        ("Clerk, Pellow Ltd (now Tidewell), 2010 - 2012", "Pellow Ltd", "now Tidewell"),
    ],
)
def test_another_spelling_of_an_organisation_is_found(line, old, found):
    text = f"{TEXT.removesuffix('- Audited Marlow Foods.')}{line}"
    draft = with_only({old: "Qorvex"}, Promise(values_are_gone=(old,)), text)
    assert first_fault(draft).found == found


def test_a_district_left_in_front_of_the_new_address_is_found():
    text = "Ida Holm\nida@example.com\nlittle snoring, Boise, ID"
    assert (
        first_fault(with_only({"Boise, ID": "Pune"}, Promise(new_place="Pune"), text)).found
        == "snoring"
    )


def test_a_whole_edit_passes():
    assert first_fault(with_only({"1990": "1976", "35": "49"}, Promise(moves_dates=True))) is None


def test_a_change_that_no_replacement_accounts_for_is_found():
    draft = with_only({"Orrin": "Qorvex"}, Promise())
    assert first_fault(replace(draft, text=draft.text.replace("Buyer", "Chief"))).kind == "spans"


def test_broken_json_is_found():
    draft = with_only({"Ida Holm": 'A "B" C'}, Promise(), '{"name": "Ida Holm", "work": []}')
    assert first_fault(draft).kind == "json"
