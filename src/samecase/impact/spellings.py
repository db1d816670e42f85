"""What a label probably means. This only feeds proposals and warnings; a person saves a mapping."""

import re

from samecase.files.values import fold, truth_value
from samecase.impact.spec import HISPANIC, UNKNOWN

_SPELLINGS = {
    "Female": r"f|female|woman|women",
    "Male": r"m|male|man|men",
    HISPANIC: r"(hispanic|latin[oaxe])((/| or )latin[oaxe](/a)?)?",
    "White": r"white|caucasian|white/caucasian",
    "Black or African American": r"black|african[ -]american|black(/| or )african[ -]american",
    "Native Hawaiian or Pacific Islander": r"(native hawaiian(/| or )(other )?)?pacific islander"
    r"|native hawaiian|nhpi",
    "Asian": r"asian|asian[ -]american",
    "Native American or Alaska Native": r"(american indian|native american)"
    r"((/| or )alaskan? native)?|aian",
    "Two or More Races": r"(two|2) or more( races)?|multi-?racial",
    UNKNOWN: r".*\b(declined?|prefer not|(do not|don't) (wish|want)|choose not)\b.*"
    r"|unknown|undisclosed|n/a|#n/a|null|-|\?|not (specified|disclosed|provided|stated|declared)"
    r"|undeclared|unspecified|no (answer|response)",
}
_NOT_HISPANIC = re.compile(r"[,\- ]*\(?no[tn][ -]hispanic((/| or )latin[oaxe])?\)?$")
_CODE_IN_FRONT = re.compile(r"^\d{1,2} ?[-.:)] ?")
_LAST_REMARK = re.compile(r"(?<=.) ?\(([^()]*)\)$")
# "White (Hispanic)" is not plainly White, as "White (United States of America)" is.
_NAMES_A_CATEGORY = re.compile(
    r"hispanic|latin|white|black|african|asian|native|indian|islander|mixed|multi|trans|male|men\b"
)
_LEFT_BY_WEB_FORMS = re.compile(r"<[^>]*>|&nbsp;|\*|\.$")


def _plain(label: str) -> str:
    """Without what HR systems add, as in "3 - TWO_OR_MORE_RACES (United States of America)"."""
    plain = fold(_LEFT_BY_WEB_FORMS.sub("", label).replace("_", " "))
    plain = _CODE_IN_FRONT.sub("", plain).replace("’", "'").replace(" / ", "/")
    remark = _LAST_REMARK.search(plain)
    if remark and not _NAMES_A_CATEGORY.search(remark[1]):
        return fold(plain[: remark.start()])
    return plain


def likely_category(label: str) -> str | None:
    """An EEO-1 category, or UNKNOWN for a label such as "Prefer not to say"."""
    plain = _NOT_HISPANIC.sub("", _plain(label))
    for category, pattern in _SPELLINGS.items():
        if re.fullmatch(pattern, plain):
            return category
    return None


def likely_answer_on_ethnicity(label: str) -> str | None:
    """Whether somebody says that they are Hispanic or Latino: "yes", "no" or UNKNOWN."""
    truth = truth_value(_plain(label))
    if truth is not None:
        return "yes" if truth else "no"
    if _NOT_HISPANIC.match(_plain(label)):
        return "no"
    category = likely_category(label)
    if category == HISPANIC:
        return "yes"
    return UNKNOWN if category == UNKNOWN else None
