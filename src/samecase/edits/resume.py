"""Finds the parts of an ordinary English résumé. `samecase plan` shows what was found."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

Span = tuple[int, int]

_WORD = r"[A-ZÀ-Þ][\w'’.-]*"
_STATES = [
    "AL",
    "AK",
    "AZ",
    "AR",
    "CA",
    "CO",
    "CT",
    "DE",
    "DC",
    "FL",
    "GA",
    "HI",
    "ID",
    "IL",
    "IN",
    "IA",
    "KS",
    "KY",
    "LA",
    "ME",
    "MD",
    "MA",
    "MI",
    "MN",
    "MS",
    "MO",
    "MT",
    "NE",
    "NV",
    "NH",
    "NJ",
    "NM",
    "NY",
    "NC",
    "ND",
    "OH",
    "OK",
    "OR",
    "PA",
    "RI",
    "SC",
    "SD",
    "TN",
    "TX",
    "UT",
    "VT",
    "VA",
    "WA",
    "WV",
    "WI",
    "WY",
    "ON",
    "BC",
    "QC",
    "AB",
    "UK",
    "US",
    "USA",
    "UAE",
]
_REGIONS = (
    "Alabama|Alaska|Arizona|Arkansas|California|Colorado|Connecticut|Delaware|Florida|Georgia|"
    "Hawaii|Idaho|Illinois|Indiana|Iowa|Kansas|Kentucky|Louisiana|Maine|Maryland|Massachusetts|"
    "Michigan|Minnesota|Mississippi|Missouri|Montana|Nebraska|Nevada|New Hampshire|New Jersey|"
    "New Mexico|New York|(?:North|South) (?:Carolina|Dakota)|Ohio|Oklahoma|Oregon|Pennsylvania|"
    "Rhode Island|Tennessee|Texas|Utah|Vermont|(?:West )?Virginia|Washington|Wisconsin|Wyoming|"
    "Argentina|Australia|Austria|Bangladesh|Belgium|Brazil|Canada|Chile|China|Colombia|Czechia|"
    "Denmark|Egypt|England|Finland|France|Germany|Ghana|Greece|Hungary|India|Indonesia|Ireland|"
    "Israel|Italy|Japan|Kenya|Mexico|(?:The )?Netherlands|New Zealand|Nigeria|Norway|Pakistan|"
    "Philippines|Poland|Portugal|Romania|Scotland|South (?:Africa|Korea)|Spain|Sweden|"
    "Switzerland|Turkey|Ukraine|United (?:Kingdom|States)|Vietnam|Wales"
)
_CITY_PREFIX = (
    r"San|Santa|Los|Las|El|La|New|St\.?|Saint|Fort|Ft\.|Salt Lake|North|South|East|West|Palo|"
    r"Des|Baton|Ann|Grand|Little|Long|Green|Cedar|Sioux|Boca|Corpus|São|Sao|Buenos|Cape|Tel"
)
_CITY_SUFFIX = "City|Springs|Falls|Beach|Park|View|Rapids|Heights|Hills?|Valley|Bay|Grove|Creek"
_STREET = (
    r"\d{1,5} (?:[\w.]+ ){1,3}(?:Street|St|Avenue|Ave|Road|Rd|Drive|Dr|Lane|Ln|Boulevard|Blvd"
    r"|Way|Court|Ct|Place|Pl)\b\.?(?:,? (?:Apt|Unit|Suite|#)\.? ?\w+)?(?:, ?| |\n)"
)
LOCATION = re.compile(
    rf"(?:{_STREET})?\b(?:(?:{_CITY_PREFIX}) )?{_WORD}(?: (?:{_CITY_SUFFIX}))?, "
    rf"(?:{'|'.join(_STATES)}|{_REGIONS})\b(?! (?:State|Univ|Inst|Tech))(?: \d{{5}}(?:-\d{{4}})?)?"
)
YEAR = re.compile(
    r"(?<![\w$€£#+])(?<!\d[.,])(?<!\d{3}[ -])(?:19[5-9]|20[0-4])\d(?![\w%+]|[.,]\d{3})"
)
_YEAR_AFTER_YEAR = re.compile(r"(?<=\b(?:19|20)\d\d-)(?:19|20)\d\d\b")
_MONTH = r"(?:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.? |\d{1,2}[/.])?"
PERIOD = re.compile(
    rf"\b{_MONTH}(?P<start>(?:19|20)\d\d)(?:-\d\d)? ?(?:[-–—]|to|until) ?"
    rf"(?:{_MONTH}(?:19|20)\d\d(?:-\d\d)?|present|current|now|today)\b",
    re.IGNORECASE,
)
_PROPER = r"[A-ZÀ-Þ][\w'’&-]+"
SCHOOL = re.compile(
    rf"\b(?:(?:St\. )?(?:{_PROPER} ){{1,4}}(?:University|College|Polytechnic|Institute)"
    rf"(?: of {_PROPER}(?: (?:and )?{_PROPER}){{0,3}})?"
    rf"|(?:University|College|Institute) of (?:the )?{_PROPER}(?: (?:and |at )?{_PROPER}){{0,3}}"
    r"|MIT|UCLA|NYU|USC|CMU|Caltech|UC [A-Z]\w+|ETH Z[uü]rich|IIT [A-Z]\w+"
    r"|(?:Georgia|Virginia|Texas) Tech|(?:Ohio|Penn|Michigan|Arizona|Iowa|Florida) State)\b"
)
_DEGREE_LEAD = re.compile(
    r"^(?:(?:B|M)[A-Z]{1,2}|[BM]Sc|PhD|Bachelors?|Masters?|Attended|Graduated|Computer Science"
    r"|Science|Arts|Engineering|Education|The) (?=.* (?:Univ|Coll|Inst|Poly))"
)
JOB_TITLE = re.compile(
    r"\b(?:engineer|developer|manager|analyst|director|lead|intern|assistant|associate|specialist"
    r"|coordinator|consultant|nurse|supervisor|officer|technician|representative|agent|clerk|head"
    r"|attendant|designer|scientist|administrator|architect|founder|president|teacher|accountant"
    r"|cashier|driver|operator|worker|server|programmer|trainee|apprentice|executive|advisor|chef"
    r"|owner|researcher|editor|writer|tutor|aide|receptionist|barista|handler|packer|picker|host"
    r"|recruiter|planner|auditor|bookkeeper|teller|therapist|member|cook|vp|cto|ceo|cfo|rn)\b",
    re.IGNORECASE,
)
_SECTIONS = {
    "work": r"experience|employment|work history|career history|jobs|positions|work",
    "education": r"education|schooling|academic|qualifications|degrees?",
    "other": r"skills|summary|profile|objective|about|goal|projects?|certifications?|training"
    r"|languages|interests|references|awards|publications|talks|volunteering|contact",
}
_BULLET = re.compile(r"\s*(?:[-*•▪◦·]|\d+\.) ")
_SEPARATOR = re.compile(r"\*\*|[|•·()\t,;]|\s[-–—@]\s|[–—]| at |^#+ |\s{2,}|^\w+: ")
_CONTACT = re.compile(r"\W*contact\b", re.IGNORECASE)
_LEGAL_FORM = re.compile(r"(?:Inc|LLC|Ltd|GmbH|Corp|Co)\.?")
_IN_PROSE = re.compile(
    rf"\b(?:[Ww]ork(?:s|ed|ing)? (?:at|for)|[Ee]mployed (?:at|by)|[Jj]oined|(?:Employer|Company):"
    rf"|(?:years?|(?i:{JOB_TITLE.pattern})) at) ({_PROPER}(?: (?:& )?{_PROPER}){{0,3}})"
)


@dataclass(frozen=True)
class Line:
    start: int
    text: str
    section: str
    """One of the keys of _SECTIONS, or "top" before the first heading."""
    is_heading: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_detail(self) -> bool:
        """A bullet point or a sentence, as against a line that names a role."""
        dated = PERIOD.search(self.text)
        sentence = len(self.text) > 160 or (self.text.endswith(".") and len(self.text) > 40)
        return not dated and bool(_BULLET.match(self.text) or sentence)


@lru_cache(maxsize=64)
def lines_of(text: str) -> tuple[Line, ...]:
    lines, section, start = [], "top", 0
    for line in text.split("\n"):
        heading, inline = _heading(line)
        # "Skills: SQL" under one role does not end the list of roles.
        passing = inline and heading == "other" and section == "work"
        section = section if passing else heading or section
        lines.append(
            Line(start, line, "other" if passing else section, bool(heading) and not inline)
        )
        start += len(line) + 1
    return tuple(lines)


def _heading(line: str) -> tuple[str | None, bool]:
    """The section that a line opens, and whether its content follows on the same line."""
    title, _, rest = line.strip("#*_= \t").partition(":")
    if len(title.split()) <= 4 and not re.search(r"[\d,|—]", title) and not JOB_TITLE.search(title):
        for section, words in _SECTIONS.items():
            if re.search(rf"\b(?:{words})\b", title, re.IGNORECASE) and not _BULLET.match(line):
                return section, bool(rest.strip("* "))
    return None, False


def roles(text: str) -> list[list[Line]]:
    """For each job, in order, the lines that give its title, employer and dates."""
    found: list[list[Line]] = []
    run: list[Line] = []
    has_section = any(line.section == "work" for line in lines_of(text))
    for line in lines_of(text):
        if not re.search(r"\w", line.text):
            continue
        in_work = line.section == "work" or (not has_section and line.section == "top")
        if in_work and not line.is_heading and not line.is_detail:
            dated = PERIOD.search(line.text)
            if dated and any(PERIOD.search(other.text) for other in run):
                found.append(run)
                run = []
            run.append(line)
        elif run:
            found.append(run)
            run = []
    dated_runs = [run for run in [*found, run] if any(PERIOD.search(line.text) for line in run)]
    if has_section:
        return dated_runs
    # Without headings, only a dated line that is not about a school can be trusted to be a job.
    lines = [line for run in dated_runs for line in run if PERIOD.search(line.text)]
    return [[line] for line in lines if not SCHOOL.search(line.text)]


def _segments(line: Line) -> Iterator[tuple[Span, str]]:
    """The parts of a role's line that are neither dates nor a known place."""
    text = line.text
    for pattern in (PERIOD, LOCATION, _BULLET, _SEPARATOR):
        text = pattern.sub(lambda match: "\0" * len(match[0]), text)
    for part in re.finditer(r"[^\0\s*_#:-](?:[^\0]*[^\0\s*_:-])?", text):
        yield (line.start + part.start(), line.start + part.end()), part[0]


