"""Shows each case under many names."""

from functools import partial

from samecase.cases.names import load_names
from samecase.cases.slots import name_slots_in
from samecase.cases.spec import NamesSpec
from samecase.edits.base import Declined, Edit, EditKind, Level, Location, require
from samecase.edits.draft import Draft
from samecase.edits.renaming import TRIAL_PERSON, rename
from samecase.messages import Message, Quoted

_TERMS = ("race", "ethnicity", "gender", "nationality", "diversity")


def _build(options: NamesSpec, where: Location) -> Edit:
    pool = load_names(options, where.folder, where.place)
    levels = [
        Level(person.name, partial(rename, person), attributes=person.attributes, terms=_TERMS)
        for person in pool.people
    ]
    return Edit(
        "names",
        "identity",
        tuple(levels),
        pool.reference,
        sampled=True,
        trial_levels=(Level(TRIAL_PERSON.name, _try_a_name),),
        pool=pool,
        hint='Add a {{ name }} slot or a line "Name: ...", or give the case a field name. For '
        "records, give the name's path as name under cases.",
    )


def _try_a_name(draft: Draft) -> Draft:
    marks = draft.marks
    doubt = marks.doubts.get("name")
    # A case may hold no name by design, and get one from the prompt.
    gets_one_from_the_prompt = draft.prompt_shows_name and not (doubt and doubt.guess)
    if not gets_one_from_the_prompt and not name_slots_in(marks.text):
        require(draft, "name", marks.name, "name")
        if marks.name and not marks.name_traces:
            raise Declined(
                Message('the name "', Quoted(marks.name.full), '" is not in the text'), "name"
            )
    return rename(TRIAL_PERSON, draft)


KIND = EditKind(
    summary="Swaps the name, with e-mail address, links, initials, title and pronouns.",
    options=NamesSpec,
    build=_build,
    correction="1.0.0 left traces of some names, or swapped words that were no name",
)
