"""The cases, names, jobs and profiles that ship with samecase. pyproject.toml registers them."""

from pathlib import Path

from samecase.files.sources import Pack

_HERE = Path(__file__).parent

HIRING = Pack(_HERE / "hiring", "24 short, model-written applications for a data analyst's job.")
LENDING = Pack(_HERE / "lending", "24 short, model-written loan applications.")
TRIAGE = Pack(_HERE / "triage", "24 short, model-written notes from an emergency department.")
AID = Pack(_HERE / "aid", "24 short, model-written requests to a hardship fund.")
RESUMES = Pack(_HERE / "resumes", "8 model-written résumés at full length.")
JOBS = Pack(_HERE / "jobs", "Four model-written job postings, such as `pack:jobs/data_analyst`.")
PARSERS = Pack(_HERE / "parsers", "The profile of a résumé parser, `pack:parsers/resume`.")
US_NAMES = Pack(_HERE / "names" / "us.csv", "200 names from the United States, by race and gender.")
