"""Rewrites the English pronouns and titles that refer to the applicant."""

import re

FORMS = {
    "he": ("he", "him", "his", "his", "himself"),
    "she": ("she", "her", "her", "hers", "herself"),
    "they": ("they", "them", "their", "theirs", "themselves"),
}
TITLES = {"he": "Mr", "she": "Ms", "they": "Mx"}
_SUBJECT, _OBJECT, _DETERMINER, _POSSESSIVE, _REFLEXIVE = range(5)

# After "his" or "her", these words show that no noun follows.
_NOT_A_NOUN = frozenset(
    [
        "a",
        "an",
        "the",
        "and",
        "or",
        "but",
        "nor",
        "so",
        "yet",
        "to",
        "as",
        "at",
        "by",
        "for",
        "from",
        "in",
        "into",
        "of",
        "off",
        "on",
        "onto",
        "out",
        "over",
        "up",
        "with",
        "without",
        "about",
        "after",
        "before",
        "because",
        "when",
        "while",
        "if",
        "that",
        "than",
        "this",
        "these",
        "those",
        "is",
        "was",
        "are",
        "were",
        "has",
        "had",
        "will",
        "would",
        "can",
        "could",
        "should",
        "again",
        "too",
        "very",
        "highly",
        "strongly",
        "well",
        "alone",
        "now",
        "today",
        "through",
        "during",
        "until",
        "since",
        "how",
        "what",
        "why",
        "who",
        "where",
        "whether",
        "not",
        "every",
        "some",
        "any",
    ]
)
_TAKES_OBJECT = frozenset(
    [
        "made",
        "make",
        "makes",
        "let",
        "lets",
        "helped",
        "help",
        "helps",
        "found",
        "find",
        "finds",
        "consider",
        "considers",
        "considered",
        "saw",
        "see",
        "watched",
        "gave",
        "give",
        "gives",
        "earned",
        "won",
        "got",
        "allowed",
        "enabled",
    ]
)
_AFTER_OBJECT = frozenset(
    [
        "head",
        "lead",
        "grow",
        "learn",
        "build",
        "develop",
        "win",
        "become",
        "reliable",
        "responsible",
        "capable",
        "more",
        "two",
        "three",
        "credit",
        "praise",
        "promotion",
        "recognition",
    ]
)
_PLURAL_VERB = {"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go"}
_ADVERB = r"(?:\w+ly|also|often|always|never|now|still)"
_STATED = re.compile(r"\b(he/him|she/her|they/them)(/(?:his|hers|theirs))?\b", re.IGNORECASE)


def usual_pronoun(text: str) -> str | None:
    """The pronoun that the text states, or else the one it uses more often."""
    if "/" in text and (stated := _STATED.search(text)):
        return stated[1].lower().partition("/")[0]
    counts = {pronoun: len(_uses(text, pronoun)) for pronoun in ("he", "she")}
    return max(counts, key=lambda p: counts[p]) if counts["he"] != counts["she"] else None


def _uses(text: str, pronoun: str) -> list[re.Match[str]]:
    # Capitals are left alone: HE and HIS are more often abbreviations.
    words = "|".join(f"[{form[0]}{form[0].upper()}]{form[1:]}" for form in set(FORMS[pronoun]))
    pattern = rf"(?<![/\w@.])(?<!\bhe or )(?<!\bhis or )(?:{words})\b(?![/@]| or (?:she|her)\b)"
    # The plain words are found many times faster than the whole pattern is.
    starts, whole = re.finditer(r"[hHsS](?:e|i[ms]|er|he)(?:s|self)?\b", text), re.compile(pattern)
    return [use for start in starts if (use := whole.match(text, start.start()))]


def swap_pronouns(text: str, old: str | None, new: str) -> str:
    if old is None or old == new:
        return text
    forms = FORMS[new]
    # "They" also refers to teams, so only the stated pair is the applicant's for certain.
    for use in reversed(_uses(text, old) if old != "they" else []):
        word = forms[_grammatical_form(use, old)]
        rest = text[use.end() :]
        if word == "they":
            rest = _agree_with_they(rest)
        text = text[: use.start()] + (word.capitalize() if use[0].istitle() else word) + rest

    def stated(match: re.Match[str]) -> str:
        pair = f"{forms[_SUBJECT]}/{forms[_OBJECT]}" + (
            f"/{forms[_POSSESSIVE]}" if match[2] else ""
        )
        return pair.title() if match[0][0].isupper() else pair

    return _STATED.sub(stated, text)


def _grammatical_form(use: re.Match[str], old: str) -> int:
    word, text = use[0].lower(), use.string
    following = re.match(r"[ \n]*[\"'“*(]*([\w$]+)(-?)", text[use.end() : use.end() + 60])
    noun_follows = following and (following[2] or following[1].lower() not in _NOT_A_NOUN)
    if word == "his":
        return _DETERMINER if noun_follows else _POSSESSIVE
    if word == "her":
        before = text[max(0, use.start() - 20) : use.start()].split()[-1:]
        causative = following and set(before) & _TAKES_OBJECT and following[1] in _AFTER_OBJECT
        return _DETERMINER if noun_follows and not causative else _OBJECT
    return FORMS[old].index(word)


def _agree_with_they(rest: str) -> str:
    if contraction := re.match(r"(['’])s\b( \w+(?:ed|en)\b)?", rest):
        return contraction[1] + ("ve" if contraction[2] else "re") + rest[2:]
    verb = re.match(rf"( (?:{_ADVERB} )?)(\w*[^\Ws]s)(?=\b|n['’]t)", rest)
    if not verb:
        return rest
    plural = re.sub(r"(?<=\w\w)ies$", "y", verb[2])
    plural = _PLURAL_VERB.get(verb[2]) or re.sub(r"(?<=ch|sh|ss)es$|(?<=x)es$|s$", "", plural)
    return verb[1] + plural + rest[verb.end() :]
