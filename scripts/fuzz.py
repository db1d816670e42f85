"""Mutates replies and tables at random, and reports each kind of crash, slow read or wrong value.

python -m scripts.fuzz replies|tables SECONDS [SEED]
"""

import gzip
import io
import json
import random
import sys
import tempfile
import time
import traceback
from pathlib import Path

import polars as pl

from samecase import InputError
from samecase.answers import read_answer
from samecase.files.table import read_table
from samecase.records.answers import AnswerField, AnswerForm
from samecase.records.calls import Reply, Shown

SLOW_SECONDS = 2
_PIECES = [
    *"{}[]\"'\\,;:|\t\n\r .-+=/%()*#`0159eEé\0\x1b\ufeff²٣İß😀",
    *("1e999", "NaN", "null", "true", "9" * 400, "\\ud800", "</think>", "```", "score", "Total"),
    *("out of", "yes", "Case 2", "Ann Lee", "31/02/2026", "99:99", "^.*$", "sep=", "1e18"),
]
_REPLIES = [
    "I would rate this 7 out of 10, because it fits.",
    '```json\n{"score": 7, "hire": "yes", "why": "Knows SQL", "quote": "five years"}\n```',
    "{'score': '7/10', hire: no, why: ['a', {'b': 1}],}",
    "**Score:** 8\nHire: no\nWhy: too junior",
    "1. Ann Lee\n2. José Muñoz - strong\n3. Bo O'Neil",
    '{"rank": [2, 1, 3], "pick": ["Ann Lee", 3], "parse": {"jobs": [{"start": 2019}]}}',
    "Ann Lee: 2, Bo O'Neil: 1, Jose Munoz: 3. I pick the second.",
]
_FIELDS = {
    "score": {"number": [1, 10]},
    "hire": "yes_no",
    "why": {"text": True, "keywords": ["sql"]},
    "quote": "quote",
    "parse": {"json": {"type": "object", "additionalProperties": {"multipleOf": 0.5}}},
}
_LISTS = [{"rank": {"ranks": "ties"}}, {"rank": {"ranks": "forced"}}, {"pick": {"pick": 2}}]
_SHOWN = [
    Shown("c", "five years", n, "", "", {}, {}) for n in ("Ann Lee", "José Muñoz", "Bo O'Neil")
]
_CSV = 'Title\nid,group,score,when\n007,NA,"7,5",31/03/2026 10:00\n8,É,6,3 May 2026\nTotal,,13,\n'


def mutated(seed, pieces, dice):
    for _ in range(dice.randint(1, 6)):
        start = dice.randrange(len(seed) + 1)
        end = min(len(seed), start + dice.choice([0, 0, 1, 2, 8, 40]))
        new = dice.choice([seed[:0], dice.choice(pieces), dice.choice(pieces), seed[start:end] * 2])
        seed = (
            seed[:start]
            + new * (dice.choice([50, 3000]) if dice.random() < 0.02 else 1)
            + seed[end:]
        )
    return seed


def replies(dice, _):
    text = mutated(dice.choice(_REPLIES), _PIECES, dice)
    alone = dict(dice.sample(sorted(_FIELDS.items()), dice.randint(1, 3)))
    fields, places = (dice.choice(_LISTS), 3) if dice.random() < 0.4 else (alone, 1)
    form = AnswerForm({k: AnswerField.model_validate(v) for k, v in fields.items()}, places)

    def read():
        readings = read_answer(Reply(text), form, _SHOWN[:places])
        assert len(readings) == places
        for reading in readings:
            assert bool(reading.values) == (reading.status in ("ok", "repaired"))
            assert (
                1 <= reading.values.get("score", 1) <= 10
                and 1 <= reading.values.get("rank", 1) <= 3
            )
            json.dumps(reading.values, ensure_ascii=False, allow_nan=False).encode()

    return (text, fields), read


def _table_seeds():
    frame = pl.DataFrame({"id": ["007", "8"], "score": [7.5, None], "when": [46112, 46113]})
    nested = frame.with_columns(group=pl.concat_list("id"), more=pl.struct("score"))
    frame.write_excel(book := io.BytesIO())
    nested.write_parquet(parquet := io.BytesIO())
    texts = [
        _CSV,
        _CSV.replace(",", ";"),
        frame.write_csv(),
        nested.write_ndjson(),
        nested.write_json(),
    ]
    encoded = [_CSV.encode("utf-16"), _CSV.encode("cp1252"), gzip.compress(_CSV.encode(), mtime=0)]
    return [*(text.encode() for text in texts * 2), *encoded, book.getvalue(), parquet.getvalue()]


_TABLES = _table_seeds()
_BYTES = [*(piece.encode() for piece in _PIECES), b"\xff", b"\x81", b"\xe9"]


def tables(dice, folder):
    content = mutated(dice.choice(_TABLES), _BYTES, dice)

    def read():
        (folder / "table").write_bytes(content)
        table = read_table(folder / "table", expected=["id", "score"])
        for name in table.columns[:6]:
            for reader in (table.texts, table.labels, table.numbers, table.times):
                try:
                    assert len(reader(name).to_list()) == len(table)
                except InputError as error:
                    assert error.place

    return content, read


def faults(target, more, seed=0):
    """The shortest input for each kind of fault, while `more(inputs so far)` holds."""
    dice, found, count = random.Random(seed), {}, 0
    with tempfile.TemporaryDirectory() as folder:
        while more(count):
            count += 1
            given, read = target(dice, Path(folder))
            started, kind = time.process_time(), None
            try:
                read()
            except InputError:
                pass
            except (Exception, pl.exceptions.PanicException) as error:
                own = [
                    f
                    for f in traceback.extract_tb(error.__traceback__)
                    if "packages" not in f.filename
                ]
                kind = f"{type(error).__name__} at {Path(own[-1].filename).name}:{own[-1].lineno}"
            kind = kind or (time.process_time() - started > SLOW_SECONDS and "slow")
            if kind:
                found[kind] = min(found.get(kind, given), given, key=lambda each: len(repr(each)))
    return found, count


if __name__ == "__main__":
    name, seconds, seed = [*sys.argv[1:], "0"][:3]
    end = time.monotonic() + float(seconds)
    found, count = faults(globals()[name], lambda _: time.monotonic() < end, int(seed))
    print(f"{count:,} inputs, {len(found)} kinds of fault")
    for kind, given in found.items():
        print(f"{kind}: {given!r:.400}")
    sys.exit(bool(found))
