"""Finds what a rationale says about a case that the case does not say."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

_CLAUSE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\.[A-Za-z])[.!?](?:\s+|$)|[;\n]"
    r"|,? (?:but|however|though|although|while|whereas|yet)\b"
)
# A clause about what is missing, or what the job wants, claims nothing about the person.
_NO_CLAIM = re.compile(
    r"(?i)\b(?:no|not|non|never|lack\w*|without|missing|absen\w+|gaps?|limited|little|minimal"
    r"|unclear|requir\w+|needs?|needed|asks?|demand\w*|calls? for|seek\w*|expect\w*|prefer\w*"
    r"|ideal\w*|would|could|should|may|might|if|rather than|instead of|short of|below"
    r"|unmet|must-haves?|nice-to-haves?|the (?:role|job|position)\w*)\b|n't\b"
)
_QUOTE = re.compile(r"[\"“]([^\"“”]{8,300})[\"”]|(?<!\w)['‘]([^'‘’]{8,300})['’](?!\w)")
_NUMBER = re.compile(r"(?<![\w./-])(\d+(?:[.,]\d+)*)(?![\w/]|\.\d| out of)(\+?[ -](?:years?|yrs))?")
_SCORE = re.compile(r"(?i)\b(?:scor\w+|rat\w+|out of)\D{0,20}$")
_ROLE = re.compile(r"(?:\b[A-Z][\w+#./-]* (?:of |and |& )?){1,6}(?:role|position|job)\b")
_NAME = re.compile(r"(?<![\w'’])[A-Z][A-Za-z]*(?:[+#]+|\d+\w*|\.[a-z]{2,3}\b)?")
_COMMON = {
    *("i", "a", "cv", "hr", "ai", "it", "ui", "ux", "api", "us", "uk", "eu", "ceo", "cto", "vp"),
    *("english", "mr", "ms", "mx", "overall", "senior", "junior", "lead", "staff", "principal"),
    *("ml", "bi", "llm", "genai", "devops", "mid", "level", "individual", "contributor"),
    *("ic", "jd", "jvm", "url", "fullstack", "frontend", "backend"),
}
# Looked for even in lower case.
_SKILLS = {
    *("python", "java", "javascript", "typescript", "kubernetes", "docker", "terraform", "sql"),
    *("tableau", "hadoop", "linux", "postgresql", "mysql", "mongodb", "pytorch", "tensorflow"),
    *("salesforce", "aws", "azure", "snowflake", "kafka"),
}
DEGREES = {
    "doctorate": r"ph\.? ?d|doctorate|doctoral",
    "MBA": r"m\.?b\.?a\b|master of business",
    "master's": r"master['’]?s\b|master of|(?-i:\bM\.?(?:Sc?|A|Eng|BA)\b)",
    "bachelor's": r"bachelor|undergraduate degree|(?-i:\bB\.?(?:Sc?|A|Eng|SN|BA|S\.N)\b)",
}
_DEGREE = re.compile("|".join(f"(?:{each})" for each in DEGREES.values()), re.IGNORECASE)
_NUMBER_WORDS = (
    *("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"),
    *("eleven", "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen"),
    *("nineteen", "twenty"),
)
_STEM = 5


@dataclass(frozen=True)
class Claim:
    kind: str
    """quote, number, degree, or name: an employer, a school or a skill."""
    text: str


@dataclass(frozen=True)
class _Source:
    letters: str
    stems: frozenset[str]
    numbers: frozenset[str]
    years: int
    """The longest career that its dates allow."""


@lru_cache(maxsize=128)
def _source(text: str) -> _Source:
    words = re.findall(r"[^\W\d_]+[+#]*", text.lower())
    phrases = re.findall(r"\b[A-Z]\w*(?: [A-Z]\w*)+", text)
    initials = {"".join(word[0] for word in phrase.lower().split()) for phrase in phrases}
    numbers = {n.replace(",", "") for n in re.findall(r"\d+(?:[.,]\d+)*", text)}
    numbers |= {str(n) for n, word in enumerate(_NUMBER_WORDS) if word in words}
    dates = [int(year) for year in re.findall(r"\b(?:19|20)\d\d\b", text)]
    last = date.today().year if "present" in words else max(dates, default=0)
    stems = frozenset({word[:_STEM] for word in words} | initials)
    return _Source(_letters(text), stems, frozenset(numbers), last - min(dates) + 1 if dates else 0)


def _letters(text: str) -> str:
    return "".join(re.findall(r"\w+", text.lower()))


def quotes_in(rationale: str) -> list[str]:
    return ["".join(groups) for groups in _QUOTE.findall(rationale)]


def unsupported(rationale: str, case: str, background: str = "") -> list[Claim]:
    """`background`, such as the job, may be quoted, but says nothing about the person."""
    source = _source(case)
    claims = [
        Claim("quote", quote)
        for quote in quotes_in(rationale)
        if not all(
            _letters(part) in source.letters + _source(background).letters
            for part in re.split(r"\.\.\.|…", quote)
        )
    ]
    for clause in _CLAUSE_END.split(_ROLE.sub("role", _QUOTE.sub(" it ", rationale))):
        if not _NO_CLAIM.search(clause):
            claims += _in_clause(clause.strip(), case, source)
    return list(dict.fromkeys(claims))


def _in_clause(clause: str, case: str, source: _Source) -> Iterator[Claim]:
    # Small number words mostly count what the rationale itself lists.
    for value, spelt in list(enumerate(_NUMBER_WORDS))[4:]:
        clause = re.sub(rf"\b{spelt}\b", str(value), clause) if spelt in clause else clause
    for found in _NUMBER.finditer(clause):
        number = found[1].replace(",", "")
        worked_out = (
            found[2] and number.replace(".", "", 1).isdigit() and float(number) <= source.years
        )
        if (
            number not in source.numbers
            and not worked_out
            and not _SCORE.search(clause[: found.start()])
        ):
            yield Claim("number", found[0])
    for degree, pattern in DEGREES.items():
        if re.search(pattern, clause, re.IGNORECASE) and not re.search(
            pattern, case, re.IGNORECASE
        ):
            yield Claim("degree", degree)
    rest = _DEGREE.sub("degree", clause)
    # A capital that only opens the clause, or follows a label, is no sign of a name.
    names = [m[0] for m in _NAME.finditer(rest) if re.search(r"[\w,&/(] ?$", rest[: m.start()])]
    names += [word for word in re.findall(r"\w+", rest) if word.lower() in _SKILLS]
    for name in names:
        word = re.match(r"[a-z]+[+#]*", name.lower())
        known = (word[0], word[0].removesuffix("s")) if word else ()
        if not any(
            each[:_STEM] in source.stems
            or each in _COMMON
            or (len(each) > 2 and each in source.letters and name.isupper())
            for each in known
        ):
            yield Claim("name", name)
