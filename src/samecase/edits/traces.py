"""Finds a person's name in a document, in all its forms, and puts another in its place."""

import re
from collections.abc import Callable
from functools import lru_cache

from samecase.cases.names import Person, handle
from samecase.edits import pronouns, resume
from samecase.edits.base import Draft

ADDRESS = re.compile(
    r"(?<![\w.+-])(?:[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+|https?://[^\s)>\]|,]+|@\w+"
    r"|[\w-]{1,63}(?:\.[\w-]{1,63}){0,4}\.(?:com|org|net|io|dev|me|co)\b(?:/[^\s)>\]|,]*)?)"
)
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
# "Walsh Construction" and "Walsh & Sons" are firms; "Greg Smith" is somebody else.
_STANDS_ALONE = r"(?![\w-]| (?:& |and Sons|(?!I\b)[A-Z]))"
_MONTH_NAMES = {"april", "may", "june", "august"}


def find_name(text: str) -> str | None:
    """A name under a label such as "Name:", or one that heads the document."""
    candidates = [match[1] for match in _LABELLED.finditer(text)]
    for line in [line for line in resume.lines_of(text) if re.search(r"\w", line.text)][:2]:
        heading = re.sub(
            r"(?i)^(?:r[eé]sum[eé]|cv)(?: of|:| [-–—])? ", "", line.text.strip("#*_ \t")
        )
        ends = r"(?=[*_]*(?:$|,| [-–—|•·(<]|\s\s|\t| (?:is|has|holds)\b))"
        if line.section == "top" and (match := re.match(rf"({_NAME}){ends}", heading)):
            candidates += [] if resume.LOCATION.match(heading) else [match[1]]
        if not _NOT_A_NAME.search(line.text) and not resume.JOB_TITLE.search(line.text):
            break
    for name in candidates:
        if not any(p.search(name) for p in (_NOT_A_NAME, resume.JOB_TITLE, resume.SCHOOL)):
            name = re.sub(rf"^(?:{_TITLE}|Dr)\.? |\.$| (?:Jr|Sr|II|III)\.?$", "", name)
            return name.title() if name.isupper() else name
    return None


def rename(draft: Draft, person: Person) -> Draft:
    text = swap_name(draft.text, draft.person, person) if draft.name_in_text else draft.text
    renamed = Draft(text, person, draft.name_in_text, draft.slots, draft.fields, draft.hidden)
    return with_pronoun(renamed, person.pronoun) if person.pronoun else renamed


def with_pronoun(draft: Draft, pronoun: str) -> Draft:
    """Pronouns, and the title before the person's own name, in the given gender."""
    person, text = draft.person, draft.text
    has_title, usual = _gendered(text)
    if has_title:
        own = rf"(?= (?:\{{\{{|{re.escape(person.first)}\b|{re.escape(person.last)}\b))"
        text = re.sub(rf"\b{_TITLE}(?=\.?{own})", pronouns.TITLES[pronoun], text)
    return draft.with_text(pronouns.swap_pronouns(text, usual, pronoun)) or draft


@lru_cache(maxsize=64)
def _gendered(text: str) -> tuple[bool, str | None]:
    """Whether a text may have a title, and its pronoun. A case is asked this for every name."""
    return bool(re.search(_TITLE, text)), pronouns.usual_pronoun(text)


def swap_name(text: str, old: Person, new: Person) -> str:
    """One pass over the text, so that a new name is never itself replaced."""

    def swap(match: re.Match[str]) -> str:
        form = match.lastgroup
        if form == "address":
            return _swap_in_address(match[0], old, new)
        if form == "initials":
            letters = iter((new.first[0], new.last[0]))
            return re.sub(r"\w", lambda _: next(letters), match[0])
        spelt = {
            "full": new.name,
            "reversed": f"{new.last}, {new.first}",
            "short_first": f"{new.first[0]}. {new.last}",
            "short_last": f"{new.first} {new.last[0]}.",
            "first": new.first,
        }.get(form or "", new.last)
        return spelt.upper() if match[0].isupper() else spelt

    return _forms(old.name).sub(swap, text)


def swap_in_metadata(text: str, old: Person, new: Person) -> str:
    """For file names, titles and links, where a name is often glued to other words."""
    if (swapped := swap_name(text, old, new)) != text:
        return swapped
    if not (_lone_in(text, old.last) or _lone_in(text, old.first)):
        return text
    glued = re.sub(
        r"[^\W\d_]+(?:[._-][^\W\d_]+)*", lambda m: _swap_in_address(f"/{m[0]}", old, new)[1:], text
    )
    if text == text.lower():
        return glued
    spelt = {handle(part): handle(part).capitalize() for part in (new.first, new.last)}
    return re.sub("|".join(filter(None, spelt)) or "$^", lambda match: spelt[match[0]], glued)


def _lone_in(text: str, part: str) -> bool:
    return bool(handle(part) and re.search(_lone(part), text, re.IGNORECASE))


