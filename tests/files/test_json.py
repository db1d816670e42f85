"""JSON that is read in pieces, and rows that an object wraps."""

import json
import random

import pytest

from samecase import InputError
from samecase.files import json_stream, table
from samecase.files.json_rows import outermost_objects
from samecase.files.json_stream import JsonStream
from samecase.files.table import read_table

ROWS = [{"id": 1, "race": "White"}, {"id": 2, "race": "Asian"}]


def random_value(chance, depth=0):
    kind = chance.randrange(6 if depth < 3 else 4)
    if kind == 4:
        return [random_value(chance, depth + 1) for _ in range(chance.randrange(4))]
    if kind == 5:
        return {f"k{n}": random_value(chance, depth + 1) for n in range(chance.randrange(4))}
    text = "".join(chance.choices('a"\\\n]},😀é', k=chance.randrange(60)))
    return [chance.uniform(-1e9, 1e9), text, None, float("-inf")][kind]


def test_where_the_chunks_end_changes_neither_values_nor_lines(monkeypatch):
    monkeypatch.setattr(json_stream, "_LOOK_AHEAD", 32)
    chance = random.Random(0)
    for _ in range(200):
        rows = [{"row": random_value(chance)} for _ in range(chance.randrange(1, 6))]
        whole = {"before": random_value(chance), "rows": rows, "after": random_value(chance)}
        text = json.dumps(whole, indent=chance.choice([None, 1]))
        size = chance.randint(1, 50)
        stream = JsonStream((text[at : at + size] for at in range(0, len(text), size)), "f")
        assert [stream.value() for _ in stream.items_under(["rows"])] == rows
        assert not stream.peek() and stream.line == text.count("\n") + 1

        cut = JsonStream([text[: chance.randrange(1, len(text))]], "f")
        with pytest.raises(InputError, match=r"f:\d+: not valid JSON"):
            [cut.value() for _ in cut.items_under(["rows"])]


def read(tmp_path, *documents, expected=("race",), **options):
    path = tmp_path / "export.json"
    path.write_text("\n".join(json.dumps(each) for each in documents))
    return read_table(path, table.TableOptions(**options), expected=expected)


@pytest.mark.parametrize(
    "documents",
    [
        [{"count": 2, "links": [{"rel": "self"}], "people": ROWS}],
        [{"data": {"applications": {"nodes": ROWS}}}],
        [{"next": "p2", "results": ROWS[:1]}, {"next": None, "results": ROWS[1:]}],
        [row | {"jobs": [{"race": "no"}]} for row in ROWS],
    ],
)
def test_the_rows_are_found_inside_what_wraps_them(documents, tmp_path):
    found = read(tmp_path, *documents)
    assert found.texts("race").to_list() == ["White", "Asian"]
    assert all(note.routine for note in found.notes)


def test_two_lists_that_fit_and_a_page_that_is_not_the_last(tmp_path):
    with pytest.raises(InputError, match=r'"hired", "rejected" could each.*option sheet'):
        read(tmp_path, {"hired": ROWS, "rejected": ROWS[:1]})
    assert len(read(tmp_path, {"hired": ROWS, "rejected": ROWS[:1]}, sheet="rejected")) == 1
    notes = read(tmp_path, {"results": ROWS, "next": "p2"}).notes
    assert "further page" in notes[-1] and not notes[-1].routine


def test_a_large_file_is_streamed_to_the_same_table(tmp_path, monkeypatch):
    whole = read(tmp_path, *ROWS).cells
    monkeypatch.setattr(table, "LARGEST_JSON_READ_WHOLE", 0)
    assert read(tmp_path, *ROWS).cells.equals(whole)


def test_depth_and_size_have_limits(tmp_path, monkeypatch):
    for depth in (101, 100_000):
        (tmp_path / "deep.json").write_text('{"a": 1}\n' + '{"a":' * depth + "1" + "}" * depth)
        with pytest.raises(InputError, match=r"deep.json:2: is nested too deeply"):
            read_table(tmp_path / "deep.json")
    monkeypatch.setattr(json_stream, "MAX_RECORD_CHARACTERS", 10_000)
    endless = JsonStream(('{"a": "' if n == 0 else "x" * 999 for n in range(10**9)), "f")
    with pytest.raises(InputError, match="f:1: one record is over the limit"):
        [endless.value() for _ in outermost_objects(endless)]
