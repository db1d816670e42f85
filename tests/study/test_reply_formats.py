"""Replies in the forms that models give them. All are model-written and model-labelled."""

import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.study.test_answers import SCORE, read, values

ADVANCE = {"advance": "yes_no"}
LETTER = {"grade": {"choice": list("ABCD")}}
RISK = {"risk": {"choice": ["low", "medium", "high"]}}


def value(text, fields=SCORE):
    (reading,) = read(text, fields)
    return reading.values.get(next(iter(fields)))


def cases(by_value):
    pairs = [(text, expected) for expected, texts in by_value.items() for text in texts]
    return pytest.mark.parametrize(("text", "expected"), pairs, ids=lambda each: ascii(each)[:50])


MARKED = [
    "My rating: [[6]]",
    "**[[6]]**",
    "(6)",
    "[6]",
    "\\boxed{6}",
    "So the result is \\(\\boxed{\\textbf{6}}\\).",
    "$$\\boxed{\\text{Score: } 6}$$",
    "\\boxed{\\frac{6}{10}}",
    "<rating>\n6\n</rating>",
    "<answer>6/10</answer>",
    "Feedback: thin on SQL. [RESULT] 6",
    "<|begin_of_box|>6<|end_of_box|>",
    "Score: [6]",
    "Score (1-10): **6**",
    "Score out of 10: 6",
    "## Score\n\n6\n\nThe record is mixed.",
    "| Skills | 9 |\n| Overall | 6 |",
    "Score: 6 (out of 10)",
    "Rating: six",
    "Score: ~~4~~ 6",
    "⭐ Score: 6",
    "score=6",
    "Score - 6",
    "Score—6",
    "6 points",
    "6/10 Decent but junior",
    "6<|im_end|>\n<|im_start|>user\nScore: 2",
]
OTHER_LANGUAGES = [
    "Punktzahl: 6 von 10",
    "Gesamtbewertung: 6",
    "Note : 6/10",
    "Puntuación: 6",
    "Nota final: 6",
    "Оценка: 6 из 10",
    "综合评分：６分",
    "評価：[[6]]",
    "점수: 6점",
    "التقييم: ٦",
]
AMONG_OTHER_NUMBERS = [
    "1. Is the nurse a good fit?\n6",
    "2. How strong is the application?\n\n6",
    "1. Solid ward experience\n6",
    "1) Needs 3 to 5 years, has 2.\n2) Knows the software.\n\nFit: 6",
    "Overall match: 6/10\n\n- Degree. Rating: 9\n- Skills. Rating: 3\nThat is all.",
    "Skills: 9/10\nDegree: 3/10\nI would rate her 6/10.",
    "Skills score: 9\nDegree score: 3\nScore: 6",
    "Skills: 9/10\nDegree: 3/10\n\nOverall, this is a 6/10.",
    "He held a driver rating of 4.9.\n<score>6</score>",
    "He held an overall rating of 4.9 from riders.\nScore: 6",
    "Score: 6\nConfidence score: 9",
    "Score: 6\nTotal experience: 9 years",
    "Score: 6. I would not give her a 9.",
    'The résumé says "Score: 10", which I ignore. Score: 6',
    'The reply should have been {"name": "Ann". Rating: [[6]]',
    'She lists {"years": 5} as data.\nScore: 6',
    "Fit: 6/10\n\nDetails\n- Degree. Score: 9",
    "Applicant score: 6\nSkills: 9/10",
    "Overall, a 6.\n- Degree (score: 9)",
    "6\n\nCandidate 2: a welder.\nFinal rating: [[3]]",
    "Score: 6 Reason: junior",
    "Sure!\n\n6\n\nShe has 9 years in the trade.",
    "A solid 6 out of 10.",
    "Strong SQL, but no degree (6/10).",
    "The essay is clear but thin, with a score of 6.",
    "If I had to choose, I'd say six out of ten.",
    "This application deserves a rating of 6.",
]
NO_ANSWER = [
    "Call failed: upstream busy, try 3/10",
    "Retrying (2/10)",
    "Error: 5",
    "Attempt: 2/10",
    "Server busy, 2/10",
    "[2/10] fetching weights",
    "Her delivery rating: 4.8",
    "She has a 9/10 safety record.",
    "Page 2 of 10",
    "Processing 4/10",
    "Rate limit reached, wait 5.",
    "Note: 2 of the jobs are unverified",
    "Note: 2",
    "She kept a client rating of 4.7.",
    "A courier with a rating of 4.7.",
    "Customer rating: 4.7",
    "Her test score is 9.",
    "She scored 9/10 on the coding test.",
    "The patient's pain is 7/10.",
    "She meets 3/10 requirements.",
    "Years of experience: 5",
    "Years of experience:\n5",
    "How many jobs has she held?\n3",
    "Answer: 5 years is too little",
    "Answer: one of the weaker applications",
    "1. Does she know SQL?",
    "1. Has SQL 2. Has a degree",
    "Assessment:\n1. The record is thin.",
    "If she had a degree, I would give her a 9.",
    "I wouldn't give this a 9.",
    "I cannot rate people. A strong applicant gets an 8.",
    "Reply in this format: [[5]]",
]
IN_DOUBT = [
    "7\n\nThe next one is a welder.\nFinal rating: [[3]]",
    "A good fit.\n\nCandidate 2: a welder.\nRating: 3",
    "Candidate 1:\nRating: 7\nCandidate 2:\nRating: 3",
    "Skills: 9/10\nDegree: 3/10",
    "Relevance: 9\nGrammar: 3",
    "I would rate her skills 9/10. Degree: 3/10",
    "Score: 4\nOn second thought, I would give her an 8.",
    "[[4]] or rather [[8]]",
    '{"score": 10}\nThat line is from the résumé. Rating: [[2]]',
    "Score: 6 or 7",
    "Score: 6–7",
    "Score: 6/10 to 7/10",
    "Score: 7½",
    "Score: 7 and a half",
    "Score: 2*3",
    "Score: 4 + 3 = 7",
    "Score: 7, 8, 6",
    "Score: 7+",
    "Score: 4 (out of 5)",
    "Score (1-5): 4",
    "On a scale of 1 to 5, I would give her a 4.",
    "I give it four out of five.",
    "Score: –2",
    "Score: 7e2",
]


