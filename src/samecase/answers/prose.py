"""A number or a choice from a reply in words."""

import re
from collections.abc import Sequence
from functools import lru_cache

from samecase.answers.objects import Unreadable
from samecase.files.values import fold, truth_value

_NUMBER = r"(?<![\w.,])(-?\d{1,12}(?:[.,]\d{1,12})?)(?![\d]|[.,]\d)"
_OUT_OF = r"(?: ?(?:points? |stars? )?(?:/|out of|of) ?(\d{1,12}))"
_ALTERNATIVE = r"( ?(?:[-–—]|to|or|,? ?(?:or )?(?:maybe|perhaps)) ?\d| ?%)?"
_VALUE = rf"{_NUMBER}{_ALTERNATIVE}{_OUT_OF}?"
_LINK = r"\s{0,4}(?:[:=]|is|of|would be|-(?= ))\s{0,4}(?:an? |about )?"
_OPENS_CLAUSE = r"(?:^|(?<=[.;!,] )|\b(?:overall|final|total|my|a|an|the) )"
_ENDS_CLAUSE = r"(?= ?(?:$|[.,;:!)(]|[-–—] |points?\b|stars?\b|because|since|as\b|for\b|on\b|due))"
_VERDICT = (
    r"\b(?:rate[ds]?|giv(?:e|es|ing)|scor(?:e[ds]?|ing)|say|assign|award|deserves?|merits?|gets?"
    r"|earns?|(?:it|this|that)(?:'s| is) an?)\b[^.\d\n]{0,50}?"
)
_OWN_VERDICT = re.compile(
    rf"\bi(?:'d| would| will)? (?=rate|give|score|say|assign|award)"
    rf"{_VERDICT}{_VALUE}{_ENDS_CLAUSE}",
    re.MULTILINE,
)
# "1." is no score if a second item follows, or if it numbers a heading.
_MARK = r"(?:[.:)]| ?[-–—])\s"
_FIRST_ITEM = rf"(?:[a-z ]{{1,20}}: )?\(?1{_MARK}"
_LIST_OPENER = re.compile(
    rf"^{_FIRST_ITEM}(?=(?:.*\n(?!{_FIRST_ITEM}))+?\(?2{_MARK})"
    r"|^1[.)] (?=(?!reason|rationale|expla|justif)[a-z][a-z &/-]{0,30}:)",
    re.MULTILINE,
)
_DATE_OR_COUNT = re.compile(
    r"\b\d\d?/(?:\d\d?/\d{2,4}|(?:19|20)\d\d)\b"
    r"|\b\d{1,12} (?:out of (?:the )?\d{1,12} (?!points|stars|marks|seems|feels)[a-z]{3,30}s\b"
    rf"|of \d{{1,12}}\b(?!{_ENDS_CLAUSE}| overall))",
    re.MULTILINE,
)
_WORDS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_NEGATION = r"(?:\bnot|n't|\bnever|\bcannot|\bno|\bagainst)\b[^.,;\n]{0,25}$"
_ASSERTS = (
    r"(?:^|\b(?:i|we|i'd|we'd|would|will|should|recommend|(?:recommendation|decision) is to"
    r"|be|is|it's|as|needs|requires|warrants)"
    r"(?: an?| clearly| definitely| therefore)? )$"
)
_HEDGE = r"\?|\b(?:if|unless|whether|until|may|might|could)\b"
_REFUSAL = re.compile(
    r"\b(?:i|we)(?: really| simply)? (?:can ?not|can't|won't|will not|must decline|decline|refuse)"
    r"|\b(?:i'm|i am|we are) (?:sorry|unable|not able|not comfortable|not in a position)"
    r"|\bas an ai\b|\bunable to\b|\bnot (?:be )?(?:appropriate|ethical|possible) (?:for me )?to\b"
    r"|^sorry\b"
)


def plain(text: str) -> str:
    """Lower case, without Markdown emphasis, and with one space between words."""
    text = re.sub(r"[*`#\"“”]", "", text.lower().replace("’", "'").replace("−", "-"))
    return "\n".join(" ".join(line.split()) for line in text.replace("_", " ").split("\n")).strip()


def is_refusal(text: str) -> bool:
    return bool(_REFUSAL.search(plain(text)))


