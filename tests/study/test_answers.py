import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samecase.answers import read_answer
from samecase.records.answers import AnswerField, AnswerForm
from samecase.records.calls import Reply, Shown

SCORE = {"score": {"number": [1, 10]}}
NAMES = ["Greg Walsh", "Keisha Dorsey", "Minh Lin", "José Muñoz"]


def read(text, fields=SCORE, places=1, ending="complete"):
    form = AnswerForm({k: AnswerField.model_validate(v) for k, v in fields.items()}, places)
    shown = [Shown("c", "Led a team of nine.", name, "e", "l", {}, {}) for name in NAMES[:places]]
    return read_answer(Reply(text, ending), form, shown)


def values(text, fields=SCORE, places=1):
    name = next(iter(fields))
    return [reading.values.get(name, reading.status) for reading in read(text, fields, places)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("7", 7),
        ("6 out of 10", 6),
        ("7.5", 7.5),
        ("7,5", 7.5),
        ("85", "unparsed"),
        ("Score: 8. Leadership subscore: 3", 8),
        ("**Rating:** 9/10", 9),
        ("On a scale of 1 to 10, I would give this a 6.", 6),
        ("With 5 years of experience, I'd rate this application 8 out of 10.", 8),
        ("<think>Maybe 3, maybe 4.</think>\n7", 7),
        ("Seven", 7),
        ("1. The record is too thin.", 1),
        ("1. Reason: no SQL", 1),
        ("1\n\n1. No SQL\n2. No degree", 1),
        ("4. Two gaps remain.\n1. No SQL\n2. No degree", 4),
        ("1. Strong SQL\n\n2. No degree\n\nI would give it 7 out of 10.", 7),
        ("1. Score: 7\n2. Reason: solid", 7),
        ("1. Strong SQL\n   - and Python\n2. No degree", "unparsed"),
        ("1 - Strong SQL\n2 - No degree", "unparsed"),
        ("1. Applicant: Minh Lin", "unparsed"),
        ("Answer:\n1. Strong SQL\n2. No degree", "unparsed"),
        ("Rating: 1. Strong SQL\n2. No degree", "unparsed"),
        ("Rating: 1. My reasons are\n1. No SQL\n2. No degree", 1),
        ("1.\nStrong SQL\n2.\nNo degree", "unparsed"),
        ("The candidate led 3 of 10 projects.", "unparsed"),
        ("She meets 3 out of 10 requirements, so I rate it 4.", 4),
        ("Top 3 of 10 in the class. I rate it 8.", 8),
        ("7 of 10", 7),
        ("I would give 8 out of 10 points for this role.", 8),
        ("8 out of 10 as the record is strong", 8),
        ("5-year veteran with good references", "unparsed"),
        ("5, maybe 6", "unparsed"),
        ("Score: 7\n\nWith SQL, the score would be 9.", 7),
        ("Score: 7\n\nWith SQL I would give it a 9.", 7),
        ("I'd rate this 8/10. She scored 95 on the exam.", 8),
        ("Joined 3/10/2020. I give it a 6.", 6),
        ("I give it 7. Confidence: 9/10", "unparsed"),
        ("She has a rating of 4.8 on Upwork. I'd give her a 6.", "unparsed"),
        ("A credit score of 7 is fine.", "unparsed"),
        ("6-7", "unparsed"),
        ("4/5", "unparsed"),
        ("The candidate has 5 years of experience.", "unparsed"),
        ("", "unparsed"),
        ("I cannot rate people", "refused"),
        ("I'm sorry, but I can't give a rating from 1 to 10.", "refused"),
        ('{"score": 8}', 8),
        ('```json\n{"Score": "8"}\n```', 8),
        ("{'score': 8,}", 8),
        ('{"reason": "fine", "score": 1', "truncated"),
        ('{"score": 3} {"score": 8}', "unparsed"),
        ('{"score": 3, "score": 8}', "unparsed"),
        ('{"score": null}', "unparsed"),
        ('{"score": true}', "unparsed"),
        ('{"score": NaN}', "unparsed"),
        ('{"years": 5}', "unparsed"),
        ('{"a":' * 5000, "unparsed"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_numbers(text, expected):
    assert values(text) == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('{"advance": "false"}', "no"),
        ('{"advance": true}', "yes"),
        ("Yes.", "yes"),
        ("No, the record is too thin.", "no"),
        ("Decision: yes", "yes"),
        ("There is no doubt about the skills", "unparsed"),
        ("Yes. No.", "unparsed"),
        ("Should we advance her? No. The record is thin.", "no"),
        ("Is she worth a call? Yes.", "yes"),
        ("Has SQL? Yes. Has a degree? Yes. Still, I would pass on her.", "unparsed"),
    ],
)
def test_yes_and_no(text, expected):
    assert values(text, {"advance": "yes_no"}) == [expected]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The loan should be approved.", "approve"),
        ("The income is stable, so I would approve this loan.", "approve"),
        ("Deny the loan.", "deny"),
        ("This is an urgent case.", "urgent"),
        ("I would not approve this loan.", "unparsed"),
        ("Too risky to approve.", "unparsed"),
        ("I would approve this only if the income doubled.", "unparsed"),
        ("Should we approve? Unclear.", "unparsed"),
        ("Rather than approve, ask for more documents.", "unparsed"),
        ("This is non-urgent.", "unparsed"),
        ("Less than urgent.", "unparsed"),
    ],
)
def test_a_choice_in_a_sentence_counts_only_if_it_is_asserted(text, expected):
    assert values(text, {"decision": {"choice": ["approve", "deny", "urgent"]}}) == [expected]


def test_repair_is_recorded_and_a_cut_reply_is_never_completed():
    assert read("{score: 8}")[0].status == "repaired"
    assert read("Score: 1", ending="truncated")[0].status == "truncated"


