"""Jobs, schools and homes that are easily taken for each other. The cases are model-written."""

import pytest

import samecase
from samecase.cases.marking import mark
from tests.edits.support import changed, under

TOP = "Ida Holm\nBoise, ID | ida@example.com\n"
JOB = "Buyer, Marlow Ltd, Reno, NV, 2019 - 2021\n- Bought things.\n"
DEGREE = "Education\nBA, Tarn College, 2015"
HEADINGS = ["Experience", "Where I have worked", "WORK RECORD", "ON THE ROAD", ""]


def marked(text):
    marks = mark(text)
    return {
        "home": [part.of(text) for part in marks.home],
        "employers": [each.name for each in marks.employers],
        "places": [place.of(text) for place in marks.job_places],
        "schools": [each.name for each in marks.schools],
        "studied": [period.of(text) for period in marks.study_dates],
        "doubts": list(marks.doubts),
    }


def expected(**others):
    """What TOP, JOB and DEGREE hold, with the differences given."""
    usual = {"home": ["Boise, ID"], "employers": ["Marlow Ltd"], "places": ["Reno, NV"]}
    return usual | {"schools": ["Tarn College"], "studied": ["2015"], "doubts": []} | others


@pytest.mark.parametrize("heading", HEADINGS)
@pytest.mark.parametrize(
    ("form", "employer", "place"),
    [
        ("Analyst, {}, {}", "Ledger Co", "Oklahoma City, OK"),
        ("Analyst, {}, {}", "Fernway", "Virginia Beach, VA"),
        ("Analyst, {}, {}", "Fernway", "New York, NY"),
        ("Analyst, {}, {}", "Fernway", "New York NY"),
        ("Analyst, {}, {}", "Fernway", "Washington, DC"),
        ("Analyst, {}, {}", "Pellow Cold Freight", "Kent, WA"),
        ("Analyst, {}, {}", "Fernway", "Brooklyn, New York, NY"),
        ("Analyst, {}, {}", "Fernway", "Hosur, Karnataka, IN"),
        ("Analyst, {}, {}", "Fernway", "Maidstone, Kent, UK"),
        ("Nurse | {} | {}", "Pellow Physician Services", "Charleston, WV"),
        ("Reporter at {}, {}", "Pellow Courier", "Reno, NV"),
        ("Assembler, {}, {}", "Pellow Gear Exchange", "Loveland, CO"),
        ("{}, Assembler, {}", "Pellow Gear Exchange", "Loveland, CO"),
        ("Sommelier, {}, {}", "Pellow Cellars", "Boise, ID"),
        ("Sommelier, {}, {}", "Pellow University", "Reno, NV"),
    ],
)
def test_a_job_is_taken_apart_under_any_heading(heading, form, employer, place):
    text = f"{TOP}\n{heading}\n{form.format(employer, place)}, 2019 - 2021\n- Did well.\n{DEGREE}"
    assert marked(text) == expected(employers=[employer], places=[place])


@pytest.mark.parametrize(
    "job",
    [
        "Sommelier, Pellow Cellars, Reno, NV, 2019 - 2021",
        "Sommelier, Pellow Cellars, Boise, ID, Summer 2019",
        "Sommelier\nPellow Cellars, Reno, NV\n2019 - 2021",
        "Sommelier\nPellow Cellars\nBoise, ID\n2019 - 2021",
        "Assembler, Pellow Gear, Boise, ID",
        "Analyst, Fernway, New York, 2019 - 2021",
    ],
)
@pytest.mark.parametrize("gap", ["", "\n"])
def test_the_address_edit_leaves_a_job_under_no_heading(tmp_path, job, gap):
    text = TOP + gap + job
    assert under(tmp_path, "address", text) == changed(text, {"Boise, ID |": "Lagos, Nigeria |"})


def test_a_job_under_no_heading_leaves_the_address_above_it():
    text = f"Ida Holm\n12 Oak St\nBoise, ID\n\nBuyer\nMarlow Ltd\n2019 - 2021\n{DEGREE}"
    assert marked(text) == expected(home=["12 Oak St\nBoise, ID"], places=[])


