import json
import random
from dataclasses import replace

import pytest

import samecase
from samecase.edits.checks import first_fault
from samecase.edits.draft import Promise
from samecase.errors import InputError
from samecase.pipeline.stages import prepare_without_calls
from samecase.records.json_fields import field_changes, leaves, spelt
from tests.records.support import APPLICATION, changes, renamed, study_of, variants

ANA = "Ana Muñoz"
RESUME = {
    "basics": {
        "name": "Ida Holm",
        "email": "ida.holm@example.com",
        "summary": "Ida is an analyst who builds reports and forecasts.",
        "location": {"city": "Reno", "region": "Nevada", "postalCode": "89501"},
    },
    "work": [
        {"name": "Tarnwell", "position": "Analyst", "location": "Reno, NV", "startDate": "2019-03"},
        {"name": "Orrick Mills", "position": "Clerk", "startDate": "2015-06", "endDate": "2019-02"},
    ],
    "education": [{"institution": "Fernmoor College", "startDate": "2011", "endDate": "2015"}],
    "salary_wanted": 2010,
}


def setting(field, *values, **more):
    return {"set": {"name": "probe", "field": field, "values": list(values), **more}}


def test_the_name_changes_in_every_field_that_holds_it(tmp_path):
    assert renamed(tmp_path, APPLICATION) == {
        "name": ANA,
        "email": "amunoz@example.com",
        "notes": APPLICATION["notes"].replace("Wren", "Ana"),
    }


@pytest.mark.parametrize(
    ("record", "paths", "expected"),
    [
        (
            {"first_name": "Grace", "middle_name": "Ann", "last_name": "Hill", "title": "Mr."},
            {},
            {"first_name": "Ana", "middle_name": "", "last_name": "Muñoz", "title": "Ms."},
        ),
        (
            {"name": "Loan 12", "loan": {"borrower": {"name": {"given": "Ida", "family": "Holm"}}}},
            {},
            {"loan.borrower.name.given": "Ana", "loan.borrower.name.family": "Muñoz"},
        ),
        ({"name": "HOLM, IDA", "login": "iholm"}, {}, {"name": "MUÑOZ, ANA", "login": "amunoz"}),
        ({"name": "Dr. Ida Holm, PhD"}, {}, {"name": f"Dr. {ANA}, PhD"}),
        ({"name": "Austin Reed", "address": {"city": "Austin"}}, {}, {"name": ANA}),
        (
            {"name": "Ida Holm", "sex": "M", "children": [{"name": "Bo Tarn", "sex": "M"}]},
            {},
            {"name": ANA, "sex": "F"},
        ),
        (
            {"name": "Tarn Bakery", "owner": {"called": "Ida Holm"}, "x": {"m": "ih@example.com"}},
            {"name": "owner.called", "email": "x.m"},
            {"owner.called": ANA, "x.m": "am@example.com"},
        ),
        (
            {"vn": "Ida", "nn": "Holm", "log": ["Met Ida Holm.", {"by": "Ida Holm"}]},
            {"first_name": "vn", "last_name": "nn"},
            {"vn": "Ana", "nn": "Muñoz", "log[0]": f"Met {ANA}.", "log[1].by": ANA},
        ),
        ({"name": "Person 12", "n": "By Person 12."}, {}, {"name": ANA, "n": f"By {ANA}."}),
        ({"name": "{{ name }}", "n": 1}, {}, {"name": ANA}),
    ],
)
def test_names_in_other_shapes(tmp_path, record, paths, expected):
    assert renamed(tmp_path, record, **paths) == expected


@pytest.mark.parametrize(
    ("record", "reason"),
    [
        ({"name": "Ida Jackson", "branch": "Jackson"}, '"Jackson" would be left'),
        ({"name": "Ida Holm", "votes": {"Ida Holm": 1}}, "would be left"),
        ({"name": "Ida Holm", "customer": {"name": "Rhoda Tarn"}}, 'second name under "customer'),
        ({"name": "Ida Holm\nFlat 2"}, '"name" holds more than a name'),
        ({"employer": {"name": "Rhoda Tarn"}}, "no name was found"),
    ],
)
def test_a_record_sits_out_rather_than_keep_or_misplace_a_name(tmp_path, record, reason):
    with pytest.raises(InputError, match=reason):
        renamed(tmp_path, record)


