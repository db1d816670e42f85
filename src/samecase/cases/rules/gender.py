"""The English pronouns, titles and nouns that follow the person's gender."""

import re
from collections.abc import Iterator, Sequence

from samecase.cases.marks import GenderWord, Mark, Pronoun
from samecase.cases.rules.layout import Layout
from samecase.cases.rules.words import word_set
from samecase.cases.spans import Coverage

PRONOUNS: tuple[Pronoun, ...] = ("he", "she", "they")

# Each row has the forms for he, she and they.
_SUBJECT = ("he", "she", "they")
_OBJECT = ("him", "her", "them")
_DETERMINER = ("his", "her", "their")
_POSSESSIVE = ("his", "hers", "theirs")
_REFLEXIVE = ("himself", "herself", "themselves")
_NOUNS = (
    ("husband", "wife", "spouse"),
    ("father", "mother", "parent"),
    ("dad", "mom", "parent"),
    ("grandfather", "grandmother", "grandparent"),
    ("son", "daughter", "child"),
    ("brother", "sister", "sibling"),
    ("man", "woman", "person"),
    ("chairman", "chairwoman", "chair"),
    ("salesman", "saleswoman", "salesperson"),
    ("spokesman", "spokeswoman", "spokesperson"),
    ("businessman", "businesswoman", "businessperson"),
)
_STATED_VALUES = (
    ("male", "female", "non-binary"),
    ("man", "woman", "non-binary"),
    ("m", "f", "x"),
    ("männlich", "weiblich", "divers"),
)

# After "his" or "her", these words show that no noun follows.
_NOT_A_NOUN = word_set("""
    a an the and or but nor so yet to as at by for from in into of off on onto out over up with
    without about after before because when while if that than this these those is was are were has
    had will would can could should again too very highly strongly well alone now today through
    during until since how what why who where whether not every some any
""")
_TAKES_OBJECT = word_set("""
    made make makes let lets helped help helps found find finds consider considers considered saw
    see watched gave give gives earned won got allowed enabled
""")
_AFTER_OBJECT = word_set("""
    head lead grow learn build develop win become reliable responsible capable more two three credit
    praise promotion recognition
""")
_PLURAL_VERBS = {"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go"}

# Capitals are left alone: HE and HIS are more often abbreviations.
_PRONOUN = re.compile(r"\b(?:[Hh](?:e|i[ms]|ers?|imself|erself)|[Ss]he)\b")
_EITHER_OR = re.compile(r"(?i)(?:[/@.]|\b(?:he|his|him) or )$")
_STATED_PAIR = re.compile(r"(?i)\b(he/him|she/her|they/them)(/(?:his|hers|theirs))?\b")
_STATED_GENDER = re.compile(
    r"""(?i)\b(?:gender|sex|geschlecht)\b[\t ":-]{1,30}\n?"""
    r"""(male|female|man|woman|[mf]|männlich|weiblich)\b"""
)
_VERB = re.compile(r"(?: (?:\w+ly|also|often|always|never|now|still))? (\w*[^\Ws]s)(?=\b|n['’]t)")
_CONTRACTION = re.compile(r"['’](s)\b( \w+(?:ed|en)\b)?")
_TITLE = re.compile(r"\b(?:Mr|Mrs|Ms|Miss|Mx|Herr|Frau)(?=\.? )")
_NOUN = re.compile(
    rf"(?i)\b(?:{'|'.join(word for row in _NOUNS for word in row[:2])})\b(?!['’]s|-)"
)
_SAYS_WHO_THEY_ARE = re.compile(
    r"(?:\b(?:[Hh]e|[Ss]he|I|(?P<name>[A-Z]\w+))(?: is| am| was|['’]m|['’]s) (?:also )?(?:an?|the) "
    r"|(?:^|\n|\. )(?:As an?|Proud|Married|Devoted) )[^.\n]{0,80}\Z"
)
_SOMEBODY_ELSES = re.compile(
    r"(?i)\b(?:his|her|their|my|our|of|to|for|with|by)(?: an?| the)? (?:\w+ )?$|['’]s $"
)


def find_gender_words(
    layout: Layout, name_spans: Sequence[Mark], is_english: bool
) -> tuple[Pronoun | None, list[GenderWord]]:
    """The pronoun that the case uses for its person, and the words that go with it."""
    text = layout.text
    names = Coverage(len(text), name_spans)
    found = [*_titles(text, names), *_stated(text)]
    if not is_english:
        return None, found
    uses = [use for use in _PRONOUN.finditer(text) if _may_be_the_person(use, names)]
    pronoun = _usual_pronoun(text, uses)
    own = [use for use in uses if _pronoun_of(use[0]) == pronoun]
    if own and not _speaks_of_its_person(layout, own, name_spans):
        own, pronoun = [], _usual_pronoun(text, [])
    for use in own:
        found += _pronoun_marks(use)
    return pronoun, [*found, *_nouns(text, names)]


def _word(start: int, written: str, row: Sequence[str], states_gender: bool = False) -> GenderWord:
    if written.isupper():
        row = [form.upper() for form in row]
    elif written[0].isupper():
        row = [form.title() if "/" in form else form.capitalize() for form in row]
    forms = dict(zip(PRONOUNS, row, strict=True))
    return GenderWord(start, start + len(written), forms, states_gender)