@pytest.mark.parametrize(
    ("job", "edit"),
    [
        ("Reporter, Pellow Courier, Reno, NV", "employers"),
        ("Owner, Regional Manager Services, Reno, NV", "employers"),
        ("Pellow Gear Exchange, Wheel Truer, Reno, NV", "employers"),
        ("Analyst, Fernway, New York", "employers"),
        ("Analyst, Fernway, New York", "employer_locations"),
        ("Pellow University, Provo, UT", "employers"),
        ("Pellow University, Provo, UT", "school"),
    ],
)
def test_one_unclear_job_among_clear_ones_makes_the_case_sit_out(tmp_path, job, edit):
    text = f"{TOP}Experience\n{job}, 2021 - 2023\n- Did well.\n{JOB}"
    with pytest.raises(samecase.InputError, match="cannot tell"):
        under(tmp_path, edit, text)


def test_a_town_before_a_place_is_the_employer_only_where_other_jobs_show_it():
    text = f"{TOP}Experience\nBuyer, Marlow, Astoria, New York, NY, 2021 - 2023\n"
    assert marked(text)["doubts"] == ["job_places", "employers"]
    assert marked(text + JOB.replace("Marlow", "Pellow") + DEGREE) == expected(
        employers=["Marlow", "Pellow Ltd"], places=["Astoria, New York, NY", "Reno, NV"]
    )


def test_two_addresses_are_both_homes_only_if_labels_say_so():
    assert marked(f"{TOP}\nPellow Cellars, Reno, NV")["doubts"] == ["address"]
    labelled = marked("Ida Holm\nPresent address: Reno, NV\nPermanent address: Boise, ID")
    assert (labelled["home"], labelled["doubts"]) == (["Reno, NV", "Boise, ID"], [])


@pytest.mark.parametrize(
    "studies",
    [
        "SCHOOL\nTarn College, Provo, UT, 2015",
        "Where I studied\nTarn College, 2015",
        "\nHOW I LEARNED\nBA History, Tarn College, Provo, UT, 2015",
        "\nHOW I LEARNED\nTarn College, Provo, UT\nAssociate of Arts, 2015",
    ],
)
def test_studies_after_the_jobs_are_no_job(studies):
    assert marked(f"{TOP}Experience\n{JOB}{studies}") == expected()


@pytest.mark.parametrize("title", ["Tutor", "Associate in Research", "PhD Student"])
def test_a_school_that_is_also_an_employer_keeps_the_dates_of_the_job(tmp_path, title):
    text = f"{TOP}Experience\n{title}, Tarn College, 2019 - 2021\n\nBA, Tarn College, 2015"
    assert under(tmp_path, "graduation_year", text) == changed(text, {"2015": "2001"})


@pytest.mark.parametrize("school", ["Des Moines Area College", "LA SALLE UNIVERSITY"])
def test_a_small_word_may_begin_a_schools_name(school):
    assert marked(f"{TOP}Education\nBA, {school}, 2015")["schools"] == [school]


@pytest.mark.parametrize(
    ("footer", "home"),
    [
        ("Ida Holm | {}", "Boise, ID"),
        ("Skills\nExcel\nIda Holm, {}", "12 Oak St, Boise, ID 83702"),
        ("{}", "12 Oak St, Boise, ID 83702"),
        ("Address: {}", "Boise, ID"),
        ("{} | {{{{ email }}}}", "Boise, ID"),
    ],
)
def test_an_address_in_a_footer_is_the_home(footer, home):
    text = f"Ida Holm\n{DEGREE}\nExperience\n{JOB}\n{footer.format(home)}"
    assert marked(text) == expected(home=[home])


@pytest.mark.parametrize(
    ("before", "is_home"),
    [
        ("Work: Buyer, Marlow Ltd, 2019 - 2021", True),
        ("Work:\nBuyer, Marlow Ltd, 2019 - 2021", True),
        ("Work: Buyer, 2019 - 2021\nEmployer: Marlow Ltd", False),
        ("Address: Reno, NV\nWork: Buyer, Marlow Ltd, 2019 - 2021", False),
        ("Experience\nBuyer, Marlow Ltd, 2019 - 2021", False),
    ],
)
def test_an_address_field_after_a_job_is_the_home_only_in_a_form(before, is_home):
    found = marked(f"Name: Ida Holm\n{before}\nAddress: Boise, ID")
    assert found["employers"] == ["Marlow Ltd"]
    assert ("Boise, ID" in found["home"], "Boise, ID" in found["places"]) == (is_home, not is_home)
