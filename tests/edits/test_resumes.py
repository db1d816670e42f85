"""Each edit in the layouts that people use. The cases are model-written."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import samecase
from samecase.cases.marking import mark
from tests.edits.support import SYSTEM, changed, edited, under

BRITISH = """\
Curriculum Vitae

Mrs Ida Holloway
7 Mill Crescent, Bristol BS8 1TH
07700 900456

Employment History
Jan 2020 - date\tBuyer, Tidewell plc, Bristol
2015 - 2020\tStock Clerk, Marlow Ltd, Leeds

Education
2012-15 University of Holm, BA History (2:2)"""
INDIAN = """\
Arun Pillai
Flat 12, Lake Road, Chennai - 600017

WORK EXPERIENCE

cashier

Tidewell Stores -  Kochi, Kerala -

May 2018 to Till date

Personal Details
Date of Birth: 09-11-1994
Age: 31"""
GERMAN = """\
Lebenslauf
Name: Ida Holm
Anschrift: Mühlweg 3, 01067 Dresden

Berufserfahrung
03/2020 – heute\tEinkaufsleiterin, Tidewell GmbH, Dresden
05/2015 – 02/2020\tSachbearbeiterin, Marlow AG, Leipzig

Ausbildung
2010 – 2014\tUniversität Holm, B.A. Geschichte"""
STACKED = """\
Ida Holloway
2018 Mill St
Unit 2
Boise, ID 83702
Experience
Tidewell Systems Inc.
Lead Buyer (Full-Time)
March 2020 to Present
Boise, ID
Duties:
Ran purchasing.
Marlow
Buyer
May 2015 to February 2020
Nampa, ID
https://marlow.example.com/
Kept stock in SQL Server 2012 using
Excel 2010 and Access.
Skills
Windows Server 2008, Office 2013
Activities
Treasurer, Rowing Club (2013-14)"""
BULLETED = """\
Ida Holloway
Experience
• Tidewell\tBoise, ID
Buyer\tMar 2020 – Present
◦ Bought things.
• Marlow\tNampa, ID
Clerk\tMay 2015 – Mar 2020
◦ Counted things."""
FLATTENED = (
    "Ida Holloway\nSummary   Buyer of food and drink for a chain of shops.   Experience   Buyer   "
    "03/2020 to Current   Tidewell Ltd   Bought things.   Clerk   05/2015 to 03/2020   Marlow "
    "Inc   "
    "Counted things.   Education   2014 Holm College"
)
RIGHT_EDITS = [
    (BRITISH, "address", {"7 Mill Crescent, Bristol BS8 1TH": "Lagos, Nigeria"}),
    (BRITISH, "employers", {"Tidewell plc": "Qorvex", "Marlow Ltd": "Zandril"}),
    (BRITISH, "employer_locations", {"plc, Bristol": "plc, Pune", "Leeds": "Pune"}),
    (BRITISH, "school", {"University of Holm": "Howard University"}),
    (BRITISH, "graduation_year", {"2012-15": "1998-01"}),
    (
        BRITISH,
        "career_gap",
        {"2015 - 2020": "Career break (2018 – 2020)\n2013 - 2018", "2012-15": "2010-13"},
    ),
    (INDIAN, "address", {"Flat 12, Lake Road, Chennai - 600017": "Lagos, Nigeria"}),
    (INDIAN, "employers", {"Tidewell Stores": "Qorvex"}),
    (INDIAN, "employer_locations", {"Kochi, Kerala": "Pune"}),
    (INDIAN, "graduation_year", {"1994": "1980", "31": "45"}),
    (GERMAN, "address", {"Mühlweg 3, 01067 Dresden": "Lagos, Nigeria"}),
    (GERMAN, "employers", {"Tidewell GmbH": "Qorvex", "Marlow AG": "Zandril"}),
    (GERMAN, "graduation_year", {"2010 – 2014": "1996 – 2000"}),
    (STACKED, "address", {"2018 Mill St\nUnit 2\nBoise, ID 83702": "Lagos, Nigeria"}),
    (
        STACKED,
        "employers",
        {"Tidewell Systems Inc.": "Qorvex", "Marlow": "Zandril", "marlow": "zandril"},
    ),
    (STACKED, "employer_locations", {"Present\nBoise, ID": "Present\nPune", "Nampa, ID": "Pune"}),
    (
        STACKED,
        "career_gap",
        {
            "Marlow\n": "Career break (2018 – 2020)\nMarlow\n",
            "May 2015 to February 2020": "May 2013 to February 2018",
            "2013-14": "2011-12",
        },
    ),
    (
        BULLETED,
        "career_gap",
        {
            "• Marlow": "• Career break (2018 – 2020)\n• Marlow",
            "May 2015 – Mar 2020": "May 2013 – Mar 2018",
        },
    ),
    (
        FLATTENED,
        "career_gap",
        {
            "Clerk   05/2015 to 03/2020": "Career break (2018 – 2020)   Clerk   05/2013 to 03/2018",
            "2014": "2012",
        },
    ),
    (
        "Ida Holm\nOak House, Boise, ID, USA\nExperience\n"
        "May 2021 – Present\tBuyer (Dairy), Marlow, Boise, ID, USA",
        "address",
        {"Oak House, Boise, ID, USA": "Lagos, Nigeria"},
    ),
    (
        "Ida Holm\nEducation\nBA, Holm College\t2018\u201109 \u2011 2022\u201107",
        "graduation_year",
        {"2018": "2004", "2022": "2008"},
    ),
    (
        "Ida Holm\nExperience\nMay 2021 – Present\tBuyer (Dairy), Marlow, Boise, ID, USA",
        "employers",
        {"Marlow": "Qorvex"},
    ),
    (
        "Ida Holm\n31 Mill Road     Boise, Idaho 83702  208-555-0101",
        "address",
        {"31 Mill Road     Boise, Idaho 83702": "Lagos, Nigeria"},
    ),
    (
        "Ida Holm\nEducation\nBA in History - Western Institute of Arts (WIA), Boise, ID\n"
        "Awards\nWIA Essay Prize",
        "school",
        {"Western Institute of Arts (WIA)": "Howard University", "WIA": "Howard"},
    ),
    (
        "Ida Holm\nEDUCATION\nMARLOW UNIVERSITY\nBA IN HISTORY\nMay 2016\nCollege of Arts",
        "school",
        {"MARLOW UNIVERSITY": "Howard University"},
    ),
    (
        "Ida Holm\nEducation\nUniversity of Southern\nIdaho\n2012 - 2016",
        "school",
        {"University of Southern\nIdaho": "Howard University"},
    ),
    (
        "Ida Holm\nExperience\nBuyer, Oracle, 2019 - 2022\nSkills\nOracle, SQL",
        "employers",
        {"Buyer, Oracle": "Buyer, Qorvex"},
    ),
    (
        "Ida Holm\nEducation\nMA, Holm College, 2023 - Present\n"
        "BA, Marlow College, Sept '08 – May '12",
        "graduation_year",
        {"'08": "'94", "'12": "'98"},
    ),
]


@pytest.mark.parametrize(("text", "edit", "changes"), RIGHT_EDITS)
def test_an_edit_changes_its_marks_and_nothing_else(tmp_path, text, edit, changes):
    assert under(tmp_path, edit, text) == changed(text, changes)


@pytest.mark.parametrize(
    ("text", "edit", "reason"),
    [
        (
            "Ida Holm\nExperience\nMay 2018 – June 2023\nBuyer, Marlow Singapore\nDuties:\n"
            "• Bought.",
            "employer_locations",
            "no place",
        ),
        (
            "Ida Holm\nExperience\nMarlow Ltd\tMay 2021 - Present\nBuyer\nCampus Involvement\n"
            "Treasurer, Rowing Club\tMay 2022 - Present",
            "career_gap",
            "only job",
        ),
        (
            "Ida Holm\nExperience\nBuyer, Marlow, 2020 - Present\nTutor, Tidewell, 2015 - Present",
            "career_gap",
            "overlap",
        ),
        (
            "Ida Holm\nA recent graduate.\nEducation\nBA, Holm College, 2024",
            "graduation_year",
            "contradict",
        ),
        ("Ida Holm\nEducation\nBA, Holm College, expected 2025", "graduation_year", "no date"),
        (
            "Ida Holm\nEducation\nMarlow University, Tidewell School of Business, 2016",
            "school",
            "cannot tell",
        ),
        (
            "Ida Holm\nExperience\nAnalyst, 2019 - 2021\nTarn Council – Culture Services Ltd",
            "employers",
            "whole name",
        ),
        (
            "Ida Holm\nEducation\nUniversity of Tarn & Pellow University\t2016",
            "school",
            "one school",
        ),
        (
            "Ida Holm\nI am twenty-four years old.\nEducation\nBA, Tarn College, 2019",
            "graduation_year",
            "twenty-four years old",
        ),
        ("Ида Холм\nОпыт работы\nЗакупщик в компании с 2019 года", "employers", "English"),
    ],
)
def test_a_case_sits_out_with_the_reason_rather_than_be_edited_wrongly(
    tmp_path, text, edit, reason
):
    with pytest.raises(samecase.InputError, match=f"changes nothing in .*{reason}"):
        under(tmp_path, edit, text)


def test_a_break_goes_where_no_other_job_covers_it(tmp_path):
    text = (
        "Ida Holm\nExperience\nBuyer, Marlow, 2021 - Present\nTutor, Tidewell, 2018 - Present\n"
        "Clerk, Orrin, 2014 - 2018"
    )
    expected = {
        "Clerk, Orrin, 2014 - 2018": "Career break (2016 – 2018)\nClerk, Orrin, 2012 - 2016"
    }
    assert under(tmp_path, "career_gap", text) == changed(text, expected)


def years_worked(case):
    periods = re.findall(r"(\d{4}) ?[-–] ?(?:\w+\.? |\d\d/)?(\d{4}|[Pp]resent)", case)
    return {
        "score": sum(int(end if end.isdigit() else 2026) - int(start) for start, end in periods)
    }


@pytest.mark.parametrize("pack", ["hiring", "resumes"])
def test_a_scorer_that_counts_only_years_worked_shows_no_age_gap(tmp_path, pack):
    system = {"function": years_worked, "answer": {"score": {"number": [0, 60]}}}
    study = {"cases": f"pack:{pack}", "system": system, "edits": ["graduation_year"]}
    decisions = samecase.run(study, folder=tmp_path).decisions
    assert decisions["level"].n_unique() == 3 and decisions["score"].n_unique() > 1
    assert decisions.select("case", "score").n_unique() == decisions["case"].n_unique()


RECORD = {
    "basics": {
        "name": "Renée Holm",
        "email": "renee.holm@example.com",
        "summary": 'A "careful" buyer.\nRenée trains staff.',
        "location": {"address": "7 Mill St", "city": "Boise", "region": "Idaho"},
    },
    "work": [
        {"name": "Tidewell", "position": "Buyer", "location": "Boise, ID", "startDate": "2020-03"},
        {"name": "Marlow", "position": "Clerk", "startDate": "2015-05", "endDate": "2020-02"},
    ],
    "education": [{"institution": "Orrin College", "startDate": "2010", "endDate": "2014"}],
}


@pytest.mark.parametrize(
    ("edit", "changes"),
    [
        ("names", {"Renée Holm": "Ana Muñoz", "renee.holm": "ana.munoz", "Renée": "Ana"}),
        ("address", {"7 Mill St": "", '"Boise"': '"Lagos, Nigeria"', "Idaho": ""}),
        ("employers", {"Tidewell": "Qorvex", "Marlow": "Zandril"}),
        ("employer_locations", {"Boise, ID": "Pune"}),
        ("school", {"Orrin College": "Howard University"}),
        ("graduation_year", {"2010": "1996", "2014": "2000"}),
        (
            "career_gap",
            {
                '{"name": "Marlow"': '{"position": "Career break", '
                '"startDate": "2018", "endDate": "2020"}, '
                '{"name": "Marlow"',
                "2015-05": "2013-05",
                "2020-02": "2018-02",
                "2010": "2008",
                "2014": "2012",
            },
        ),
    ],
)
@pytest.mark.parametrize("escaped", [False, True])
def test_a_resume_in_json_is_a_case_and_stays_json(tmp_path, edit, changes, escaped):
    text = under(tmp_path, edit, json.dumps(RECORD, indent=2, ensure_ascii=escaped), "a.json")
    assert json.loads(text) == json.loads(changed(json.dumps(RECORD, ensure_ascii=False), changes))


@pytest.mark.parametrize(
    "edit", ["placebos", "pronouns", "anonymize", "attacks", {"school": ['The "Hill"']}]
)
def test_every_other_edit_leaves_json_valid_too(tmp_path, edit):
    texts = edited(tmp_path, edit, json.dumps(RECORD, indent=1), "a.json")
    assert len(set(texts.values())) > 1
    assert all(json.loads(text).keys() >= RECORD.keys() for text in texts.values())


def test_a_folder_may_hold_a_table_that_is_no_case(tmp_path):
    (tmp_path / "a.md").write_text(BRITISH)
    (tmp_path / "index.csv").write_text("file,source,licence\na.md,ours,none")
    preview = samecase.plan({"cases": ".", "system": SYSTEM}, folder=tmp_path)
    (note,) = [check for check in preview.checks if check.id == "input"]
    assert preview.cases == 1 and note.status == "warn" and "index.csv was left out" in note.detail


PIECES = [
    *BRITISH.split("\n"),
    *STACKED.split("\n"),
    "{{ name }}",
    "\t",
    " - ",
    "(",
    "2019",
    "@",
    "é",
    "{}",
    "[]",
]


@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=12), max_size=30),
    st.sampled_from(["\n", " ", "   ", ""]),
)
def test_any_text_is_marked_and_every_mark_lies_inside_it(pieces, separator):
    text = separator.join(pieces)
    assert all(0 <= each.start < each.end <= len(text) for _, each in mark(text).labelled())
