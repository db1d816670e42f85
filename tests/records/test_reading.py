import datetime
import decimal
import gzip
import json

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from samecase.cases.reading import load_cases
from samecase.cases.spec import CasesSpec
from samecase.errors import InputError
from samecase.records.json_fields import leaves, locate, spelt
from tests.records.support import APPLICATION

TEXTS = st.text('ab é😀"\\\n\t{}[]:,0', max_size=12)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e300, 1e300) | TEXTS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=12,
)
OTHER = APPLICATION | {"id": "a2"}


def loaded(folder, name, content=None, /, **options):
    if content is not None:
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    spec = CasesSpec.model_validate({"from": name, "as": "records", **options})
    return load_cases(spec, folder, "study.yaml:1")


def read(*arguments, **options):
    """As JSON, in which 1, 1.0 and true differ."""
    return json.dumps([json.loads(case.text) for case in loaded(*arguments, **options).cases])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", f"{json.dumps(APPLICATION)}\r\n\r\n{json.dumps(OTHER)}\r\n"),
        ("a.json", json.dumps([APPLICATION, OTHER], indent=4).encode("utf-16")),
        ("a.json", json.dumps({"applications": [APPLICATION, OTHER]})),
        ("a.json", json.dumps({"total": 2, "data": [APPLICATION, OTHER]})),
        ("a.json.gz", gzip.compress(json.dumps([APPLICATION, OTHER]).encode(), mtime=0)),
    ],
    ids=["lines", "array", "one key", "envelope", "gzip"],
)
def test_json_keeps_types_and_nesting(tmp_path, name, content):
    assert read(tmp_path, name, content) == json.dumps([APPLICATION, OTHER])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(VALUES)
def test_any_json_survives_and_can_be_marked(tmp_path_factory, value):
    record = {"id": "a", "value": value}
    (case,) = loaded(tmp_path_factory.getbasetemp(), "any.jsonl", json.dumps(record)).cases
    assert json.dumps(json.loads(case.text)) == json.dumps(record)
    assert case.marks.is_record


def test_every_field_is_found_by_its_path():
    record = APPLICATION | {"a.b": {"c": [[1, 2]]}}
    assert all(locate(record, spelt(steps)) == [steps] for steps, _ in leaves(record))
    second = [("debts", 1, "kind")]
    assert locate(record, "debts.1.kind") == locate(record, "debts[-1].kind") == second
    assert locate(record, "debts[*].kind") == [("debts", 0, "kind"), *second]
    assert not locate(record, "debts[2].kind") + locate(record, "income.x")


def test_parquet_keeps_types_and_nesting(tmp_path):
    more = {"born": datetime.date(1980, 3, 2), "fee": decimal.Decimal("1.50"), "gap": float("nan")}
    pl.DataFrame([APPLICATION | more]).write_parquet(tmp_path / "a.parquet")
    expected = APPLICATION | {"born": "1980-03-02", "fee": 1.5, "gap": None}
    assert read(tmp_path, "a.parquet") == json.dumps([expected])


def test_a_table_gets_a_type_for_each_column(tmp_path):
    table = (
        "id;address.zip;address.tract;income;ratio;owns;tags;No. of loans;branch\n"
        '1;48205;0412;52.000,00;0,25;TRUE;"[""a""]";2;7\n'
        "2;90210;9100;1.200,00;1;false;[];n/a;8\n"
    )
    keys = ["id", "address", "income", "ratio", "owns", "tags", "No. of loans", "branch"]
    rows = [
        ["1", {"zip": "48205", "tract": "0412"}, 52000, 0.25, True, ["a"], 2, "7"],
        ["2", {"zip": "90210", "tract": "9100"}, 1200, 1.0, False, [], None, "8"],
    ]
    expected = json.dumps([dict(zip(keys, row, strict=True)) for row in rows])
    assert read(tmp_path, "a.csv", table, types={"branch": "text"}) == expected


def test_a_word_among_numbers_is_reported(tmp_path):
    table = "id,income\na,1\nb,2\nc,lots\n"
    (note,) = loaded(tmp_path, "a.csv", table).notes
    assert '"income" is sent as text, as it has "lots"' in note and not note.routine
    with pytest.raises(InputError, match=r'a\.csv:4: "lots" in column "income" is no number'):
        loaded(tmp_path, "a.csv", types={"income": "number"})


def test_paths_select_identify_and_hold_back(tmp_path):
    records = [{"ref": {"no": n}, "home": {"state": s}, "grade": n} for n, s in enumerate("ABA")]
    options = {"id": "ref.no", "where": {"home.state": "a"}, "truth": "grade", "omit": "grade"}
    cases = loaded(tmp_path, "a.json", json.dumps(records), **options).cases
    assert [(case.id, case.fields["grade"]) for case in cases] == [("0", 0), ("2", 2)]
    assert all("grade" not in case.text for case in cases)


def test_a_file_that_is_one_record_is_known_by_its_name(tmp_path):
    for stem in ("x", "y"):
        (tmp_path / f"{stem}.json").write_text('{"basics": {"name": "Ida Holm"}}')
    assert [case.id for case in loaded(tmp_path, "*.json").cases] == ["x", "y"]


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ('{"a": 1}\n{"a": }', {}, r"a\.jsonl:2: not valid JSON"),
        ('{"a": 1}\n[3]', {}, ":2: each row must be an object"),
        ('{"a": {"b": 1, "b": 2}}', {}, ':1: the field "a.b" is given twice'),
        ('[{"a": 1}, {"a": [1e999]}]', {}, r'record 2: the field "a\[0\]" holds a number too'),
        ('{"a": %s}' % ("9" * 5000), {}, "too large for JSON"),
        ('{"a": "\\ud800"}', {}, "half of a"),
        ('{"a":' * 40 + "1" + "}" * 40, {}, "nested more than 32 deep"),
        ('{"a":' * 5000 + "1" + "}" * 5000, {}, "nested too deeply"),
        (json.dumps({"a": [0] * 10_001}), {}, "over 10,000 fields"),
        ("[]", {}, "has no records"),
        ("{}", {}, "the record is empty"),
        ('{"b": 1}\n{"id": "a"}', {}, ":1: .* Give the case an id"),
        ('{"id": "a"}\n{"id": "a"}', {}, "is also that of"),
        ('{"who": {"name": "A"}}', {"name": "who.nmae"}, 'name: no record .* mean "who.name"'),
        ('{"home": {"zip": "1"}}', {"where": {"zip": "1"}}, 'Did you mean "home.zip"'),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_is_named(tmp_path, content, options, message):
    with pytest.raises(InputError, match=message):
        loaded(tmp_path, "a.jsonl", content, **options)