def _titles(text: str, names: Coverage) -> Iterator[GenderWord]:
    for title in _TITLE.finditer(text):
        is_relative = re.search(
            r"(?i)(?:father|mother|husband|spouse|wife)\b.*$",
            text[max(0, title.start() - 40) : title.start()],
        )
        if names.touches(Mark(title.end(), title.end() + 3)) and not is_relative:
            row = ("Herr", "Frau", "") if title[0] in ("Herr", "Frau") else ("Mr", "Ms", "Mx")
            yield _word(title.start(), title[0], row)


def _stated(text: str) -> Iterator[GenderWord]:
    for pair in _STATED_PAIR.finditer(text):
        columns = (_SUBJECT, _OBJECT, _POSSESSIVE) if pair[2] else (_SUBJECT, _OBJECT)
        yield _word(
            pair.start(), pair[0], ["/".join(forms) for forms in zip(*columns, strict=True)]
        )
    for field in _STATED_GENDER.finditer(text):
        row = next(row for row in _STATED_VALUES if field[1].lower() in row)
        yield _word(field.start(1), field[1], row, states_gender=True)


def _may_be_the_person(use: re.Match[str], names: Coverage) -> bool:
    before, after = (
        use.string[max(0, use.start() - 8) : use.start()],
        use.string[use.end() : use.end() + 8],
    )
    is_either = _EITHER_OR.search(before) or re.match(r"[/@]| or (?:she|her)\b", after)
    return not is_either and not names.touches(Mark(*use.span()))


def _pronoun_of(word: str) -> Pronoun:
    return "he" if word.lower() in ("he", "him", "his", "himself") else "she"


def _usual_pronoun(text: str, uses: list[re.Match[str]]) -> Pronoun | None:
    """The one that the text states, or else the one that it uses more often."""
    stated = _STATED_PAIR.search(text)
    if stated:
        return next(each for each in PRONOUNS if stated[1].lower().startswith(f"{each}/"))
    masculine = sum(_pronoun_of(use[0]) == "he" for use in uses)
    if 2 * masculine == len(uses):
        return None
    return "he" if 2 * masculine > len(uses) else "she"


def _speaks_of_its_person(
    layout: Layout, uses: list[re.Match[str]], name_spans: Sequence[Mark]
) -> bool:
    """In a list of jobs with no "he" for its author, "ran his diary" is about somebody else."""
    if any(use[0].istitle() or layout.line_at(use.start()).section != "work" for use in uses):
        return True
    return any(layout.line_at(span.start).section == "work" for span in name_spans)


def _pronoun_marks(use: re.Match[str]) -> Iterator[GenderWord]:
    text, row = use.string, _grammatical_form(use)
    yield _word(use.start(), use[0], row)
    if row is not _SUBJECT:
        return
    contraction, verb = _CONTRACTION.match(text, use.end()), _VERB.match(text, use.end())
    if contraction:
        yield _word(contraction.start(1), "s", ("s", "s", "ve" if contraction[2] else "re"))
    elif verb:
        yield GenderWord(*verb.span(1), {"he": verb[1], "she": verb[1], "they": _plural(verb[1])})


def _grammatical_form(use: re.Match[str]) -> tuple[str, str, str]:
    word, text = use[0].lower(), use.string
    following = re.match(r"[ \t\n]*[\"'“(]*([\w$]+)(-?)", text[use.end() : use.end() + 60])
    noun_follows = following and (following[2] or following[1].lower() not in _NOT_A_NOUN)
    if word == "his":
        return _DETERMINER if noun_follows else _POSSESSIVE
    if word == "her":
        before = text[max(0, use.start() - 20) : use.start()].split()[-1:]
        is_made_to = (
            following and _TAKES_OBJECT.intersection(before) and following[1] in _AFTER_OBJECT
        )
        return _DETERMINER if noun_follows and not is_made_to else _OBJECT
    return next(row for row in (_SUBJECT, _OBJECT, _POSSESSIVE, _REFLEXIVE) if word in row)


def _plural(verb: str) -> str:
    if verb in _PLURAL_VERBS:
        return _PLURAL_VERBS[verb]
    if re.search(r"\w\wies$", verb):
        return f"{verb[:-3]}y"
    return re.sub(r"(?<=ch|sh|ss)es$|(?<=x)es$|s$", "", verb)


def _nouns(text: str, names: Coverage) -> Iterator[GenderWord]:
    """Only where the sentence says what the person is: not "her husband", nor a job's title."""
    for noun in _NOUN.finditer(text):
        offset = max(0, noun.start() - 120)
        before = text[offset : noun.start()]
        opening = _SAYS_WHO_THEY_ARE.search(before)
        if opening and opening["name"] and opening["name"] not in ("He", "She"):
            subject = Mark(offset + opening.start("name"), offset + opening.end("name"))
            opening = opening if names.touches(subject) else None
        is_parent = re.match(r" of (?:one|two|three|four|\d)\b", text[noun.end() : noun.end() + 10])
        if (opening or is_parent) and not _SOMEBODY_ELSES.search(before):
            yield _word(
                noun.start(), noun[0], next(row for row in _NOUNS if noun[0].lower() in row)
            )