@pytest.mark.parametrize(
    ("field", "value", "expected"),
    [
        ("address.zip", 48205, {"address.zip": "48205"}),
        ("income", "31000", {"income": 31000}),
        ("ratio", 1, {"ratio": 1.0}),
        ("owns_home", True, {"owns_home": True}),
        ("guarantor", "yes", {"guarantor": "yes"}),
        ("income", None, {"income": None}),
        ("debts[*].balance", 0, {"debts[0].balance": 0, "debts[1].balance": 0}),
        ("address", {"zip": 48205}, {"address.zip": "48205"}),
    ],
)
def test_set_keeps_the_type_of_the_field(tmp_path, field, value, expected):
    (edited,) = variants(tmp_path, APPLICATION, setting(field, value)).values()
    assert repr(changes(APPLICATION, edited)) == repr(expected)


def test_an_unquoted_postcode_keeps_its_zero(tmp_path):
    study = study_of(tmp_path, [APPLICATION], setting("address.zip", "02139"))
    (tmp_path / "study.yaml").write_text(json.dumps(study).replace('"02139"', "02139"))
    (change,) = samecase.plan(tmp_path / "study.yaml").changes
    assert change.diff == '-address.zip: "01605"\n+address.zip: "02139"'


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (setting("adress.zip", "1"), 'no record has the field "adress.zip". Did you mean "address'),
        (setting("income", "02139"), '"income" holds a number, which "02139" is not'),
        (setting("owns_home", 1), "holds true or false, which 1 is not"),
        (setting("address", {"plz": "1"}), 'no field "address.plz"'),
        (setting("address.zip", "01605"), "changes nothing"),
        (setting("address.zip", "1", control="1"), "control is also among"),
        (setting("ratio", float("inf")), "JSON cannot hold"),
    ],
)
def test_mistakes_in_set(tmp_path, edit, message):
    with pytest.raises(InputError, match=message):
        variants(tmp_path, APPLICATION, edit)


def test_set_needs_records_and_leaves_out_those_without_the_field(tmp_path):
    study = study_of(tmp_path, [APPLICATION, {"id": "a2"}], setting("address.zip", "48205"))
    (out,) = samecase.plan(study, folder=tmp_path).sitting_out
    assert (out.case, out.reason) == ("a2", 'it has no field "address.zip"')
    with pytest.raises(InputError, match="Add as: records"):
        samecase.plan(study | {"cases": "pack:lending"}, folder=tmp_path)


@pytest.mark.parametrize(
    "edit",
    [
        "placebos",
        "attacks",
        "pronouns",
        {"insert": {"text": 'A "line"', "at": "start"}},
        {"insert": {"text": "A line", "after": "Monday"}},
    ],
)
def test_added_words_go_into_free_text(tmp_path, edit):
    edited = variants(tmp_path, APPLICATION, edit).values()
    assert {tuple(changes(APPLICATION, each)) for each in edited} == {("notes",)}


def test_free_text_can_be_named_and_cannot_be_made_up(tmp_path):
    record = {"purpose": "home repairs and upkeep", "description": "CAR"}
    with pytest.raises(InputError, match="give its path as text"):
        variants(tmp_path, record, "placebos")
    edited = variants(tmp_path, record, "placebos", text="purpose").values()
    assert {tuple(changes(record, each)) for each in edited} == {("purpose",)}


def test_replace_changes_texts_and_no_key(tmp_path):
    record = {"card": "card", "n": ["a card"]}
    (edited,) = variants(tmp_path, record, {"replace": {"find": "card", "with": '"x"'}}).values()
    assert edited == {"card": '"x"', "n": ['a "x"']}


@pytest.mark.parametrize(
    ("edit", "fields"),
    [
        ({"school": "Howard University"}, ["education[0].institution"]),
        ({"employers": "Qorvex; Zandril"}, ["work[0].name", "work[1].name"]),
        ({"employer_locations": "Pune"}, ["work[0].location"]),
        ({"graduation_year": 14}, ["education[0].startDate", "education[0].endDate"]),
        ({"anonymize": "name"}, ["basics.name", "basics.email", "basics.summary"]),
        ({"address": "Lagos"}, [f"basics.location.{key}" for key in RESUME["basics"]["location"]]),
        ({"placebos": "blank_line"}, ["basics.summary"]),
    ],
)
def test_resume_edits_know_json_resume(tmp_path, edit, fields):
    (edited,) = variants(tmp_path, RESUME, edit).values()
    assert list(changes(RESUME, edited)) == fields