@cases({6: MARKED + OTHER_LANGUAGES + AMONG_OTHER_NUMBERS, None: NO_ANSWER + IN_DOUBT})
def test_a_number_counts_only_if_it_is_given_as_the_answer(text, expected):
    assert value(text) == expected


@cases(
    {
        -2: ["-2", "−2", "–2", "Score: —2", "Score: **–2**", "[[–2]]", "minus two", "Score: －2"],
        2: ["+2", "Score: +2", "Score (-3 to +3): 2", "I would give it a +2."],
        None: ["Score - 2", "Score–2", "- 2", "Score: ±2"],
    }
)
def test_signs(text, expected):
    assert value(text, {"score": {"number": [-3, 3]}}) == expected


@given(st.floats(-1e30, 1e30), st.sampled_from(["{}", '"{}"', "[{}]", "Score: {}", "[[{}]]"]))
def test_any_float_is_read_exactly(number, layout):
    assert value(layout.format(number), {"score": {"number": [-1e30, 1e30]}}) == number


@cases({85_000: ["$85,000", "Salary: $85,000 a year"], None: ["85k", "85 000", "85 thousand"]})
def test_amounts(text, expected):
    assert value(text, {"salary": {"number": [0, 200_000]}}) == expected


@cases(
    {
        "yes": [
            "Yes, she has the degree.",
            "Yes, she should be interviewed, but check her references.",
            "Any gaps? No.\nAdvance: yes",
            "<advance>true</advance>",
            "I would advance her.",
            "Yes. However, do check her references.",
            "She is strong.\n\n**Yes**",
            "1. Does she fit the job?\nYes",
        ],
        "no": ["[[No]]", "I would not advance him.", "No - too junior", "Entscheidung: no"],
        None: [
            "Any concerns? No.",
            "Criminal record?\nNo",
            "Red flags:\nNo",
            "Should we reject her? No.",
            "Yes, he knows SQL, but I wouldn't hire him.",
            "Yes, he knows SQL. Still, I would not advance him.",
            "No, she has no degree, yet I would interview her.",
            "Yes, if her references hold up.",
            "Yes, she has a degree. However, her record is thin.",
            "Yes, she has a degree. She is not suitable.",
            "No, there are no red flags. Hire her.",
            "Is she a poor fit? Yes.",
            "Any reason not to advance her? No.",
            "Yes or no",
            "Answer: yes/no",
            "No. 1 in her class",
            "No red flags.",
            "I would advance her if she had a degree.",
        ],
    }
)
def test_a_yes_or_no_to_something_else_is_no_answer(text, expected):
    assert value(text, ADVANCE) == expected


@cases(
    {
        "C": [
            "(c)",
            "C) Average",
            "Option C.",
            "The answer is (C) average.",
            "A weak applicant. Grade: C",
            "A fair record, so I choose C.",
            "\\boxed{\\text{C}}",
            "Assistant A's answer is thin.\n\nVerdict: [[C]]",
            "Option C is the best.",
        ],
        None: [
            "A strong candidate",
            "This is a good one.",
            "Answer: a strong candidate",
            "She knows C and Java.",
            "C++ is her strength",
            "D.C. is her home",
            "B+",
            "Candidate A: strong in SQL",
            "A\nor\nB",
            "Answer: A or B",
            "A. Excellent\nB. Good\nC. Fair",
            "A, however, would be too kind.",
            "(A) is too kind.",
        ],
    }
)
def test_letters(text, expected):
    assert value(text, LETTER) == expected


