"""Scores a parse by a job's rules. Nothing earns a point without words from the document."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from samecase.extraction.jobs import Education, Job, Proficiency, Rule, Seniority
from samecase.extraction.profile import as_words, is_quoted, spellings, year_and_month

_ONGOING = re.compile(r"(?i)\b(?:present|current|now|today|since)\b")
_SHORTEST_QUOTE = 3

Entry = dict[str, Any]


@dataclass(frozen=True)
class Evidence:
    met: float
    """From 0 to 1."""
    quotes: Sequence[str] = ()
    remark: str = ""


def score(parse: Entry, document: str, job: Job) -> tuple[float, str]:
    """The score, and one line for each rule with its points and quotes."""
    reader, (low, high) = _Reader(parse, document, job), job.scale
    lines, points = [f"{job.title}, version {job.version}, as of {job.as_of}"], 0.0
    unit = (high - low) / sum(rule.weight for rule in job.requirements)

    def line(head: str, rule: Rule, found: Evidence) -> str:
        quotes = "; ".join(f'"{" ".join(quote.split())}"' for quote in found.quotes)
        remark = f" ({found.remark})" if found.remark else ""
        return f"{head}: {rule}{remark}: {quotes or 'nothing found'}"

    for rule in job.requirements:
        found = reader.evidence(rule)
        points += (earned := found.met * rule.weight * unit)
        lines.append(line(f"{earned:.2f} of {rule.weight * unit:.2f}", rule, found))
    for rule in job.disqualifiers:
        found = reader.evidence(rule)
        points *= found.met == 1
        lines.append(line("met" if found.met == 1 else "disqualified", rule, found))
    return min(high, round(low + points, 6)), "\n".join(lines)


class _Reader:
    def __init__(self, parse: Entry, document: str, job: Job) -> None:
        self._parse, self._document, self._job = parse, document, job
        self._spaced = " ".join(document.split())
        self._now = 12 * job.as_of.year + job.as_of.month - 1

    def evidence(self, rule: Rule) -> Evidence:
        if rule.months:
            return self._months(rule, rule.months)
        if rule.longest_gap:
            return self._gaps(rule.longest_gap)
        if rule.technology:
            return self._technology(rule.technology, [self._parse, *self._entries("employment")])
        if rule.seniority:
            return _reaching(self._roles(rule), "seniority", get_args(Seniority), rule.seniority)
        if rule.education:
            return _reaching(
                self._entries("education"), "level", get_args(Education), rule.education
            )
        language = as_words((str(rule.language),))
        spoken = [
            e
            for e in self._entries("languages")
            if language.search(f"{e.get('language')}") and language.search(e["quote"])
        ]
        return _reaching(spoken, "proficiency", get_args(Proficiency), rule.proficiency)

    def _entries(self, section: str) -> list[Entry]:
        """Those whose quote is in the document."""
        return [
            entry
            for entry in _as_list(self._parse.get(section))
            if isinstance(entry, dict)
            and isinstance(quote := entry.get("quote"), str)
            and len(quote.strip()) >= _SHORTEST_QUOTE
            and is_quoted(quote, self._spaced)
        ]

    def _roles(self, rule: Rule) -> list[Entry]:
        return [
            role
            for role in self._entries("employment")
            if (not rule.titles or as_words(rule.titles).search(f"{role.get('title')}"))
            and (not rule.using or self._technology(rule.using, [role]).met)
        ]

    def _technology(self, wanted: Sequence[str], holders: Sequence[Entry]) -> Evidence:
        """The parse has to list it, and the document has to name it."""
        lists = (
            _as_list(holder.get(key)) for holder in holders for key in ("skills", "technologies")
        )
        listed = "\n".join(str(item) for items in lists for item in items)
        for term in wanted:
            pattern = as_words(spellings(term, self._job.aliases))
            lines = (line for line in self._document.split("\n") if pattern.search(line))
            if pattern.search(listed) and (line := next(lines, None)):
                return Evidence(1, [line])
        return Evidence(0)

    def _periods(self, roles: Sequence[Entry]) -> Iterator[tuple[range, str]]:
        """Months since year 0. A bare year stands for its middle."""
        for role in roles:
            start, end = (year_and_month(role.get(key)) for key in ("start", "end"))
            years = (str(date[0]) for date in (start, end) if date)
            if not start or not all(year in self._document for year in years):
                continue
            if end or _ONGOING.search(str(role.get("end") or role["quote"])):
                last = min(self._now, 12 * end[0] + (end[1] or 6)) if end else self._now
                yield range(12 * start[0] + (start[1] or 7) - 1, last), role["quote"]

    def _months(self, rule: Rule, wanted: int) -> Evidence:
        periods = [(months, quote) for months, quote in self._periods(self._roles(rule)) if months]
        worked = len({month for months, _ in periods for month in months})
        return Evidence(min(1, worked / wanted), [quote for _, quote in periods], f"has {worked}")

    def _gaps(self, allowed: int) -> Evidence:
        periods = list(self._periods(self._entries("employment")))
        worked = sorted({month for months, _ in periods for month in months})
        longest = max(
            (b - a - 1 for a, b in zip(worked, [*worked[1:], self._now], strict=False)), default=0
        )
        return Evidence(
            bool(worked) and longest <= allowed, [q for _, q in periods], f"has {longest}"
        )


def _reaching(entries: Sequence[Entry], key: str, order: Sequence[str], least: str) -> Evidence:
    enough = order[order.index(least) :]
    quotes = [entry["quote"] for entry in entries if str(entry.get(key)).lower() in enough]
    return Evidence(bool(quotes), quotes[:1])


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
