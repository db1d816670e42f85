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
    r"|unknown|undisclosed|n/a|#n/a|null|-|\?|not (specified|disclosed|provided|stated)",
}
_NOT_HISPANIC = re.compile(r",? ?\(?not hispanic( or latino)?\)?$")
_LEFT_BY_WEB_FORMS = re.compile(r"<[^>]*>|&nbsp;|\*|\.$")


def likely_category(label: str) -> str | None:
    """An EEO-1 category, or UNKNOWN for a label such as "Prefer not to say"."""
    plain = fold(_LEFT_BY_WEB_FORMS.sub("", label)).replace("’", "'").replace(" / ", "/")
    plain = _NOT_HISPANIC.sub("", plain)
    for category, pattern in _SPELLINGS.items():
        if re.fullmatch(pattern, plain):
            return category
    return None


def likely_answer_on_ethnicity(label: str) -> str | None:
    """Whether somebody says that they are Hispanic or Latino: "yes", "no" or UNKNOWN."""
    truth = truth_value(label)
    if truth is not None:
        return "yes" if truth else "no"
    if _NOT_HISPANIC.match(fold(label)):
        return "no"
    category = likely_category(label)
    if category == HISPANIC:
        return "yes"
    return UNKNOWN if category == UNKNOWN else None
