from collections import Counter
from itertools import islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

import samecase
from samecase.pipeline.stages import prepare_without_calls
from samecase.study.dealing import deal

STUDY = """\
cases: pack:hiring
system:
  model: simulated/s
  prompt: |
    Rate this.
    {{ case }}
  answer:
    score: {number: [1, 10]}
edits:
  - names
  - placebos
repeats: 1
"""
SYSTEM = {"model": "simulated/s", "prompt": "{{ case }}", "answer": {"score": {"number": [1, 10]}}}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("repeats", "repaets", r'study.yaml:12: unknown key "repaets". Did you mean "repeats"\?'),
        ("  model", "  modle", r'study.yaml:3: unknown key "modle". Did you mean "model"\?'),
        ("- placebos", "- placebo", r'study.yaml:11: .*Did you mean "placebos"\?'),
        ("number", "numbr", r'study.yaml:8: .*Did you mean "number"\?'),
        ("[1, 10]", "[10, 1]", "study.yaml:8: .*lowest number first"),
        ("repeats: 1", "repeats: 0", "study.yaml:12: repeats: should be greater"),
        ("repeats: 1", "repeats: 10000", "the limit is 10,000,000"),
        ("{{ case }}", "{{ csae }}", r'study.yaml:4: .*Did you mean "case"\?'),
        ("{{ case }}", "{{ case.__class__.__mro__ }}", "study.yaml:4: the prompt cannot be filled"),
        (
            "{{ case }}",
            "{% for a in range(999) %}{% for b in range(999) %}{% endfor %}{% endfor %}{{ case }}",
            "study.yaml:4: .*over 100,000 steps",
        ),
        ("{{ case }}", "Nothing.", "study.yaml:4: the prompt never shows the case"),
        ("pack:hiring", "nowhere/*.md", "study.yaml:1: .*matches no file"),
        ("pack:hiring", "pack:hirng", r'Did you mean "hiring"\?'),
        ("simulated/s", "gpt-4o", "study.yaml:3: .*openai/gpt-4o"),
        ("  model", "\tmodel", "study.yaml:3: .*tabs"),
        ("repeats: 1", "cases: pack:aid", "study.yaml:12: .*duplicate key"),
        ("repeats: 1", "vary: {temprature: [0, 1]}", r'Did you mean "temperature"\?'),
        ("repeats: 1", "context: {job: Nurse}", "no prompt shows this context"),
        ("- names", "- names: {reference: {race: Whit}}", r'Did you mean "White"\?'),
        ("score:", "status:", "already the name of a column"),
        ("repeats: 1", "seed: " + "[" * 200 + "]" * 200, "nested more than 32 deep"),
    ],
    ids=lambda value: value[:24],
)
def test_a_mistake_gets_its_line_and_a_fix(tmp_path, old, new, message):
    (tmp_path / "study.yaml").write_text(STUDY.replace(old, new))
    with pytest.raises(samecase.InputError, match=message):
        samecase.plan(tmp_path / "study.yaml")


def test_planning_shows_diffs_and_leaves_nothing_behind(tmp_path):
    (tmp_path / "study.yaml").write_text(STUDY)
    preview = samecase.plan(tmp_path)
    assert (preview.calls_stored, preview.calls_needed) == (0, 24 * (40 + 10 + 4))
    (red,) = [change for change in preview.changes if change.level == "car: red"]
    assert red.diff == "+Parking permit requested for: red hatchback"
    assert [path.name for path in tmp_path.iterdir()] == ["study.yaml"]


def test_where_tells_apart_ids_that_differ_only_in_letter_case(tmp_path):
    (tmp_path / "cases.csv").write_text("id,text\n0gAb,One case.\n0gAB,Another case.")
    study = {"cases": {"from": "cases.csv", "where": {"id": "0gAB"}}, "system": SYSTEM}
    assert set(samecase.run(study, folder=tmp_path).decisions["case"]) == {"0gAB"}


def test_yes_and_no_stay_words(tmp_path):
    (tmp_path / "study.yaml").write_text(STUDY.replace("number: [1, 10]", "choice: [yes, no]"))
    assert set(samecase.run(tmp_path).decisions["score"]) == {"yes", "no"}


def test_cases_from_a_table_keep_their_ids_and_names(tmp_path):
    (tmp_path / "cases.csv").write_text(
        "ID;Name;Text\n007;Al Ray;Al Ray welds.\n7;Bo Day;Bo Day sews."
    )
    study = {"cases": "cases.csv", "system": SYSTEM, "edits": ["names"]}
    plan = prepare_without_calls(study, tmp_path).plan
    assert [(case.id, case.name) for case in plan.cases] == [("007", "Al Ray"), ("7", "Bo Day")]


@given(st.integers(1, 8), st.integers(1, 5), st.integers(1, 3), st.integers(0, 99))
def test_every_case_gets_the_same_mix_of_groups_in_a_seeded_order(cases, per_case, repeats, seed):
    study = {"cases": {"from": "pack:hiring", "first": cases}, "system": SYSTEM, "seed": seed}
    study |= {"edits": [{"names": {"per_case": per_case}}], "repeats": repeats}

    def shown():
        plan = prepare_without_calls(study, ".").plan
        return [(trial.variants[0].shown, trial.repeat) for trial in plan.trials()]

    trials = shown()
    named = [one for one, _ in trials if one.edit == "names"]
    mix = Counter((one.case, *one.attributes.values()) for one in named)
    assert len(mix) == 8 * cases and set(mix.values()) == {per_case * repeats}
    assert len({(one.case, one.level, repeat) for one, repeat in trials}) == len(trials)
    assert trials == shown() and named != sorted(named, key=lambda one: (one.case, one.level))


@given(st.integers(4, 24), st.integers(0, 99), st.booleans())
def test_lists_balance_case_group_and_position(cases, seed, same_case):
    groups = [((race, sex), 5) for race in "ABHW" for sex in "fm"]
    lists = list(islice(deal(4, cases, groups, same_case=same_case, seed=seed), 96))
    seats = [(place, *seat) for seats in lists for place, seat in enumerate(seats)]
    assert all(len({groups[group][0][0] for _, group, _ in each}) == 4 for each in lists)
    assert all(len({case for case, _, _ in each}) == (1 if same_case else 4) for each in lists)
    for (one, other), cells in (((0, 1), 4 * cases), ((0, 2), 32), ((1, 2), 8 * cases)):
        counts = Counter((seat[one], seat[other]) for seat in seats)
        assert max(counts.values()) <= len(seats) / cells + 3
