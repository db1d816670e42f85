"""Scores a parse by a job's rules. Nothing earns a point without words from the document."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, get_args

from samecase.extraction.jobs import Education, Job, Proficiency, Rule, Seniority
from samecase.extraction.profile import as_words, is_quoted, spellings, year_and_month

_ONGOING = re.compile(r"(?i)\b(?:present|current|now|today|since)\b")
_SHORTEST_QUOTE = 3
_JUNE, _JULY = 6, 7

JsonObject = dict[str, Any]


class Score(NamedTuple):
    points: float
    trace: str
    """One line for each rule, with its points and quotes."""


@dataclass(frozen=True)
class _Assessment:
    """How far a parse meets one rule."""

    met: float
    """From 0 to 1."""
    quotes: Sequence[str] = ()
    remark: str = ""


@dataclass(frozen=True)
class _Period:
    months: range
    """Counted from January of year 0."""
    quote: str


def score(parse: JsonObject, document: str, job: Job) -> Score:
    assessor = _Assessor(parse, document, job)
    low, high = job.scale
    points_per_weight = (high - low) / sum(rule.weight for rule in job.requirements)
    lines = [f"{job.title}, version {job.version}, as of {job.as_of}"]
    points = 0.0
    for rule in job.requirements:
        assessment = assessor.assess(rule)
        earned = assessment.met * rule.weight * points_per_weight
        points += earned
        result = f"{earned:.2f} of {rule.weight * points_per_weight:.2f}"
        lines.append(_trace_line(result, rule, assessment))
    for rule in job.disqualifiers:
        assessment = assessor.assess(rule)
        result = "met"
        if assessment.met != 1:
            result, points = "disqualified", 0.0
        lines.append(_trace_line(result, rule, assessment))
    return Score(min(high, round(low + points, 6)), "\n".join(lines))


def _trace_line(result: str, rule: Rule, assessment: _Assessment) -> str:
    quotes = "; ".join(f'"{" ".join(quote.split())}"' for quote in assessment.quotes)
    remark = f" ({assessment.remark})" if assessment.remark else ""
    return f"{result}: {rule}{remark}: {quotes or 'nothing found'}"


class _Assessor:
    def __init__(self, parse: JsonObject, document: str, job: Job) -> None:
        self._parse = parse
        self._document = document
        self._spaced_document = " ".join(document.split())
        self._aliases = job.aliases
        self._current_month = _month_number(job.as_of.year, job.as_of.month)

    def assess(self, rule: Rule) -> _Assessment:
        if rule.months:
            return self._months(self._roles(rule), rule.months)
        if rule.longest_gap:
            return self._longest_gap(rule.longest_gap)
        if rule.technology:
            return self._technology(rule.technology, [self._parse, *self._entries("employment")])
        if rule.seniority:
            return _at_least(self._roles(rule), "seniority", get_args(Seniority), rule.seniority)
        if rule.education:
            degrees = self._entries("education")
            return _at_least(degrees, "level", get_args(Education), rule.education)
        spoken = self._languages(str(rule.language))
        return _at_least(spoken, "proficiency", get_args(Proficiency), rule.proficiency)

    def _entries(self, section: str) -> list[JsonObject]:
        """The entries of a section whose quote is in the document."""
        return list(filter(self._has_true_quote, _list_or_nothing(self._parse.get(section))))

    def _has_true_quote(self, entry: Any) -> bool:
        if not isinstance(entry, dict) or not isinstance(entry.get("quote"), str):
            return False
        quote = entry["quote"]
        return len(quote.strip()) >= _SHORTEST_QUOTE and is_quoted(quote, self._spaced_document)

    def _roles(self, rule: Rule) -> list[JsonObject]:
        """The jobs that count for a rule, by its `titles` and `using`."""
        roles = []
        for role in self._entries("employment"):
            if rule.titles and not as_words(rule.titles).search(str(role.get("title"))):
                continue
            if rule.using and not self._technology(rule.using, [role]).met:
                continue
            roles.append(role)
        return roles

    def _languages(self, language: str) -> list[JsonObject]:
        """The entries for a language, if their quotes name it too."""
        pattern = as_words((language,))
        return [
            entry
            for entry in self._entries("languages")
            if pattern.search(str(entry.get("language"))) and pattern.search(entry["quote"])
        ]

    def _technology(self, wanted: Sequence[str], holders: Sequence[JsonObject]) -> _Assessment:
        """One of the `holders` has to list it, and the document has to name it."""
        items = []
        for holder in holders:
            items += _list_or_nothing(holder.get("skills"))
            items += _list_or_nothing(holder.get("technologies"))
        listed = "\n".join(map(str, items))
        for term in wanted:
            pattern = as_words(spellings(term, self._aliases))
            if not pattern.search(listed):
                continue
            for line in self._document.split("\n"):
                if line and pattern.search(line):
                    return _Assessment(1, [line])
        return _Assessment(0)

    def _months(self, roles: Sequence[JsonObject], wanted: int) -> _Assessment:
        periods = [period for period in self._periods(roles) if period.months]
        worked = len(_months_worked(periods))
        quotes = [period.quote for period in periods]
        return _Assessment(min(1, worked / wanted), quotes, f"has {worked}")

    def _longest_gap(self, allowed: int) -> _Assessment:
        periods = self._periods(self._entries("employment"))
        worked = _months_worked(periods)
        following = [*worked[1:], self._current_month]
        gaps = (later - month - 1 for month, later in zip(worked, following, strict=False))
        longest = max(gaps, default=0)
        quotes = [period.quote for period in periods]
        return _Assessment(bool(worked) and longest <= allowed, quotes, f"has {longest}")

    def _periods(self, roles: Sequence[JsonObject]) -> list[_Period]:
        return list(filter(None, map(self._period, roles)))

    def _period(self, role: JsonObject) -> _Period | None:
        """None unless the document bears the dates out. A bare year stands for its middle."""
        start = year_and_month(role.get("start"))
        end = year_and_month(role.get("end"))
        if not start or str(start.year) not in self._document:
            return None
        if end and str(end.year) in self._document:
            stop = min(self._current_month, _month_number(end.year, end.month or _JUNE) + 1)
        elif not end and _ONGOING.search(str(role.get("end") or role["quote"])):
            stop = self._current_month
        else:
            return None
        return _Period(range(_month_number(start.year, start.month or _JULY), stop), role["quote"])


def _month_number(year: int, month: int) -> int:
    return 12 * year + month - 1


def _months_worked(periods: Sequence[_Period]) -> list[int]:
    """In order. A month with two jobs counts once."""
    months: set[int] = set()
    for period in periods:
        months.update(period.months)
    return sorted(months)


def _at_least(
    entries: Sequence[JsonObject], key: str, order: Sequence[str], least: str
) -> _Assessment:
    enough = order[order.index(least) :]
    for entry in entries:
        if str(entry.get(key)).lower() in enough:
            return _Assessment(1, [entry["quote"]])
    return _Assessment(0)


def _list_or_nothing(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
