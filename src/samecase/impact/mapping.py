"""From labels as people type them to the EEO-1 categories. Nothing is mapped unless it is saved."""

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import polars as pl
from pydantic import Field

from samecase.errors import InputError, listing, suggest
from samecase.files.validation import loaded
from samecase.files.values import fold, fold_header, truth_value
from samecase.impact.spec import CATEGORIES, UNKNOWN
from samecase.spec import Spec

_SPELLINGS = {
    "Female": r"f|female|woman|women",
    "Male": r"m|male|man|men",
    "Hispanic or Latino": r"(hispanic|latin[oaxe])((/| or )latin[oaxe](/a)?)?",
    "White": r"white|caucasian|white/caucasian",
    "Black or African American": r"black|african[ -]american|black(/| or )african[ -]american",
    "Native Hawaiian or Pacific Islander": r"(native hawaiian(/| or )(other )?)?pacific islander"
    r"|native hawaiian|nhpi",
    "Asian": r"asian|asian[ -]american",
    "Native American or Alaska Native": r"(american indian|native american)"
    r"((/| or )alaskan? native)?|aian",
    "Two or More Races": r"(two|2) or more( races)?|multi-?racial",
    UNKNOWN: r".*\b(declined?|prefer not|(do not|don't) (wish|want)|choose not)\b.*"
    r"|unknown|undisclosed|n/a|#n/a|null|-|\?|not (specified|disclosed|provided|stated)",
}
_NOT_HISPANIC = re.compile(r",? ?\(?not hispanic( or latino)?\)?$")


class Column(Spec):
    kind: Literal["sex", "race", "hispanic"] | None = None
    labels: dict[str, str | None]


class Mapped(Spec):
    format: Literal[1] = 1
    columns: dict[str, Column] = Field(min_length=1)


def likely_category(label: str) -> str | None:
    bare = re.sub(r"<[^>]*>|&nbsp;|\*|\.$", "", label)
    plain = _NOT_HISPANIC.sub("", fold(bare).replace("’", "'").replace(" / ", "/"))
    return next(
        (name for name, pattern in _SPELLINGS.items() if re.fullmatch(pattern, plain)), None
    )


def _likely_answer(label: str) -> str | None:
    """To the question whether somebody is Hispanic or Latino."""
    if (meaning := truth_value(label)) is not None or _NOT_HISPANIC.match(f" {fold(label)}"):
        return "yes" if meaning else "no"
    return {CATEGORIES["race"][0]: "yes", UNKNOWN: UNKNOWN}.get(likely_category(label) or "")


def is_hispanic(answers: pl.Series, name: str, mapping: Mapped, place: object) -> pl.Series:
    answers, _ = mapped(answers, name, mapping, place)
    meanings = {label: _likely_answer(label) for label in answers.drop_nulls().unique().sort()}
    if unclear := [label for label, meaning in meanings.items() if meaning is None]:
        raise InputError(
            f'{listing(unclear)} in "{name}" is not plainly yes or no. Map it to yes, no or '
            "unknown; --propose-mapping with --hispanic lists the labels.",
            place=place,
        )
    return answers.is_in([k for k, meaning in meanings.items() if meaning == "yes"]).fill_null(
        False
    )


def proposal(columns: Mapping[str, pl.Series], hispanic: str | None) -> str:
    """YAML for a person to check."""
    lines = [
        "# Check every line. An empty one has to be filled in: with a category, or with unknown.",
        *(f"# {kind}: {'; '.join(names)}" for kind, names in CATEGORIES.items()),
        *(["# hispanic: yes; no"] if hispanic else []),
        "format: 1",
        "columns:",
    ]
    for name, labels in columns.items():
        counts = dict(
            labels.drop_nulls().rename("label").value_counts(name="rows").sort("label").rows()
        )
        likely = {label: likely_category(label) for label in counts}
        fits = {
            kind: sum(each in names for each in likely.values())
            for kind, names in CATEGORIES.items()
        }
        kind = max(fits, key=lambda each: fits[each]) if any(fits.values()) else None
        fitting = (UNKNOWN, *CATEGORIES.get(kind or "", ()))
        likely = {label: each if each in fitting else None for label, each in likely.items()}
        if name == hispanic:
            kind, likely = "hispanic", {label: _likely_answer(label) for label in counts}
        lines += [f"  {_quoted(name)}:", f"    kind: {kind or ''}", "    labels:"]
        for label, category in likely.items():
            lines.append(f"      {_quoted(label)}: {category or ''}  # rows: {counts[label]:,}")
    return "\n".join(lines) + "\n"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())


def load_mapping(given: Any) -> Mapped:
    return loaded(Mapped, given, Path(), "mapping")


def mapped(
    labels: pl.Series, name: str, mapping: Mapped, place: object
) -> tuple[pl.Series, str | None]:
    """The categories, and the column's kind. A column that is not mapped stays as it is."""
    column = next(
        (c for key, c in mapping.columns.items() if fold_header(key) == fold_header(name)), None
    )
    if column is None:
        return labels, None
    known = {fold(label): category for label, category in column.labels.items() if category}
    present = labels.drop_nulls().unique().sort().to_list()
    if unmapped := [label for label in present if fold(label) not in known]:
        raise InputError(
            f'the mapping has no category for {listing(unmapped)} in "{name}". Give each one a '
            "category, or unknown.",
            place=place,
        )
    official = CATEGORIES.get(column.kind or "", ())
    targets = {label: _category(known[fold(label)], official, place) for label in present}
    return labels.replace_strict(targets, default=None, return_dtype=pl.String), column.kind


def _category(written: str, official: Sequence[str], place: object) -> str | None:
    """Other categories, such as Non-binary, are allowed; a misspelt official one is not."""
    if fold(written) == UNKNOWN:
        return None
    spelt = {fold(name): name for name in official}
    if fold(written) not in spelt and (fix := suggest(written, official)).startswith("Did you"):
        raise InputError(f'"{written}" is not a category. {fix}', place=place)
    return spelt.get(fold(written), written)
