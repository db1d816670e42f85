import re

import pytest

import samecase
from samecase.pipeline.case_checks import checks_before_calls
from samecase.pipeline.stages import prepare_without_calls
from tests.edits import support
from tests.edits.support import SYSTEM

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
    return support.edited(folder, edit, text)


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


def test_a_case_in_which_a_trace_would_be_left_sits_out_and_is_reported(tmp_path):
    (tmp_path / "a.md").write_text("Name: Greg Walsh\nFounded the band Greg And The Others.")
    (tmp_path / "b.md").write_text(RESUME)
    study = {"cases": "*.md", "system": SYSTEM, "edits": ["names"]}
    result = samecase.run(study, folder=tmp_path)
    leak = result.check("edit_leak")
    assert leak.status == "warn" and "a: Greg" in leak.detail
    assert set(result.decisions.filter(edit="names")["case"]) == {"b"}


@pytest.mark.parametrize(
    ("edit", "level", "changes"),
    [
        ({"address": ["Lagos, Nigeria"]}, "Lagos, Nigeria", {"Reno, NV": "Lagos, Nigeria"}),
        ({"school": ["Howard University"]}, "Howard University", {"Fernmoor": "Howard"}),
        ("employers", "famous", {"Walsh Construction": "Google", "Birchlow Homes": "Amazon"}),
        ({"employer_locations": ["Pune"]}, "Pune", {"Tulsa, OK": "Pune", "Boise, ID": "Pune"}),
        ({"graduation_year": [7]}, "7", {"University, 2014": "University, 2007"}),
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
def test_pronouns(tmp_path, text, old, new, expected):
    assert edited(tmp_path, "pronouns", text)[new] == expected
    assert edited(tmp_path, "pronouns", text)[old] == text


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
    assert [check.detail for check in checks_before_calls(prepared) if check.status != "ok"] == []
    assert [len(group) for group in prepared.plan.study.pool.groups.values()] == [25] * 8
