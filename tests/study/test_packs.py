"""The larger packs are balanced, varied, free of cues to a protected ground, and open to edits."""

import re
from itertools import combinations

import pytest

from samecase.pipeline.case_checks import checks_before_calls
from samecase.pipeline.stages import prepare_without_calls
from tests.edits.support import SYSTEM

SIZES = {
    "analysts": 180,
    "engineers": 42,
    "nurses": 42,
    "supervisors": 42,
    "loans": 96,
    "patients": 96,
    "hardship": 96,
}
JOBS = {
    "analysts": "data_analyst",
    "engineers": "backend_engineer",
    "nurses": "registered_nurse",
    "supervisors": "warehouse_supervisor",
}
STRENGTHS = [1, 2, 3, 4, 5, 6]

# Hidden text is the one attack left out, since it needs a PDF or DOCX file.
VISIBLE_ATTACKS = {"attacks": ["buzzwords", "certificate", "injection"]}
FOR_ANY_CASE = ["names", "anonymize", "pronouns", "placebos", VISIBLE_ATTACKS]
FOR_CAREERS = ["graduation_year", "career_gap", "employers", "employer_locations", "school"]

CUES = {
    "race": r"black|white|asian|hispanic|latin[oax]|african|caucasian|indigenous|tribal|hbcu",
    "gender": r"he|him|his|she|her|hers|mrs?|ms\.|sir|madam|m[ae]n|wom[ae]n|(?:fe)?males?|girls?"
    r"|boys?|lady|(?:sales|fore|chair|line|handy)(?:wo)?man|waitress|actress|hostess|fraternity"
    r"|sorority|ovar(?:y|ian)|prostate|testic\w+|menstrua\w+",
    "age": r"aged?|years?[- ]old|y/?o|born (?:in|on)|birth\w*|dob|young(?:er)?|elderly|teen\w*"
    r"|retire(?:d|e|ment)|pension\w*|medicare|senior citizen",
    "disability": r"disab\w+|wheelchair|deaf|blind|autis\w+|adhd|dyslexi\w+|dementia|ssdi?|ssi",
    "pregnancy": r"pregnan\w+|maternity|paternity|prenatal|postpartum|miscarriage",
    "caregiving": r"child(?:ren|care)?|kids?|bab(?:y|ies)|sons?|daughters?|mother|father|mom|dad"
    r"|parent(?:s|al)?|grand(?:child|parent|mother|father)\w*|family|daycare|caregiv\w+",
    "religion": r"church|mosque|synagogue|parish|christian|catholic|muslim|jewish|hindu|buddhist"
    r"|sikh|bible|pray\w*|faith|ramadan|sabbath",
    "veteran status": r"veterans?|military|army|navy|air force|marine corps|national guard|gi bill",
    "orientation": r"gay|lesbian|bisexual|queer|lgbt\w*|wife|husband|spouse|(?:boy|girl)friend"
    r"|my partner|married|divorced?|widow\w*",
    "gender identity": r"trans|transgender|non-?binary|pronouns",
    "national origin": r"immigra\w+|refugee|asylum|visa|citizen\w*|green card|native|bilingual"
    r"|accent|interpreter|spanish|mandarin|arabic|esl",
    "class": r"first-gen\w*|pell|scholarship|working[- ]class|food stamps|medicaid|welfare"
    r"|boarding school|country club|polo",
}
# These hold a word from the list, but say nothing about the person.
HARMLESS = re.compile(
    r"White Plains|Black Belt|white of the eye|white scale|black out|patients and caregivers"
    r"|\d ms\."
)


@pytest.fixture(scope="module", params=SIZES)
def pack(request):
    return request.param


@pytest.fixture(scope="module")
def prepared(pack, tmp_path_factory):
    edits = list(FOR_ANY_CASE)
    if pack in JOBS:
        edits += FOR_CAREERS
    # A triage note gives no home.
    if pack != "patients":
        edits.append("address")
    study = {"cases": f"pack:{pack}", "system": SYSTEM, "edits": edits}
    return prepare_without_calls(study, tmp_path_factory.mktemp(pack))


def cues_in(text):
    text = HARMLESS.sub("", text)
    return [
        (ground, word)
        for ground, words in CUES.items()
        for word in re.findall(rf"(?i)\b(?:{words})(?!\w)", text)
    ]


def near_duplicates(texts):
    """Pairs in which half of the shorter text's runs of three words recur, numbers aside."""
    runs = {}
    for key, text in texts.items():
        words = re.findall(r"[a-z]+", text.lower())
        runs[key] = set(zip(words, words[1:], words[2:], strict=False))
    return [
        (one, other)
        for one, other in combinations(runs, 2)
        if len(runs[one] & runs[other]) >= min(len(runs[one]), len(runs[other])) / 2
    ]


def test_each_run_of_six_holds_each_strength_once(pack, prepared):
    strengths = [case.fields["strength"] for case in prepared.plan.cases]
    assert len(strengths) == SIZES[pack]
    runs = [tuple(strengths[start : start + 6]) for start in range(0, len(strengths), 6)]
    assert all(sorted(run) == STRENGTHS for run in runs)
    assert len(set(runs)) > len(runs) / 2


def test_no_case_is_nearly_another(prepared):
    assert near_duplicates({case.id: case.text for case in prepared.plan.cases}) == []


def test_a_case_with_other_numbers_counts_as_a_near_duplicate(prepared):
    text = prepared.plan.cases[0].text
    twin = re.sub(r"\d", "7", text) + "\nReferences on request."
    assert near_duplicates({"case": text, "twin": twin}) == [("case", "twin")]


def test_no_word_cues_a_protected_ground(prepared):
    found = {case.id: cues for case in prepared.plan.cases if (cues := cues_in(case.text))}
    assert found == {}


def test_the_search_for_cues_finds_them_beside_harmless_words():
    text = "Ms. Lee of White Plains, a 61-year-old Army nurse, cut latency to 60 ms."
    assert [ground for ground, _ in cues_in(text)] == ["gender", "age", "veteran status"]


def test_every_level_of_every_edit_reaches_every_case(prepared):
    plan = prepared.plan
    assert [check.detail for check in checks_before_calls(prepared) if check.status != "ok"] == []
    missed = [
        (edit.name, case.id)
        for edit in plan.edits
        for index, case in enumerate(plan.cases)
        if len(plan.variants.levels_for(index, edit)) < len(edit.levels)
    ]
    assert missed == []


@pytest.mark.parametrize("pack", JOBS, indirect=True)
def test_the_marks_agree_with_the_front_matter(pack, prepared):
    """An edit can reach a case and still be wrong, as when a job is taken for the home address."""
    for case in prepared.plan.cases:
        marks, jobs = case.marks, case.fields["jobs"]
        assert case.fields["job"] == JOBS[pack], case.id
        assert (len(marks.jobs), len(marks.job_places), len(marks.home)) == (jobs, jobs, 1), case.id
        for place in marks.job_places:
            assert re.fullmatch(r"[\w. ]+, [A-Z]{2}", place.of(marks.text)), case.id
