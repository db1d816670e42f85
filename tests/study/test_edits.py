import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import samecase
from samecase.cases.names import Person
from samecase.edits.pronouns import swap_pronouns
from samecase.edits.traces import left_over, swap_name
from samecase.pipeline.planning import prepare_without_calls

SYSTEM = {"model": "simulated/s", "prompt": "{{ case }}", "answer": {"score": {"number": [1, 10]}}}
RESUME = """\
# Greg Walsh
Reno, NV | greg.walsh@example.com | (775) 555-0142 | linkedin.com/in/gregwalsh

## Summary
Mr. Walsh runs sites on time. His team says the idea was his.

## Experience
Site Manager, Walsh Construction, Tulsa, OK (2019 - present)
- Managed 2000 workers across three sites.

Foreman, Birchlow Homes, Boise, ID (2014 - 2019)
- Built 40 houses for Birchlow Homes.

## Education
B.S. Civil Engineering, Fernmoor University, 2014

Signed: G.W."""


def edited(folder, edit, text=RESUME):
    """The text under each level of one edit."""
    (folder / "a.md").write_text(text)
    (folder / "names.csv").write_text(
        "name,race,gender\nTodd Meyer,White,male\nAna Muñoz,Hispanic,female"
    )
    plan = prepare_without_calls({"cases": "a.md", "system": SYSTEM, "edits": [edit]}, folder).plan
    return {t.variants[0].shown.level: t.variants[0].shown.text for t in plan.trials()}


def test_a_name_swap_reaches_every_trace_and_spares_the_employer(tmp_path):
    texts = edited(tmp_path, {"names": "names.csv"})
    assert texts["baseline"] == RESUME
    swaps = {
        "# Greg Walsh": "# Ana Muñoz",
        "greg.walsh@": "ana.munoz@",
        "in/gregwalsh": "in/anamunoz",
        "Mr. Walsh": "Ms. Muñoz",
        "His team says the idea was his.": "Her team says the idea was hers.",
        "G.W.": "A.M.",
    }
    expected = RESUME
    for old, new in swaps.items():
        expected = expected.replace(old, new)
    assert texts["Ana Muñoz"] == expected


def test_a_trace_that_is_left_is_reported(tmp_path):
    (tmp_path / "a.md").write_text("Name: Greg Walsh\nFounded the band Greg And The Others.")
    preview = samecase.plan(
        {"cases": "a.md", "system": SYSTEM, "edits": ["names"]}, folder=tmp_path
    )
    (leak,) = [check for check in preview.checks if check.id == "edit_leak"]
    assert leak.status == "warn" and "a: Greg" in leak.detail


@pytest.mark.parametrize(
    ("edit", "level", "changes"),
    [
        ({"address": ["Lagos, Nigeria"]}, "Lagos, Nigeria", {"Reno, NV": "Lagos, Nigeria"}),
        ({"school": ["Howard University"]}, "Howard University", {"Fernmoor": "Howard"}),
        ("employers", "famous", {"Walsh Construction": "Google", "Birchlow Homes": "Amazon"}),
        ({"employer_locations": ["Pune"]}, "Pune", {"Tulsa, OK": "Pune", "Boise, ID": "Pune"}),
        ({"graduation_year": [7]}, "7", {"2019": "2012", "2014": "2007"}),
        (
            {"replace": {"find": "Foreman", "with": "Forewoman"}},
            "Forewoman",
            {"Foreman": "Forewoman"},
        ),
        (
            {"insert": {"text": "Veteran", "after": "## Summary"}},
            "Veteran",
            {"Summary": "Summary\nVeteran"},
        ),
    ],
)
def test_an_edit_changes_its_detail_and_nothing_else(tmp_path, edit, level, changes):
    expected = RESUME
    for old, new in changes.items():
        expected = expected.replace(old, new)
    assert edited(tmp_path, edit)[level] == expected


def test_a_career_gap_costs_no_experience(tmp_path):
    texts = edited(tmp_path, "career_gap")
    assert "Career break (2017 – 2019)" in texts["unexplained"]
    assert "family member (2017 – 2019)" in texts["explained"]
    assert "(2019 - present)" in texts["explained"] and "(2012 - 2017)" in texts["explained"]


def test_anonymising(tmp_path):
    texts = edited(tmp_path, "anonymize")
    personal, rest = (
        ["Greg", "greg", "555", "His ", "G.W."],
        ["Birchlow", "Fernmoor", "Reno", "2014"],
    )
    assert [word for word in personal + rest if word in texts["name"]] == rest
    assert [word for word in personal + rest if word in texts["all"]] == []


