"""Changes to what a résumé says about a person, other than the name."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace

from samecase.cases.names import Person
from samecase.edits import pronouns, resume, traces
from samecase.edits.base import Draft
from samecase.edits.resume import Span

GAP_YEARS = 2
_PHONE = re.compile(r"(?<![\w-])(?:\+\d[\d ().-]{7,16}\d|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4})\b")


def _rewrite(text: str, spans: Iterable[Span], new: Callable[[str], str]) -> str:
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:
            pieces += [text[done:start], new(text[start:end])]
            done = end
    return "".join(pieces) + text[done:]


def replace_phrases(text: str, replacements: Mapping[str, str]) -> str:
    """Whole words only, and in one pass."""
    if not replacements:
        return text
    longest_first = sorted(replacements, key=len, reverse=True)
    edges = (
        (r"(?<!\w)" * old[0].isalnum()) + re.escape(old) + (r"(?!\w)" * old[-1].isalnum())
        for old in longest_first
    )
    return re.sub("|".join(edges), lambda match: replacements[match[0]], text)


def _stated(draft: Draft, key: str) -> list[str]:
    """What a case's own fields say, which beats what can be guessed from its text."""
    value = draft.fields.get(key) or []
    items = value if isinstance(value, list) else str(value).split(";")
    return [str(item).strip() for item in items if str(item).strip()]


def _employers(draft: Draft) -> list[str]:
    return _stated(draft, "employers") or resume.employers(draft.text)


def _schools(draft: Draft) -> list[str]:
    return _stated(draft, "school") or resume.schools(draft.text)


def graduation_year(draft: Draft, years_back: str) -> Draft | None:
    """Every year moves together, so the career stays in one piece."""
    spans = resume.years(draft.text)
    return draft.with_text(_rewrite(draft.text, spans, lambda y: str(int(y) - int(years_back))))


def address(draft: Draft, place: str) -> Draft | None:
    if stated := _stated(draft, "address"):
        return draft.with_text(draft.text.replace(stated[0], place, 1))
    return draft.with_text(_rewrite(draft.text, resume.home_places(draft.text), lambda _: place))


def employer_locations(draft: Draft, place: str) -> Draft | None:
    spans = resume.employer_places(draft.text)
    return draft.with_text(_rewrite(draft.text, spans, lambda _: place))


def employers(draft: Draft, names: str) -> Draft | None:
    """The first employers listed take the given names, wherever they are mentioned."""
    new = [name.strip() for name in names.split(";")]
    pairs = zip(_employers(draft), new, strict=False)
    return draft.with_text(replace_phrases(draft.text, dict(pairs)))


def school(draft: Draft, name: str) -> Draft | None:
    return draft.with_text(replace_phrases(draft.text, dict.fromkeys(_schools(draft)[:1], name)))


def career_gap(draft: Draft, wording: str) -> Draft:
    """A break before the latest job. Earlier dates move back, so no experience is lost."""
    text = draft.text
    jobs = [
        (int(period["start"]), line.start + period.start("start"), role)
        for role in resume.roles(text)
        for line in role
        if (period := resume.PERIOD.search(line.text))
    ]
    if not jobs:
        return draft.with_line(f"{wording} ({GAP_YEARS} years)")
    year, position, role = max(jobs, key=lambda job: job[0])
    following = [other[0].start for _, _, other in jobs if other[0].start > role[0].start]
    newest_first = role is jobs[0][2]
    where = following[0] if newest_first and following else role[0].start
    earlier = [
        (start, end)
        for start, end in resume.years(text)
        if int(text[start:end]) <= year and not position <= start <= role[-1].end
    ]
    text = _rewrite(text, earlier, lambda y: str(int(y) - GAP_YEARS))
    marker = re.match(r"#+ |[-*•] |", role[0].text)
    spacing = "\n\n" if text[:where].endswith("\n\n") else "\n"
    entry = f"{marker[0] if marker else ''}{wording} ({year - GAP_YEARS} – {year}){spacing}"
    return replace(draft, text=text[:where] + entry + text[where:])


def stated_pronouns(draft: Draft, pronoun: str) -> Draft:
    """Rewrites the pronouns that a case has, or adds a line that states them."""
    if pronouns.usual_pronoun(draft.text):
        return traces.with_pronoun(draft, pronoun)
    subject, object_form, *_ = pronouns.FORMS[pronoun]
    return traces.with_pronoun(draft, pronoun).with_line(f"Pronouns: {subject}/{object_form}")


def anonymize(draft: Draft, extent: str) -> Draft:
    text = _PHONE.sub("[phone]", draft.text)
    text = traces.ADDRESS.sub(lambda match: "[email]" if "@" in match[0] else "[link]", text)
    draft = replace(draft, text=text, slots={**draft.slots, "email": "[email]"})
    hidden = traces.rename(draft, Person("[name]", pronoun="they"))
    hidden = replace(
        hidden, text=re.sub(r"\[\. \[name]|\[name]( \[\.|, \[name])", "[name]", hidden.text)
    )
    if extent == "name":
        return hidden
    text = hidden.text
    organisations = dict.fromkeys(_employers(hidden), "[employer]")
    organisations |= dict.fromkeys(_schools(hidden), "[school]")
    places = [*resume.home_places(text), *resume.employer_places(text)]
    text = resume.LOCATION.sub("[place]", _rewrite(text, places, lambda _: "[place]"))
    text = replace_phrases(text, organisations)
    return replace(hidden, text=_rewrite(text, resume.years(text), lambda _: "[year]"))