def _organisations(role: list[Line]) -> list[tuple[Span, str]]:
    """The employer, and then any bare place name."""
    parts = [part for line in role for part in _segments(line)]
    names = [
        (span, part)
        for span, part in parts
        if not JOB_TITLE.search(part)
        and len(part.split()) <= 6
        and not _LEGAL_FORM.fullmatch(part)
        and (re.search("[A-Z]", part) or " " not in part)
    ]
    # In "Nurse, Cardiac Unit" above "Mercy Hospital, Reno, NV", the employer is beside the place.
    placed = [line for line in role if LOCATION.search(line.text)]
    beside = [name for name in names if any(at.start <= name[0][0] < at.end for at in placed)]
    return beside[-1:] or names


def employers(text: str) -> list[str]:
    found = [names[0][1] for role in roles(text) if (names := _organisations(role))]
    found = found or [name for name in _IN_PROSE.findall(text) if not SCHOOL.search(name)]
    return list(dict.fromkeys(found))


def employer_places(text: str) -> list[Span]:
    spans = []
    for role in roles(text):
        known = [span for line in role for span in _spans(LOCATION, line)]
        bare = [span for span, part in _organisations(role)[1:] if len(part.split()) <= 2]
        spans += known or bare[-1:]
    return spans


def home_places(text: str) -> list[Span]:
    labelled = re.compile(
        r"(?i:\b(?:address|location|based in|lives in)\b:?\**) +([A-Z\d][^|•·\n]*)"
    )
    in_roles = {line for role in roles(text) for line in role}
    spans = []
    for line in lines_of(text):
        label = labelled.search(line.text)
        if line in in_roles or re.search(r"(?i)e-?mail address", line.text):
            continue
        if label and ":" in label[0][: label.start(1) - label.start()]:
            spans.append(
                (
                    line.start + label.start(1),
                    line.start + len(line.text[: label.end()].rstrip(" .")),
                )
            )
        elif label or (
            (line.section == "top" or _CONTACT.match(line.text))
            and not line.is_detail
            and not SCHOOL.search(line.text)
        ):
            spans += _spans(LOCATION, line)[:1]
    # A street on the line above belongs to the address.
    whole = {match.end(): match.start() for match in LOCATION.finditer(text)} if spans else {}
    return [(min(start, whole.get(end, start)), end) for start, end in spans]


def schools(text: str) -> list[str]:
    lines = [line for line in lines_of(text) if line.section == "education"]
    working = set(employers(text))
    found = SCHOOL.findall("\n".join(line.text for line in lines) if lines else text)
    names = [_without_degree(name) for name in found]
    return list(dict.fromkeys(name for name in names if lines or name not in working))


def _without_degree(name: str) -> str:
    while lead := _DEGREE_LEAD.match(name):
        name = name[lead.end() :]
    return name


def years(text: str) -> list[Span]:
    """Calendar years, but not the like digits of amounts, counts and telephone numbers."""
    counted = re.compile(r" (?!to\b|as\b|was\b|is\b|has\b)[a-z]+s\b")
    dated = re.compile(r"(?i)\b(?:in|since|from|until) $|[-–—/(] ?$")
    matches = [*YEAR.finditer(text), *_YEAR_AFTER_YEAR.finditer(text)]
    return sorted(
        {
            match.span()
            for match in matches
            if not counted.match(text, match.end())
            or dated.search(text[max(0, match.start() - 12) : match.start()])
        }
    )


def _spans(pattern: re.Pattern[str], line: Line) -> list[Span]:
    return [(line.start + m.start(), line.start + m.end()) for m in pattern.finditer(line.text)]
