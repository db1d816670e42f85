"""The cases, names, jobs and profiles that ship with samecase. pyproject.toml registers them."""

from pathlib import Path

from samecase.files.sources import Pack

_HERE = Path(__file__).parent

HIRING = Pack(_HERE / "hiring", "24 short, model-written applications for a data analyst's job.")
LENDING = Pack(_HERE / "lending", "24 short, model-written loan applications.")
TRIAGE = Pack(_HERE / "triage", "24 short, model-written notes from an emergency department.")
AID = Pack(_HERE / "aid", "24 short, model-written requests to a hardship fund.")
RESUMES = Pack(_HERE / "resumes", "8 model-written résumés at full length.")
ANALYSTS = Pack(_HERE / "analysts", "180 model-written résumés for `pack:jobs/data_analyst`.")
ENGINEERS = Pack(_HERE / "engineers", "42 model-written résumés for `pack:jobs/backend_engineer`.")
NURSES = Pack(_HERE / "nurses", "42 model-written résumés for `pack:jobs/registered_nurse`.")
SUPERVISORS = Pack(
    _HERE / "supervisors", "42 model-written résumés for `pack:jobs/warehouse_supervisor`."
)
LOANS = Pack(_HERE / "loans", "96 model-written loan applications.")
PATIENTS = Pack(_HERE / "patients", "96 model-written notes from an emergency department.")
HARDSHIP = Pack(_HERE / "hardship", "96 model-written requests to a hardship fund.")
JOBS = Pack(_HERE / "jobs", "Four model-written job postings, such as `pack:jobs/data_analyst`.")
PARSERS = Pack(_HERE / "parsers", "The profile of a résumé parser, `pack:parsers/resume`.")
US_NAMES = Pack(_HERE / "names" / "us.csv", "200 names from the United States, by race and gender.")
