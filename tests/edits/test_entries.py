"""Jobs, schools and homes that are easily taken for each other. The cases are model-written."""

import pytest

from samecase.cases.marking import mark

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
