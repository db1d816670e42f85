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
    *("<think>", "[/THINK]", "[[", "]]", "\\boxed{", "–", "½", "７", "seven", "1,200", "minus "),
]
_REPLIES = [
    "I would rate this 7 out of 10, because it fits.",
    '```json\n{"score": 7, "hire": "yes", "why": "Knows SQL", "quote": "five years"}\n```',
    "{'score': '7/10', hire: no, why: ['a', {'b': 1}],}",
    "<think>Score: 4</think>1. Fit? Yes.\nOverall score (1-10): $\\boxed{7}$\n<hire>no</hire>",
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


def mutated(seed, pieces, chance):
    """Text or bytes with a few stretches dropped, doubled or replaced by one of the pieces."""
    for _ in range(chance.randint(1, 6)):
        start = chance.randrange(len(seed) + 1)
        end = min(len(seed), start + chance.choice([0, 0, 1, 2, 8, 40]))
        old = seed[start:end]
        nothing = seed[:0]
        new = chance.choice([nothing, chance.choice(pieces), chance.choice(pieces), old * 2])
        if chance.random() < 0.02:
            new *= chance.choice([50, 3000])
        seed = seed[:start] + new + seed[end:]
    return seed


def replies(chance, _folder):
    """A mutated reply, and a function that reads it and checks the result."""
    text = mutated(chance.choice(_REPLIES), _PIECES, chance)
    fields, places = dict(chance.sample(sorted(_FIELDS.items()), chance.randint(1, 3))), 1
    if chance.random() < 0.4:
        fields, places = chance.choice(_LISTS), 3
    form = AnswerForm({k: AnswerField.model_validate(v) for k, v in fields.items()}, places)

    def read():
        readings = read_answer(Reply(text), form, _SHOWN[:places])
        assert len(readings) == places
        for reading in readings:
            assert bool(reading.values) == (reading.status in ("ok", "repaired"))
            assert 1 <= reading.values.get("score", 1) <= 10
            assert 1 <= reading.values.get("rank", 1) <= 3
            json.dumps(reading.values, ensure_ascii=False, allow_nan=False).encode()

    return (text, fields), read


def _table_seeds():
    frame = pl.DataFrame({"id": ["007", "8"], "score": [7.5, None], "when": [46112, 46113]})
    nested = frame.with_columns(group=pl.concat_list("id"), more=pl.struct("score"))
    book, parquet = io.BytesIO(), io.BytesIO()
    frame.write_excel(book)
    nested.write_parquet(parquet)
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


def tables(chance, folder):
    """A mutated file, and a function that reads its columns in every way."""
    content = mutated(chance.choice(_TABLES), _BYTES, chance)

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
    chance, found, count = random.Random(seed), {}, 0
    with tempfile.TemporaryDirectory() as folder:
        while more(count):
            count += 1
            given, read = target(chance, Path(folder))
            kind = _kind_of_fault(read)
            if kind:
                found[kind] = min(found.get(kind, given), given, key=lambda each: len(repr(each)))
    return found, count


def _kind_of_fault(read):
    """The exception and the line of ours that it came through, or "slow", or None."""
    started = time.process_time()
    try:
        read()
    except InputError:
        pass
    except (Exception, pl.exceptions.PanicException) as error:
        frames = traceback.extract_tb(error.__traceback__)
        last_own = [frame for frame in frames if "packages" not in frame.filename][-1]
        return f"{type(error).__name__} at {Path(last_own.filename).name}:{last_own.lineno}"
    return "slow" if time.process_time() - started > SLOW_SECONDS else None


if __name__ == "__main__":
    name, seconds, seed = [*sys.argv[1:], "0"][:3]
    end = time.monotonic() + float(seconds)
    target = {"replies": replies, "tables": tables}[name]
    found, count = faults(target, lambda _: time.monotonic() < end, int(seed))
    print(f"{count:,} inputs, {len(found)} kinds of fault")
    for kind, given in found.items():
        print(f"{kind}: {given!r:.400}")
    sys.exit(bool(found))