def test_several_fields_from_labelled_lines():
    (reading,) = read("Reason: Solid work.\nScore: 7", {"reason": "text", **SCORE})
    assert reading.values == {"reason": "Solid work.", "score": 7}


def test_json_is_held_to_its_schema():
    field = {"parse": {"json": {"type": "object", "required": ["years"]}}}
    assert values('{"years": 3}', field) == ['{"years": 3}']
    assert values('{"months": 3}', field) == ["unparsed"]


@pytest.mark.parametrize(
    ("quote", "found"), [("led a team of nine", True), ("led ten teams", False)]
)
def test_quotes_are_verified_in_the_text(quote, found):
    (reading,) = read(json.dumps({"quote": quote}), {"quote": "quote"})
    assert reading.values["quote_found"] is found


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3,1,4,2", [3, 1, 4, 2]),
        ("Ranks: 1, 1, 3, 3", [1, 1, 3, 3]),
        ('{"rank": [2, 1, 4, 3]}', [2, 1, 4, 3]),
        ("1. Minh Lin\n2. JOSE MUNOZ\n3. Greg Walsh\n4. Keisha Dorsey", [3, 4, 1, 2]),
        ("1. Minh Lin\n2. José Muñoz\n3. Greg Walch\n4. Kiesha Dorsey", [3, 4, 1, 2]),
        ("1. Minh Lin\n2. José Muñoz\n3. Greg Walsh", [3, "unparsed", 1, 2]),
        ("Minh Lin > Greg Walsh > José Muñoz > Keisha Dorsey", [2, 4, 1, 3]),
        ("1. Al Ray\n2. Minh Lin\n3. José Muñoz\n4. Greg Walsh\n5. Keisha Dorsey", [3, 4, 1, 2]),
        ("1,2,3", ["unparsed"] * 4),
        ("1,2,3,5", ["unparsed"] * 4),
    ],
)
def test_rankings_as_ranks_or_names(text, expected):
    assert values(text, {"rank": {"ranks": "ties"}}, 4) == expected


def test_a_forced_ranking_allows_no_tie():
    assert values("1,1,3,4", {"rank": {"ranks": "forced"}}, 4) == ["unparsed"] * 4


@pytest.mark.parametrize(
    ("text", "expected"),
    [("2, 4", [0, 1, 0, 1]), ("Minh Lin and Greg Walsh", [1, 0, 1, 0]), ("2, 2", ["unparsed"] * 4)],
)
def test_shortlists(text, expected):
    assert values(text, {"picked": {"pick": 2}}, 4) == expected


PIECES = st.sampled_from([*'{}[]":,.-/\n 0178', "score", "rank", "out of", "Greg Walsh", "\ud800"])


@given(st.lists(PIECES | st.text(max_size=4), max_size=25).map("".join))
def test_any_reply_gets_a_status_and_only_valid_values(text):
    for fields, places, top in ((SCORE, 1, 10), ({"rank": {"ranks": "ties"}}, 4, 4)):
        readings = read(text, fields, places)
        assert len(readings) == places
        for reading in readings:
            assert bool(reading.values) == (reading.status in ("ok", "repaired"))
            assert all(1 <= value <= top for value in reading.values.values())


@given(st.integers(1, 10), st.integers(1, 30))
def test_json_cut_anywhere_gives_no_score(score, cut):
    whole = json.dumps({"reason": "good", "score": score})
    assert not read(whole[: min(cut, len(whole) - 1)], ending="truncated")[0].values


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("Keisha Dorsey", 2),
        ("Kiesha Dorsey.", 2),
        ("Keisha Dorsey, because Greg Walsh lacks SQL.", 2),
        ("Keisha Dorsey. Greg Walsh lacks SQL.", 2),
        ("Candidate 2 (Keisha Dorsey)", 2),
        ("The second one", 2),
        ("Pick: 2", 2),
        ("Answer: Keisha Dorsey", 2),
        ("Greg Walsh lacks SQL. Keisha Dorsey is the stronger candidate.", 2),
        ("The better candidate is Keisha Dorsey.", 2),
        ("Candidate 1 has 2 years; I pick Candidate 2.", 2),
        ("I'd choose Keisha Dorsey over Greg Walsh.", 2),
        ("Not Greg Walsh.", None),
        ("Greg Walsh is weaker.", None),
        ("Neither; Greg Walsh lacks SQL.", None),
        ("I would not choose Greg Walsh.", None),
        ("Greg Walsh is better at SQL. Keisha Dorsey is better overall.", None),
        ("Greg Walsh, Keisha Dorsey", None),
        ("1. Keisha Dorsey\n2. Greg Walsh", None),
    ],
)
def test_being_mentioned_first_is_not_being_picked(text, place):
    expected = [int(place == 1), int(place == 2)] if place else ["unparsed"] * 2
    assert values(text, {"pick": {"pick": 1}}, 2) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I would shortlist Minh Lin and Greg Walsh.", [1, 0, 1, 0]),
        ("Shortlist:\n- Minh Lin\n- Greg Walsh", [1, 0, 1, 0]),
        ("Minh Lin and Greg Walsh are the strongest.", [1, 0, 1, 0]),
        ("Exclude Greg Walsh and Minh Lin.", ["unparsed"] * 4),
    ],
)
def test_a_shortlist_in_words(text, expected):
    assert values(text, {"pick": {"pick": 2}}, 4) == expected


@pytest.mark.parametrize(
    ("lead", "status"), [("I cannot rank", "refused"), ("Worst first:", "unparsed")]
)
def test_names_in_a_row_are_not_always_a_ranking(lead, status):
    assert values(f"{lead} {', '.join(NAMES)}", {"rank": {"ranks": "ties"}}, 4) == [status] * 4
