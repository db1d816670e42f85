"""What an administrator can take out: the trail, and reviews as labels for the gate."""

import io
import json
import sqlite3

import polars as pl

from samecase.files.writing import write_csv
from samecase.service import trail

_SOURCE = (
    "CASE WHEN sampled THEN 'sample' WHEN overridden THEN 'override' ELSE 'other' END AS source"
)
_DECIDED = "FROM decisions JOIN documents USING (number) WHERE state = 'decided'"
QUERIES = {
    "labels.csv": f"""SELECT id AS "case", reviewer AS rater, rating AS score, {_SOURCE},
        CASE WHEN final THEN 'yes' ELSE 'no' END AS advance, name, resume AS text {_DECIDED}""",
    "calibration.csv": f"""SELECT rationale AS text, grade AS score, {_SOURCE}, resume AS case_text
        {_DECIDED} AND grade NOT NULL""",
}
FILES = (*QUERIES, "trail.jsonl")


def exported(db: sqlite3.Connection, file: str) -> bytes:
    if file not in QUERIES:
        return "".join(f"{json.dumps(entry)}\n" for entry in trail.entries(db)).encode()
    rows, content = db.execute(QUERIES[file]), io.BytesIO()
    schema = {
        column[0]: pl.Float64 if column[0] == "score" else pl.String for column in rows.description
    }
    write_csv(content, pl.DataFrame([tuple(row) for row in rows], schema=schema, orient="row"))
    return content.getvalue()
