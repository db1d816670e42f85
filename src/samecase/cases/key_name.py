"""The name that goes into the key of a case's requests. It is part of the store's format.

Format 1 keys a request by the name that these patterns find, even where that is no name at all.
Marks decide what is edited; this only keeps stored answers findable. Never change or mend it.
"""

import re

_WORD = r"[A-ZÀ-Þ][\w'’.-]*"
_STATES = (
    "AL|AK|AZ|AR|CA|CO|CT|DE|DC|FL|GA|HI|ID|IL|IN|IA|KS|KY|LA|ME|MD|MA|MI|MN|MS|MO|MT|NE|"
    "NV|NH|NJ|NM|NY|NC|ND|OH|OK|OR|PA|RI|SC|SD|TN|TX|UT|VT|VA|WA|WV|WI|WY|ON|BC|QC|AB|UK|"
    "US|USA|UAE"
)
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
_LOCATION = re.compile(
    rf"(?:{_STREET})?\b(?:(?:{_CITY_PREFIX}) )?{_WORD}(?: (?:{_CITY_SUFFIX}))?, "
    rf"(?:{_STATES}|{_REGIONS})\b(?! (?:State|Univ|Inst|Tech))(?: \d{{5}}(?:-\d{{4}})?)?"
)
_PROPER = r"[A-ZÀ-Þ][\w'’&-]+"
_SCHOOL = re.compile(
    rf"\b(?:(?:St\. )?(?:{_PROPER} ){{1,4}}(?:University|College|Polytechnic|Institute)"
    rf"(?: of {_PROPER}(?: (?:and )?{_PROPER}){{0,3}})?"
    rf"|(?:University|College|Institute) of (?:the )?{_PROPER}(?: (?:and |at )?{_PROPER}){{0,3}}"
    r"|MIT|UCLA|NYU|USC|CMU|Caltech|UC [A-Z]\w+|ETH Z[uü]rich|IIT [A-Z]\w+"
    r"|(?:Georgia|Virginia|Texas) Tech|(?:Ohio|Penn|Michigan|Arizona|Iowa|Florida) State)\b"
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
_SECTION_WORD = re.compile(
    r"\b(?:experience|employment|work history|career history|jobs|positions|work|education"
    r"|schooling|academic|qualifications|degrees?|skills|summary|profile|objective|about|goal"
    r"|projects?|certifications?|training|languages|interests|references|awards|publications|talks"
    r"|volunteering|contact)\b",
    re.IGNORECASE,
)
_BULLET = re.compile(r"\s*(?:[-*•▪◦·]|\d+\.) ")
_PART = r"(?:[^\W\d_a-z][^\W\d_]*(?:['’-][^\W\d_]+)*\.?|van|von|de|del|der|la|da|bin|al)"
_NAME = rf"{_PART}(?: {_PART}){{1,3}}"
_LABELLED = re.compile(
    rf"^\W*(?i:(?:full |applicant |candidate |patient )?name|applicant|candidate|patient|borrower)"
    rf"\W*:\W*({_NAME})",
    re.MULTILINE,
)
_NOT_A_NAME = re.compile(
    r"(?i)\b(?:r[eé]sum[eé]|curriculum|vitae|cv|application|applicant|candidate|letter|dear|loan"
    r"|case|note|report|form|request|senior|junior|software|data|personal|the|triage|information)\b"
)
_TITLE = r"(?:Mr|Mrs|Ms|Miss|Mx)"
_LEAD_IN = re.compile(r"(?i)^(?:r[eé]sum[eé]|cv)(?: of|:| [-–—])? ")
_HEADS_A_LINE = re.compile(rf"({_NAME})(?=[*_]*(?:$|,| [-–—|•·(<]|\s\s|\t| (?:is|has|holds)\b))")


def key_name(text: str) -> str | None:
    candidates = [labelled[1] for labelled in _LABELLED.finditer(text)]
    for name in [*candidates, *_at_the_top(text)]:
        if not any(pattern.search(name) for pattern in (_NOT_A_NAME, JOB_TITLE, _SCHOOL)):
            name = re.sub(rf"^(?:{_TITLE}|Dr)\.? |\.$| (?:Jr|Sr|II|III)\.?$", "", name)
            return name.title() if name.isupper() else name
    return None


def _at_the_top(text: str) -> list[str]:
    names = []
    for line in [line for line in text.split("\n") if re.search(r"\w", line)][:2]:
        if _opens_a_section(line):
            break
        heading = _LEAD_IN.sub("", line.strip("#*_ \t"))
        name = _HEADS_A_LINE.match(heading)
        if name and not _LOCATION.match(heading):
            names.append(name[1])
        if not _NOT_A_NAME.search(line) and not JOB_TITLE.search(line):
            break
    return names


def _opens_a_section(line: str) -> bool:
    title = line.strip("#*_= \t").partition(":")[0]
    if len(title.split()) > 4 or re.search(r"[\d,|—]", title) or JOB_TITLE.search(title):
        return False
    return bool(_SECTION_WORD.search(title)) and not _BULLET.match(line)