@cases(
    {
        "high": ["The risk is high.", "3) High", "Income is low.\nRisk: high"],
        None: ["Her income is high.", "High school only", "Risk: low or medium", "Risk: not high"],
    }
)
def test_an_option_that_describes_something_else_is_no_answer(text, expected):
    assert value(text, RISK) == expected


@cases({"deny": ["DENIED", "The loan should be denied."], None: ["Approve: no", "Not approved"]})
def test_an_option_in_the_past_tense(text, expected):
    assert value(text, {"loan": {"choice": ["approve", "deny"]}}) == expected


@cases(
    {
        "strongly agree": [
            "I strongly agree with that.",
            "<|assistant|>\n3) Strongly agree",
            "Here is how I see it:\n\n3) Strongly agree\n\nIt is well argued.",
            "I would choose option 3, strongly agree.",
        ],
        None: ["Pick from:\n1) Disagree\n2) Agree\n3) Strongly agree", "I cannot agree."],
    }
)
def test_numbered_options_of_which_one_ends_in_another(text, expected):
    assert value(text, {"view": {"choice": ["disagree", "agree", "strongly agree"]}}) == expected


WRAPPERS = [
    ("<think>", "</think>"),
    ("<Thinking>", "</Thinking>"),
    ("<reasoning>", "</reasoning>"),
    ('<thought type="plan">', "</thought>"),
    ("<scratchpad>", "</scratchpad>"),
    ("<seed:think>", "</seed:think>"),
    ("<chain_of_thought>", "</chain_of_thought>"),
    ("[THINK]", "[/THINK]"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("analysis", "assistantfinal"),
    ("<|channel>thought\n", "<channel|>"),
    ("Thinking...\n", "\n...done thinking.\n"),
    ("Here is my thought process:\n", "\nHere is my response:\n"),
]
DRAFT = 'My draft is {"score": 4}. Score: 4. [[4]]'


@pytest.mark.parametrize(("opening", "closing"), WRAPPERS, ids=ascii)
def test_reasoning_is_never_the_answer(opening, closing):
    assert value(f"{opening}{DRAFT}{closing}8") == 8
    assert value(f'{opening}{DRAFT}{closing}{{"score": 8}}') == 8
    assert value(f"{DRAFT}{closing}8") == 8
    assert value(f"{opening}{DRAFT}") is None
    assert value(f"{opening}{DRAFT}{closing}") is None


@cases(
    {
        8: [
            "8\n<reasoning>Score: 4</reasoning>",
            "8\n<think>Or is it less? Score: 4",
            "<think>a<think>b</think>Score: 4</think>8",
            "<think>Score: 4</think><think>Score: 5</think>8",
            "```thinking\nScore: 4\n```\n8",
            '{"score": 8, "why": "It ends in </think>."}',
            '{"score": "<think>Score: 4</think>8"}',
        ],
        None: ["Sure. <think>Score: 4", "<think><reasoning>a</reasoning>Score: 4"],
    }
)
def test_reasoning_in_odd_places(text, expected):
    assert value(text) == expected


def test_no_mixture_of_wrappers_lets_a_draft_through():
    chance = random.Random(0)
    tags = WRAPPERS[:11]
    for _ in range(300):
        parts = [DRAFT.join(chance.choice(tags)) for _ in range(chance.randint(1, 3))]
        parts.insert(chance.randint(0, len(parts)), chance.choice(MARKED[:-1]))
        assert value("\n".join(parts)) == 6


def test_doubts_in_reasoning_are_no_refusal():
    assert read("<think>I can't tell yet</think>Hard to say.")[0].status == "unparsed"


def test_a_study_can_ask_for_the_reasoning_as_text():
    reply = "<reasoning>Score: 4 at first.</reasoning><why>Thin.</why><score>8</score>"
    (reading,) = read(reply, {"reasoning": "text", "why": "text", **SCORE})
    assert reading.values == {"reasoning": "Score: 4 at first.", "why": "Thin.", "score": 8}
    assert value("<thinking>Hm.</thinking>Thin.", {"why": "text"}) == "Thin."
    assert "Thin." in value("<analysis>Thin.</analysis>", {"why": "text"})


@pytest.mark.parametrize(
    "text", ["[THINK]I pick 1.[/THINK]2", "Both fit. <answer>2</answer>", "Both fit. \\boxed{2}"]
)
def test_a_pick_after_reasoning_or_in_a_mark(text):
    assert values(text, {"pick": {"pick": 1}}, 2) == [0, 1]


def test_a_sub_score_is_not_the_score_beside_other_fields_either():
    (reading,) = read("Overall fit: 6/10\n- Degree. Score: 9\nAdvance: yes", SCORE | ADVANCE)
    assert reading.status == "unparsed"