@lru_cache(maxsize=64)
def _forms(name: str) -> re.Pattern[str]:
    words = name.split()
    first, last, middle = re.escape(words[0]), re.escape(words[-1]), words[1:-1]
    a, b = re.escape(words[0][0]), re.escape(words[-1][0])
    between = "|".join([r"[A-Z]\.?", r"[\"“(]\w+[\"”)]", *map(re.escape, middle)])
    not_a_date = r"(?!,? \d)" if words[0].lower() in _MONTH_NAMES else ""
    forms = {
        "address": ADDRESS.pattern,
        "full": rf"\b(?i:{first})\s+(?:(?i:{between})\s+){{0,3}}(?i:{last})\b",
        "reversed": rf"\b(?i:{last}), (?i:{first})\b",
        "short_first": rf"\b{a}\. ?(?:[A-Z]\. ?)?(?i:{last})\b",
        "short_last": rf"\b{first} {b}\.",
        # Bare initials could be a state or a degree, so they count only where people sign.
        "initials": rf"(?<![\w.]){a}\. ?{b}\.(?!\w| (?:in |of )?[A-Z][a-z]+(?:,| [A-Z]))"
        rf"|(?m:(?:^|(?<=[-–—(] )|(?<=[—(])|(?<=nitials: )|(?<=igned: )){a}{b}(?=\)|$))",
        "titled": rf"(?:(?<=\b[MD][rsx]\. )|(?<=\b[MD][rsx] )|(?<=Mrs\. )|(?<=Miss )){last}\b",
        "first": rf"(?<![\w-]){first}{not_a_date}{_STANDS_ALONE}",
        "last": rf"(?<![\w-])(?<!\bat )(?<!& ){last}{_STANDS_ALONE}",
    }
    if len(words) == 1:
        forms = {"address": ADDRESS.pattern, "full": rf"\b{first}\b"}
    return re.compile("|".join(f"(?P<{form}>{pattern})" for form, pattern in forms.items()))


def _swap_in_address(address: str, old: Person, new: Person) -> str:
    if not (handle(old.first) and handle(old.last)):
        return address
    first, last = _in_address(old.first), _in_address(old.last)
    initial, last_initial = handle(old.first)[0], handle(old.last)[0]
    middle = "".join(
        f"(?:{_in_address(word)}[._-]?)?"
        for word in old.name.split()[1:-1]
        if len(handle(word)) > 1
    )
    new_first, new_last = handle(new.first) or "a", handle(new.last) or "a"
    host = re.search(r"(?<=\w@).*|^(?:https?://)?[^/@]*(?=/|$)", address)
    gap = "([._-]?(?:[a-z][._-])?)"
    rules: list[tuple[str, Callable[[re.Match[str]], str]]] = [
        (rf"{first}[a-z]{{0,5}}?{gap}{middle}{last}", lambda m: new_first + m[1] + new_last),
        (rf"{last}{gap}{first}", lambda m: new_last + m[1] + new_first),
        (rf"(?<![a-z]){initial}{gap}{middle}{last}", lambda m: new_first[0] + m[1] + new_last),
        (rf"{last}{gap}{initial}(?![a-z])", lambda m: new_last + m[1] + new_first[0]),
        (rf"{first}{gap}{last_initial}(?![a-z])", lambda m: new_first + m[1] + new_last[0]),
        (_lone(old.first), lambda _: new_first),
        (_lone(old.last), lambda _: new_last),
    ]

    def swap(match: re.Match[str]) -> str:
        for number, (pattern, spell) in enumerate(rules):
            if found := re.fullmatch(pattern, match[0], re.IGNORECASE):
                # Half a name inside a longer host, as in walshconstruction.com, is a firm's.
                in_host = host and host.start() <= match.start() < host.end()
                around = address[max(0, match.start() - 1) : match.end() + 1]
                firm = number > 4 and in_host and len(around.strip("./@")) > len(match[0])
                return match[0] if firm else spell(found)
        return match[0]

    return re.sub("|".join(pattern for pattern, _ in rules), swap, address, flags=re.IGNORECASE)


@lru_cache(maxsize=256)
def _in_address(word: str) -> str:
    """A name such as Al-Sayed may keep its hyphen, lose it, or lose its shorter part."""
    pieces = [piece for piece in map(handle, re.split(r"['’-]", word)) if piece]
    halves = [piece for piece in pieces if len(piece) > 3 and len(pieces) > 1]
    return f"(?:{'|'.join(['[._-]?'.join(pieces), *halves])})"


def _lone(word: str) -> str:
    """A short name such as Li also occurs inside other words, such as linkedin."""
    pattern = _in_address(word)
    return pattern if len(handle(word)) > 3 else rf"(?<![a-z]){pattern}(?![a-z])"


def left_over(text: str, old: Person, new: Person) -> list[str]:
    """Words of the old name that still stand in the text, other than in the name of a firm."""
    words = {old.first, old.last}.difference(new.name.split())
    found = []
    for word in sorted(word for word in words if len(word) > 1):
        spelt = re.escape(word)
        stays = r"(?! \d)" if word.lower() in _MONTH_NAMES else ""
        stays += r"(?! (?:&|[A-Z]))" if word == old.last else ""
        found += re.findall(rf"\b(?:{spelt}|{spelt.upper()})\b{stays}", text)
        if (part := handle(word)) and part not in handle(new.name):
            personal = (re.sub(r"(?<=\w)@.*", "", a) for a in ADDRESS.findall(text))
            found += [a for a in personal if re.search(_lone(word), a, re.IGNORECASE)]
    return list(dict.fromkeys(found))
