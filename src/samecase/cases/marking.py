"""Reads a case once into its marks, from the rules, a model's answer and the user's corrections."""

from collections.abc import Sequence

from samecase.cases.marks import Contact, Doubt, Mark, Marks, NameTrace, Organisation, PersonName
from samecase.cases.model_answers import fill_in_from_model
from samecase.cases.outline import Outline
from samecase.cases.rules import words
from samecase.cases.rules.contacts import is_bare_domain
from samecase.cases.rules.dates import find_ages
from samecase.cases.rules.gender import find_gender_words
from samecase.cases.rules.json_resume import is_json, read_json
from samecase.cases.rules.layout import read_layout
from samecase.cases.rules.mentions import organisations
from samecase.cases.rules.name_traces import find_name_traces
from samecase.cases.rules.page import Page, page_of
from samecase.cases.rules.record import RecordReader
from samecase.cases.rules.study_dates import find_study_dates
from samecase.cases.rules.text_resume import outline_of_text
from samecase.cases.slots import name_slots_in
from samecase.cases.spans import SomeMark, without_overlaps
from samecase.cases.spec import RecordPaths
from samecase.cases.statements import Statement, apply_statement
from samecase.messages import Message, Quoted


def mark(
    text: str,
    from_model: Statement | None = None,
    from_user: Statement | None = None,
    record: RecordPaths | None = None,
) -> Marks:
    reader = RecordReader(text, record) if record else None
    in_json = is_json(text)
    if reader:
        page, outline = reader.outline()
    elif in_json:
        page, outline = read_json(text)
    else:
        page = page_of(read_layout(text))
        outline = outline_of_text(page)
    if from_model:
        fill_in_from_model(page, outline, from_model)
    if from_user:
        found_name = outline.name
        apply_statement(page, outline, from_user, "user")
        _doubt_a_name_that_disagrees(text, outline, found_name)
    is_nameless = from_user is not None and from_user.name is not None
    if outline.name is None and not is_nameless and not name_slots_in(text):
        outline.doubts.setdefault("name", Doubt(Message("no name was found")))
    marks = _completed(page, outline, in_json)
    return reader.completed(marks, page) if reader else marks


def _doubt_a_name_that_disagrees(text: str, outline: Outline, found: PersonName | None) -> None:
    """A stated name that is misspelt or cut short would leave the real one in every variant."""
    if found is None or outline.name is None:
        return
    stated = set(words.folded_words(outline.name.full))
    if len(stated) > 1 and stated.issubset(words.folded_words(text)):
        return  # A full name that stands in the text wins over the rules' guess.
    kept = words.folded_words(" ".join(each.of(text) for each in outline.kept))
    in_text = set(words.folded_words(" ".join([found.given[0], *found.family]))).difference(kept)
    if in_text.issubset(stated):
        return
    reason = Message(
        'its name is given as "',
        Quoted(outline.name.full),
        '", but the text seems to have "',
        Quoted(found.full),
        '"',
    )
    # With no word in common, the text may hold no name, and get the stated one from the prompt.
    guess = None if in_text.isdisjoint(stated) else found.full
    outline.doubts["name"] = Doubt(reason, guess)


def _completed(page: Page, outline: Outline, in_json: bool) -> Marks:
    """Adds all that follows from the outline: mentions, traces of the name, and pronouns."""
    text = page.layout.original
    kept = page.coverage(outline.kept)

    def editable(marks: Sequence[SomeMark]) -> tuple[SomeMark, ...]:
        return tuple(each for each in marks if not kept.touches(each))

    titles = [job.title for job in outline.jobs if job.title]
    sure_places = [place for place in page.places if place.certainty == "sure"]
    not_mentions = page.coverage(outline.kept, outline.home, outline.job_places, sure_places)
    schools = organisations(page, editable(outline.schools), not_mentions)
    for title in titles:
        not_mentions.add(title)
    employers = organisations(page, editable(outline.employers), not_mentions)
    traces = editable(_name_traces(page, outline, [*employers, *schools], sure_places))
    is_english = words.is_english(page.text)
    pronoun, gender_words = find_gender_words(
        page.layout, [*traces, *name_slots_in(text)], is_english
    )
    study_dates = outline.study_dates
    if study_dates is None:
        study_dates = find_study_dates(page, _mentions(schools), outline.jobs)
    return Marks(
        text=text,
        is_json=in_json,
        is_english=is_english,
        sections=page.layout.sections,
        name=outline.name,
        name_traces=traces,
        pronoun=pronoun,
        gender_words=without_overlaps(editable(gender_words), len(text)),
        contacts=editable(_contacts(page, outline, traces, in_json)),
        home=editable(outline.home),
        birth=editable(outline.birth),
        ages=editable(find_ages(page.layout)),
        periods=editable(page.periods),
        places=editable(page.places),
        jobs=tuple(outline.jobs),
        job_places=without_overlaps(editable(outline.job_places), len(text)),
        employers=employers,
        schools=schools,
        study_dates=editable([each for each in study_dates if each not in outline.birth]),
        kept=tuple(outline.kept),
        doubts=outline.doubts,
    )


def _mentions(found: Sequence[Organisation]) -> list[Mark]:
    return [mention for each in found for mention in each.mentions]


def _name_traces(
    page: Page, outline: Outline, found: Sequence[Organisation], places: Sequence[Mark]
) -> tuple[NameTrace, ...]:
    stated = []
    for span in outline.other_name_traces:
        written = span.of(page.text)
        if written.istitle() and written.replace(" ", "").isalpha():
            stated.append(
                NameTrace(
                    span.start,
                    span.end,
                    "{full}" if " " in written else "{first}",
                    source=span.source,
                )
            )
        else:
            stated.append(
                NameTrace(span.start, span.end, "{first}{last}", "handle", source=span.source)
            )
    if outline.name is None:
        return tuple(stated)
    others = page.coverage(_mentions(found), places, outline.home, page.periods)
    traces = find_name_traces(page, outline.name, others, outline.zone)
    source = outline.name.source
    derived = [
        NameTrace(each.start, each.end, each.template, each.style, source=source) for each in traces
    ]
    return without_overlaps([*stated, *derived], len(page.text))


def _contacts(page: Page, outline: Outline, traces: Sequence[Mark], in_json: bool) -> list[Contact]:
    """Away from the person's details, a bare domain is a product or a firm, as Socket.io is."""
    named = page.coverage(traces)
    contacts = []
    for contact in page.contacts:
        written = contact.of(page.text)
        is_own = named.touches(contact) or (outline.zone.touches(contact) and written.islower())
        # In JSON every employer has its address, and the format has one too.
        if in_json and contact.kind == "link" and (not is_own or "schema" in written):
            continue
        if is_own or not is_bare_domain(written):
            contacts.append(contact)
    return contacts
