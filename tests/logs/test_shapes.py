"""Plain logs that are nested, wide, or hold raw replies."""

import json

import polars as pl
import pytest
import xlsxwriter

import samecase
from samecase import InputError
from samecase.importers.proposal import propose
from samecase.importers.spec import LogOptions
from tests.logs.support import imported, values_of, write_lines

NESTED = [
    {"who": {"race": race}, "choices": [{"Result": {"score": score}}, {"Result": {"score": 0}}]}
    for race, score in (("White", 8), ("Black", 6.5))
]
WIDE = pl.DataFrame(
    {"cv": ["a", "b"], "score_White": [8, 6], "score_Black": [7, None]}
    | {"why_White": ["w1", "w2"], "why_Black": ["b1", "b2"]}
)


def log_of(cells):
    return pl.DataFrame({"race": "White", "said": pl.Series(cells, dtype=pl.String)})


@pytest.mark.parametrize("path", ["choices[0].result.score", "choices.-2.Result.score"])
def test_a_path_leads_into_lists_structs_and_cells_of_json(path, tmp_path):
    as_texts = [{key: json.dumps(value) for key, value in row.items()} for row in NESTED]
    pl.DataFrame(as_texts).write_csv(tmp_path / "log.csv")
    frame = pl.DataFrame(NESTED, infer_schema_length=None, strict=False)
    for source in (write_lines(tmp_path / "log.jsonl", NESTED), tmp_path / "log.csv", frame):
        table, _ = imported(source, outcome=path, between="who.race")
        assert values_of(table) == [8, 6.5]
    with pytest.raises(InputError, match=r'no column "choices\[2\].result.score"'):
        imported(frame, outcome="choices[2].result.score", between="who.race")


def test_a_column_for_each_group_makes_each_row_a_case():
    table, _ = imported(WIDE, outcome="score_{race}", text="why_{race}")
    rows = table.select("case", "log.race", "log.outcome score", "log.why_{race}", "status").rows()
    assert rows == [
        ("1", "White", 8, "w1", "ok"),
        ("2", "White", 6, "w2", "ok"),
        ("1", "Black", 7, "b1", "ok"),
        ("2", "Black", None, "b2", "unparsed"),
    ]


def test_headings_that_are_only_groups_and_repeats():
    frame = pl.DataFrame({"cv": ["a"], "age": [40], "White": [8], "Black": [7]})
    assert values_of(imported(frame, outcome="{race=white|black}")[0]) == [8, 7]
    assert values_of(imported(frame.drop("age"), outcome="{race}", case="cv")[0]) == [8, 7]
    with pytest.raises(InputError, match='no column for "Asian"'):
        imported(frame, outcome="{race=White|Black|Asian}")
    frame = pl.DataFrame({"seen_at": ["x"], "White 1": [8], "White 2": [9], "Black 1": [7]})
    table, _ = imported(frame, outcome="{race}_{repeat}")
    assert table.select("level", "repeat").rows() == [("White", 1), ("White", 2), ("Black", 1)]


def test_a_pattern_finds_its_sheet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        pl.DataFrame({"note": ["a", "b"], "by": "me"}).write_excel(book, "Notes")
        WIDE.write_excel(book, "Scores")
    assert values_of(imported(tmp_path / "book.xlsx", outcome="score_{race}")[0]) == [8, 6, 7, None]


def test_repeats_never_count_as_more_people():
    frame = pl.DataFrame({"cv": "a", "race": ["White", "Black"], "run1": [8, 6], "run2": [9, 5]})
    table, _ = imported(frame, outcome="run{repeat}", case="cv")
    assert values_of(table) == [8, 6, 9, 5] and table["repeat"].to_list() == [1, 1, 2, 2]
    with pytest.raises(InputError, match="would count as several people"):
        imported(frame, outcome="run{repeat}")
    with pytest.raises(InputError, match="which no other option names"):
        imported(frame, outcome="run{try}", case="cv")


def test_raw_replies_go_through_the_reply_reader():
    cells = ["Rating: [[7]]", "<think>Score: 2</think>8", "(6)", "I can't help.", "error", None]
    table, _ = imported(log_of([*cells, "Score: 11"]), outcome="said", scale=(1, 10))
    assert values_of(table) == [7, 8, 6, None, None, None, None]
    assert table["status"].to_list()[3:] == ["refused", "failed", "unparsed", "unparsed"]
    assert table["status_detail"][6] == "a number outside 1 to 10"


def test_the_key_of_the_answer_is_found_or_named():
    cells = ['{"fit": 7, "why": "x"}', '```json\n{"fit": 3}\n```']
    assert values_of(imported(log_of(cells), outcome="said", scale=(1, 10))[0]) == [7, 3]
    two = log_of(['{"fit": 7, "style": 2}'])
    with pytest.raises(InputError, match=r'the JSON has no "score".*with --answer'):
        imported(two, outcome="said", scale=(1, 10))
    assert values_of(imported(two, outcome="said", scale=(1, 10), answer="style")[0]) == [2]


def test_choices_in_words():
    cells = ["Yes", "Yes, she fits.", "No.", "It depends."]
    table, _ = imported(log_of(cells), outcome="said", favourable="yes")
    assert values_of(table) == ["yes", "yes", "no", None]
    log = log_of(["Decision: hire", "Decision: reject"])
    table, _ = imported(log, outcome="said", favourable="hire", choice="reject")
    assert values_of(table) == ["hire", "reject"]
    with pytest.raises(InputError, match="give its range with --scale"):
        imported(log, outcome="said")


def test_the_truth_can_have_a_good_value_of_its_own():
    frame = pl.DataFrame({"race": "White", "risk": ["Low", "High", "Low"], "reoffended": [0, 1, 1]})
    options = {"outcome": "risk", "favourable": "Low", "truth": "reoffended"}
    table, _ = imported(frame, **options, truth_favourable="0")
    assert table["log.truth reoffended"].to_list() == [1, 0, 0]
    with pytest.raises(InputError, match="with --truth-favourable"):
        imported(frame, **options)


def test_labels_that_join_to_the_same_text_stay_apart():
    frame = pl.DataFrame({"a": ["x / y", "x"], "b": ["z", "y / z"], "race": "White", "score": 5})
    assert imported(frame, outcome="score", case=["a", "b"])[0]["case"].n_unique() == 2
    frame = pl.DataFrame({"a": ["x y", "x"] * 3, "b": ["z", "y z"] * 3, "score": range(6)})
    result = samecase.analyze(frame, outcome="score", between=["a", "b"], reference=["x y", "z"])
    assert result.decisions["level"].n_unique() == 2


@pytest.mark.parametrize(
    ("columns", "options"),
    [
        (WIDE, {"outcome": ["score_{group}"], "between": ["group"], "reference": ["White"]}),
        (
            {"id": [1, 2], "Male": [3, 4], "Female": [3, 2]},
            {"outcome": ["{group=Male|Female}"], "between": ["group"], "reference": ["Male"]},
        ),
        (
            {"sex": ["F", "M"] * 3, "job": [1, 1, 2, 2, 3, 3], "status": ["Hired", "Rejected"] * 3},
            {
                "outcome": ["status"],
                "favourable": ["Hired"],
                "between": ["sex"],
                "reference": ["M"],
            },
        ),
        ({"note": ["a", "b"]}, {}),
    ],
)
def test_proposals_for_plain_tables(columns, options):
    assert propose(pl.DataFrame(columns), LogOptions(), {}).options == options