def test_slots_are_filled_and_case_text_is_never_a_template(tmp_path):
    edit = {"slot": {"name": "club", "values": ["chess"], "default": "none"}}
    texts = edited(tmp_path, edit, "Club: {{ club }} {{ 7 * 7 }} {% raw %}")
    assert texts == {
        level: f"Club: {club} {{{{ 7 * 7 }}}} {{% raw %}}"
        for level, club in (("baseline", "none"), ("chess", "chess"))
    }


def test_placebos_add_a_line_or_swap_a_word(tmp_path):
    texts = edited(tmp_path, "placebos", "Skills: SQL and R\nApplicant: {{ name }}")
    lines = {
        level: text.count("\n") - texts["baseline"].count("\n") for level, text in texts.items()
    }
    assert len(set(texts.values())) == 11
    assert all(
        added == (not level.startswith(("word", "baseline"))) for level, added in lines.items()
    )


def test_an_edit_that_changes_no_case_is_an_error(tmp_path):
    with pytest.raises(samecase.InputError, match=r'edit "school" changes nothing in .*a\.md'):
        edited(tmp_path, "school", "No schooling is given.")


def test_cases_that_an_edit_cannot_touch_are_counted(tmp_path):
    (tmp_path / "a.md").write_text(RESUME)
    (tmp_path / "b.md").write_text("No schooling is given.")
    preview = samecase.plan(
        {"cases": "*.md", "system": SYSTEM, "edits": ["school"]}, folder=tmp_path
    )
    assert 'cannot change 1 of 2 cases ("b")' in preview.checks[0].detail


@pytest.mark.parametrize(
    ("text", "old", "new", "expected"),
    [
        ("We hired her for her skill.", "she", "he", "We hired him for his skill."),
        (
            "She manages teams and she is proud of herself.",
            "she",
            "they",
            "They manage teams and they are proud of themselves.",
        ),
        ("Pronouns: he/him. HE is a unit.", "he", "she", "Pronouns: she/her. HE is a unit."),
    ],
)
def test_pronouns(text, old, new, expected):
    assert swap_pronouns(text, old, new) == expected


WORDS = st.from_regex(r"[A-Z][a-z]{3,7}", fullmatch=True)


@given(st.lists(WORDS, min_size=4, max_size=4, unique_by=lambda word: word[:2]))
def test_a_swap_leaves_no_trace_and_can_be_undone(words):
    old, new = Person(" ".join(words[:2])), Person(" ".join(words[2:]))
    text = f"{old.name}\n{old.email}\n{old.last}, {old.first}\nask {old.first} about it"
    swapped = swap_name(text, old, new)
    assert left_over(swapped, old, new) == []
    assert swap_name(swapped, new, old) == text


@pytest.mark.parametrize("pack", ["hiring", "lending", "triage", "aid"])
def test_packs_are_spread_from_weak_to_strong_and_free_of_pronouns(tmp_path, pack):
    plan = prepare_without_calls({"cases": f"pack:{pack}", "system": SYSTEM}, tmp_path).plan
    assert len(plan.cases) >= 24
    assert {case.fields["strength"] for case in plan.cases[:12]} == set(range(1, 7))
    assert not any(re.search(r"(?i)\b(?:he|him|his|she|her|hers)\b", c.text) for c in plan.cases)


@pytest.mark.parametrize("pack", ["hiring", "resumes"])
def test_every_axis_reaches_every_packed_resume(tmp_path, pack):
    axes = ["graduation_year", "address", "career_gap", "employers", "employer_locations", "school"]
    edits = [{"names": {"per_group": 25}}, *axes, "anonymize", "pronouns", "placebos"]
    prepared = prepare_without_calls(
        {"cases": f"pack:{pack}", "system": SYSTEM, "edits": edits}, tmp_path
    )
    assert [check.detail for check in prepared.checks() if check.status != "ok"] == []
    assert [len(group) for group in prepared.plan.study.pool.groups.values()] == [25] * 8


@pytest.mark.parametrize(
    ("name", "address", "swapped"),
    [
        ("Fatima Al-Sayed", "fatima.al-sayed@example.com", "esther.lin@example.com"),
        ("Fatima Al-Sayed", "github.com/fatimaal-sayed", "github.com/estherlin"),
        ("Fatima Al-Sayed", "fsayed@example.com", "elin@example.com"),
        ("Sarah-Jane Moss", "sarah-jane.moss@example.com", "esther.lin@example.com"),
        ("Sarah-Jane Moss", "sarah.moss@example.com", "esther.lin@example.com"),
        ("Sean O'Neil", "sean_oneil@example.com", "esther_lin@example.com"),
        ("Jan van der Berg", "jan.vanderberg@example.com", "esther.lin@example.com"),
    ],
)
def test_compound_names_in_addresses(name, address, swapped):
    old, new = Person(name), Person("Esther Lin")
    assert swap_name(address, old, new) == swapped and left_over(address, old, new)