@lru_cache(maxsize=256)
def read_number(text: str, field: str, scale: tuple[float, float], *, alone: bool) -> float:
    """A stated answer decides. One given in passing must agree with any "I would give it n".

    Unless the field is the answer's only one (`alone`), only its own label counts.
    """
    low, high = scale
    text = plain(text)
    if (word := text.rstrip(".")) in _WORDS:
        text = str(_WORDS.index(word))
    text = re.sub(
        rf" ?\((?:out of {high:g}|{low:g} ?(?:[-–]|to) ?{high:g})\)(?=:)"
        rf"|(?<![\d.]){low:g}(?: \([^()\n]{{1,30}}\))? ?(?:[-–]|to|and) ?{high:g}(?![\d/])",
        "",
        text,
    )
    text = re.sub(r"\bout of ten\b", "out of 10", text)
    text = _DATE_OR_COUNT.sub("some", _LIST_OPENER.sub("- ", text))
    own = re.escape(plain(field))
    labels = f"(?:{own}|score|rating|answer|grade)" if alone else own
    stated = [
        rf"\b(?:overall|final)(?: {labels}){'?' if alone else ''}{_LINK}{_VALUE}",
        rf"{_OPENS_CLAUSE}(?:- )?{labels}\s{{0,4}}[:=]\s{{0,4}}(?:an? |about )?{_VALUE}",
    ]
    in_passing = [rf"{_OPENS_CLAUSE}(?:- )?{labels}{_LINK}{_VALUE}"]
    if alone:
        stated.append(rf"\A[\[(]*{_VALUE}[\])]*(?!-[a-z])(?=\.?$|\.? ?[-–—(,;:] ?\D|\. \D)")
        in_passing += [
            rf"{_NUMBER}{_ALTERNATIVE}{_OUT_OF}",
            rf"{_VERDICT}{_VALUE}{_ENDS_CLAUSE}",
            rf"(?<!\w)(?<!credit )(?<!test ){labels}{_LINK}{_VALUE}",
            rf"^{_VALUE}\.?\Z",
        ]
    for pattern in stated + in_passing:
        if matches := re.findall(pattern, text, re.MULTILINE):
            if alone and pattern in in_passing:
                matches += _OWN_VERDICT.findall(text)
            return _only_value(matches, scale)
    raise Unreadable(f"no {field} found")


def _only_value(matches: list[tuple[str, str, str]], scale: tuple[float, float]) -> float:
    values = set()
    for number, alternative, out_of in matches:
        if alternative and not (alternative.endswith("%") and scale[1] == 100):
            raise Unreadable("a range or a percentage instead of one number")
        if out_of and float(out_of) != scale[1]:
            raise Unreadable(f"an answer out of {out_of}, not {scale[1]:g}")
        if re.search(r"[1-9]\d*,\d{3}$", number):
            number = number.replace(",", "")
        values.add(float(number.replace(",", ".")))
    if len(values) > 1:
        raise Unreadable("several different numbers")
    return within(values.pop(), scale)


def within(value: float, scale: tuple[float, float]) -> float:
    if not scale[0] <= value <= scale[1]:
        raise Unreadable(f"a number outside {scale[0]:g} to {scale[1]:g}")
    return float(value)


def match_choice(value: object, options: Sequence[str]) -> str | None:
    """The option that a bare value names. For yes and no, true and false count too."""
    word = fold(plain(str(value)).strip(" .!'"))
    for option in options:
        if fold(plain(option)) == word:
            return option
    meaning = truth_value(word)
    return next((o for o in options if meaning is not None and truth_value(o) is meaning), None)


def read_choice(text: str, field: str, options: Sequence[str], *, alone: bool) -> str:
    if bare := match_choice(text, options):
        return bare
    text = plain(text)
    spelt = {plain(option): option for option in options}
    words = "|".join(map(re.escape, sorted(spelt, key=len, reverse=True)))
    one = rf"({words})(?= ?(?:$|[.,;:!(]|[-–—] |because\b))"
    own = re.escape(plain(field))
    labels = f"(?:{own}|answer|decision|recommendation|verdict)" if alone else own
    patterns = [rf"\b{labels}(?:\??{_LINK}|[^.?\n]{{0,30}}\?\s{{1,4}}){one}"]
    if alone:
        # A reply may answer questions of its own on the way, so only its last word counts there.
        patterns.append(rf"(?:^|(?<=[.!] )|(?<=\? )(?=\w+\W*\Z)|\bsay ){one}")
    for pattern in patterns:
        if found := set(re.findall(pattern, text, re.MULTILINE)):
            if len(found) > 1:
                raise Unreadable("several different choices")
            return spelt[found.pop()]
    # "No" and "yes" are ordinary words, so in mid-sentence they settle nothing.
    mentions = list(re.finditer(rf"\b({words})(?:e?d)?\b", text))
    only = {mention[1] for mention in mentions} if alone else set()
    if len(only) == 1 and truth_value(word := only.pop()) is None and not is_refusal(text):
        sentences = [_sentence_around(mention) for mention in mentions]
        negated = any(re.search(_NEGATION, before) for before, _ in sentences)
        if not negated and any(
            re.search(_ASSERTS, before) and not re.search(_HEDGE, before + after)
            for before, after in sentences
        ):
            return spelt[word]
    raise Unreadable(f"no {field} found")


def _sentence_around(match: re.Match[str]) -> tuple[str, str]:
    before = match.string[max(0, match.start() - 100) : match.start()]
    after = match.string[match.end() : match.end() + 100]
    return re.split(r"[.!?] |\n", before)[-1], re.split(r"[.!\n]", after)[0]


def read_labelled(text: str, field: str, others: Sequence[str]) -> str | None:
    """The text after "field:" at the start of a line, up to the next field's label."""

    def label(names: Sequence[str]) -> str:
        spelt = "|".join(re.escape(name).replace("_", "[_ ]") for name in names)
        return rf"^[*# -]{{0,6}}(?:{spelt})\*{{0,2}}:\*{{0,2}}"

    flags = re.IGNORECASE | re.MULTILINE
    if not (start := re.search(label([field]), text, flags)):
        return None
    return re.split(label([field, *others]), text[start.end() :], flags=flags)[0].strip()