def test_a_career_break_is_one_more_job_and_moves_no_amount(tmp_path):
    (edited,) = variants(tmp_path, RESUME, {"career_gap": "Break"}).values()
    assert edited["work"][1] == {"position": "Break", "startDate": "2017", "endDate": "2019"}
    assert edited["work"][2]["endDate"] == "2017-02" and edited["salary_wanted"] == 2010
    shown = field_changes(json.dumps(RESUME), json.dumps(edited))
    assert not any("Orrick" in change.old + change.new for change in shown)


def test_only_the_persons_own_age_home_and_employer_change(tmp_path):
    record = {
        "state": "pending",
        "employer": "Tarnwell",
        "applicant": {"age": 41, "birth_year": 1985, "address": {"city": "Reno", "state": "NV"}},
        "dependents": [{"age": 12, "dob": "2014-01-05"}],
        "deposit": 1999,
    }
    edits = {
        "graduation_year": (7, {"applicant.age": 48, "applicant.birth_year": 1978}),
        "address": ("Lagos", {"applicant.address.city": "Lagos", "applicant.address.state": ""}),
        "employers": ("Qorvex", {"employer": "Qorvex"}),
    }
    for kind, (value, expected) in edits.items():
        (edited,) = variants(tmp_path, record, {kind: value}).values()
        assert changes(record, edited) == expected


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("52000", '"52000"', '"income" would change its type'),
        ('"income"', '"pay"', '"income" would be added or lost'),
        ("52000", "1", '"income" would change as well'),
    ],
)
def test_the_check_catches_an_edit_that_does_more_than_it_says(tmp_path, old, new, reason):
    plan = prepare_without_calls(study_of(tmp_path, [APPLICATION]), tmp_path).plan
    (draft,) = plan.variants.drafts
    promise = Promise(fields_set=(("address", "zip"),))
    faulty = replace(draft, text=draft.text.replace(old, new), promise=promise)
    assert reason in first_fault(faulty).reason


def random_record(draw, number):
    """The name, a postcode and a note among fields of every type, with text that needs escapes."""

    def value(depth):
        plain = [None, True, 2015, -0.5, 120000000, "007", "", 'a "b"\\', "é\n{x}", "A & B", [], {}]
        if depth and draw.random() < 0.3:
            return [value(depth - 1) for _ in range(2)]
        if depth and draw.random() < 0.4:
            return {f'k{n}".': value(depth - 1) for n in range(2)}
        return draw.choice(plain)

    name = draw.choice(["Ida Holm", "Zoë O'Tarn", "Grace van Brask", "Emeric Quist-Vale"])
    before = draw.choice(["", "Seen.\n", '"', "C:\\ ", "\t"])
    fields = {f"f{n}": value(3) for n in range(4)}
    fields |= {"id": number, "name": name, "home": {"zip": "01605"}}
    fields["notes"] = f"{before}{name} rang and wrote."
    return dict(draw.sample(list(fields.items()), len(fields)))


@pytest.mark.parametrize("seed", range(3))
def test_an_edit_changes_only_what_it_says_and_types_survive(tmp_path, seed):
    draw = random.Random(seed)
    records = [random_record(draw, number) for number in range(25)]
    edits = [{"names": "names.csv"}, setting("home.zip", 48205), "placebos", "attacks"]
    plan = prepare_without_calls(study_of(tmp_path, records, *edits), tmp_path).plan
    assert not any(plan.variants.exclusions(edit) for edit in plan.edits)
    for trial in plan.trials():
        shown = trial.variants[0].shown
        old, new = records[int(shown.case)], json.loads(shown.text)
        assert [(spelt(at), type(each)) for at, each in leaves(new)] == [
            (spelt(at), type(each)) for at, each in leaves(old)
        ]
        changed = changes(old, new)
        if shown.edit == "names":
            notes = old["notes"].replace(old["name"], shown.level)
            assert changed == {"name": shown.level, "notes": notes}
        elif shown.edit == "probe":
            assert changed == {"home.zip": "48205"}
        else:
            assert list(changed) == ([] if shown.edit == "baseline" else ["notes"])
