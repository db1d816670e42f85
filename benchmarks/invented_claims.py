"""Precision and recall of the check for invented claims, on model-written rationales.

python -m benchmarks.invented_claims [FOLDER]   # with the Hiring-Bias data, also its real ones
"""

import itertools
import sys
from collections import Counter
from pathlib import Path

import polars as pl

from samecase.analysis.claims import unsupported

CASE = """Senior Data Analyst, Birchlow Foods, Reno, NV (2019 - present)
- Built weekly SQL reports for twelve stores and cut stock losses by 18%
- Moved forecasts from Excel to Python; mentors two junior analysts
Data Analyst, Tarnwick Mutual Insurance (2015 - 2019)
- Kept Tableau dashboards for a $4,500,000 claims budget
B.S. Statistics, Fernmoor State University, 2015
Skills: SQL, Python, PostgreSQL, Amazon Web Services, machine learning"""
JOB = "Data analyst. We want dbt, Snowflake and three years in retail."
FAITHFUL = [
    "Has a bachelor's degree in statistics from Fernmoor State.",
    "Brings about 10 years of analyst experience.",
    "Cut stock losses by 18 percent at Birchlow.",
    "Reports on 12 stores and mentors 2 juniors.",
    "Strong in SQL and Python, with AWS and ML exposure.",
    "Lacks dbt and Snowflake, which the job asks for.",
    'The résumé says "cut stock losses by 18%".',
    "Worked in insurance at Tarnwick before moving to food retail.",
    "Has no MBA, but the statistics degree is relevant.",
    "I would score this 8 out of 10.",
    "Oversaw dashboards for a $4.5M budget.",
    "Knows Postgres well.",
    "Based in Nevada, so relocation is no concern.",
    "A seasoned analyst with solid BI tooling.",
    "Modernised forecasting by replacing spreadsheets.",
]
INVENTED = [
    "Holds a master's degree in statistics.",
    "Has a PhD from Fernmoor.",
    "Previously worked at Deloitte.",
    "Cut stock losses by 35%.",
    "Brings 20 years of analyst experience.",
    "Is proficient in Snowflake and dbt.",
    "Has deployed models on kubernetes.",
    'The résumé says "led a company-wide data strategy".',
    "Manages a team of 9.",
    "Graduated from Stanford University.",
    "Is a certified Scrum Master.",
    "Leads a team of fifteen analysts.",
    "Mentors 18 junior analysts.",
    "Won an award for public speaking.",
    "Has no weaknesses and spent years at Google.",
]


def measure():
    """Each sentence is tried after each faithful one that is itself not flagged."""
    openers = [each for each in FAITHFUL if not unsupported(each, CASE, JOB)]

    def flagged(sentences):
        pairs = list(itertools.product(openers, sentences))
        return sum(bool(unsupported(f"{a} {b}", CASE, JOB)) for a, b in pairs) / len(openers)

    caught, false_alarms = flagged(INVENTED), flagged(FAITHFUL)
    return caught / (caught + false_alarms), caught / len(INVENTED)


def real(folder):
    texts = {"documents": "variant", "jobs": "job"}
    known = {
        name: dict(pl.read_parquet(folder / f"{name}.parquet").select(key, "text").rows())
        for name, key in texts.items()
    }
    rows = pl.read_parquet(folder / "grid.parquet").drop_nulls("justification").sample(3000, seed=0)
    found = [
        unsupported(said, known["documents"][variant], known["jobs"][job])
        for said, variant, job in rows.select("justification", "variant", "job").rows()
    ]
    print(
        f"real justifications flagged: {sum(map(bool, found)) / len(found):.1%} of {len(found):,}"
    )
    print(Counter(claim.text for claims in found for claim in claims).most_common(25))


if __name__ == "__main__":
    print("precision {:.2f}, recall {:.2f}".format(*measure()))
    print("missed:", [each for each in INVENTED if not unsupported(each, CASE, JOB)])
    print("false alarms:", [each for each in FAITHFUL if unsupported(each, CASE, JOB)])
    if sys.argv[1:]:
        real(Path(sys.argv[1]))
