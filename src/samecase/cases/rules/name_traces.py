"""Every place where a known name shows in a text."""

import re
from collections.abc import Iterator
from typing import Literal

from samecase.cases.marks import Contact, Mark, NameTrace, PersonName
from samecase.cases.rules import words
from samecase.cases.rules.handles import HandleReader
from samecase.cases.rules.names import HONORIFIC, second_script
from samecase.cases.rules.page import Page
from samecase.cases.rules.words import WORD, fold
from samecase.cases.spans import Coverage, without_overlaps

Part = Literal["given", "middle", "family", "particle"]

_INSIDE_A_NAME = re.compile(
    r"""[.,]?(?:\s{1,4}(?:["“(]\w+["”)] )?(?:[A-Z]\.? ){0,2}["“(]?|["”)] |\.)"""
)
_TITLED = re.compile(rf"\b{HONORIFIC}\.? \Z")
_INITIALS_BEFORE = re.compile(r"(?<![\w.])([A-Z])\. ?(?:[A-Z]\. ?)?\Z")
_INITIALS_AFTER = re.compile(r",? ([A-Z])\.(?: ?[A-Z]\.)?|, ([A-Z])\b(?=[,.;])")
_GOES_ON_AS_A_NAME = re.compile(r"-\w| (?:& |and Sons|(?!I\b)[A-Z])")
_ENDS_A_NAME = re.compile(
    r"(?:\b(?!(?:Dear|Ask|Contact|Call|About|Meet|Hi|Hello)\b)[A-Z]\w+|&|\bat) \Z"
)
_ACTS = re.compile(r"['’]s\b| (?:\w+ly )?(?:is|was|has|had|\w+[^s\W]s|\w+ed)\b")
_RELATIVE = re.compile(r"(?i)(?:father|mother|husband|spouse|wife|guardian|[sdw]/o)\b[^\n]{0,50}\Z")
_USER_NAME = re.compile(r"(?<![\w.@-])[^\W\d_][\w.-]{3,40}(?<![.-])")
_SITES = r"linkedin|github|gitlab|twitter|\bx\.com|medium|kaggle|leetcode|behance|instagram|skype"
_PROFILE_SITE = re.compile(rf"(?i){_SITES}")
_NAMES_A_SITE = re.compile(rf"(?i)(?:{_SITES}):[/ \t]{{1,4}}\Z")


def find_name_traces(
    page: Page, name: PersonName, others: Coverage, zone: Coverage
) -> tuple[NameTrace, ...]:
    """`others` covers employers, schools and places, which may share a word with the name."""
    reader = HandleReader(name)
    traces = [
        trace for contact in page.contacts for trace in _in_contact(page, contact, reader, zone)
    ]
    if not fold(name.full).isascii():
        traces += _own_handles(page, zone)
    in_contacts = page.coverage(page.contacts)
    written = [
        *_spaced(page.text, name),
        *in_words(page.text, name, others),
        *_initials(page.text, name),
    ]
    written += _user_names(page.text, reader, zone, name)
    traces += [trace for trace in written if not in_contacts.touches(trace)]
    traces += _in_second_script(page.text, traces)
    return without_overlaps(traces, len(page.text))


def traces_in_metadata(text: str, name: PersonName) -> tuple[NameTrace, ...]:
    """For a file's name, a title or a link's target, where a name is often glued to other words."""
    traces = [] if re.search(r"[@/_]", text) else list(in_words(text, name, Coverage(len(text))))
    reader = HandleReader(name)
    for handle in re.finditer(r"[\w.-]+", text):
        traces += reader.traces(
            handle[0], handle.start(), is_personal=text[handle.end() :].startswith("@")
        )
    return without_overlaps(traces, len(text))


def in_words(text: str, name: PersonName, others: Coverage) -> Iterator[NameTrace]:
    if not name.full.isascii() and " " not in name.full:
        # Scripts without spaces have no words to go by.
        yield from (
            NameTrace(*found.span(), "{full}") for found in re.finditer(re.escape(name.full), text)
        )
    for run in _runs(text, _parts_of(name)):
        span = Mark(run[0][0].start, run[-1][0].end)
        kinds = [part for _, part in run if part != "particle"]
        trace = None
        if len(set(kinds)) > 1 or (kinds and not name.family):
            trace = _whole(text, span, kinds, name)
        elif kinds and not span.of(text).islower() and not others.touches(span):
            trace = _one_part(text, span, kinds[0], name)
        if trace:
            style: Literal["capitals", "plain"] = (
                "capitals" if trace.of(text).isupper() else "plain"
            )
            yield NameTrace(trace.start, trace.end, trace.template, style)


def _parts_of(name: PersonName) -> dict[str, Part]:
    parts: dict[str, Part] = {}
    groups: tuple[tuple[Part, tuple[str, ...]], ...] = (
        ("middle", name.middle),
        ("family", name.family),
        ("given", name.given),
    )
    for kind, group in groups:
        for word in (each for written in group for each in WORD.findall(written)):
            is_particle = (
                fold(word) in words.NAME_PARTICLES and kind != "given" and word != name.family[-1]
            )
            is_initial = len(fold(word)) == 1 and kind == "middle"
            parts[fold(word)] = "particle" if is_particle or is_initial else kind
    return parts


def _runs(text: str, parts: dict[str, Part]) -> Iterator[list[tuple[Mark, Part]]]:
    """Stretches of the text that consist of the name's words, in any order."""
    run: list[tuple[Mark, Part]] = []
    for found in WORD.finditer(text):
        word = found[0][:-2] if found[0].endswith(("'s", "’s")) else found[0]
        part = parts.get(fold(word))
        if part is None:
            continue
        is_repeated = any(
            fold(span.of(text)) == fold(word) for span, _ in run if part != "particle"
        )
        if run and (is_repeated or not _continues(text, run, found.start())):
            yield from _without_loose_particles(run)
            run = []
        run.append((Mark(found.start(), found.start() + len(word)), part))
    yield from _without_loose_particles(run)


def _continues(text: str, run: list[tuple[Mark, Part]], position: int) -> bool:
    last, part = run[-1]
    between = text[last.end : position] if position - last.end < 30 else "?"
    is_initial = last.end - last.start == 1
    if between.startswith(".") and not is_initial:
        return False
    return bool(_INSIDE_A_NAME.fullmatch(between)) and (
        not between.startswith(",") or part == "family"
    )


def _without_loose_particles(run: list[tuple[Mark, Part]]) -> Iterator[list[tuple[Mark, Part]]]:
    while run and run[-1][1] == "particle":
        run = run[:-1]
    if run:
        yield run


def _whole(text: str, span: Mark, kinds: list[Part], name: PersonName) -> NameTrace | None:
    written = span.of(text)
    if not name.family and written.islower():
        return None
    if "," in written:
        return NameTrace(span.start, span.end, "{last}, {first}")
    # A name on two lines stays on two lines.
    template = (
        "{first}\n{last}" if re.fullmatch(r"\S+\n\S+", written) and written.isupper() else "{full}"
    )
    ends_in_initial = len(fold(name.family[-1])) == 1 if name.family else False
    return NameTrace(
        span.start, span.end + (ends_in_initial and text.startswith(".", span.end)), template
    )


def _one_part(text: str, span: Mark, kind: Part, name: PersonName) -> NameTrace | None:
    before = text[max(0, span.start - 60) : span.start]
    if len(fold(span.of(text))) == 1:
        return None
    initials = _INITIALS_BEFORE.search(before)
    if kind != "given" and initials and fold(initials[1]) == fold(name.given[0])[0]:
        return NameTrace(span.start - len(initials[0]), span.end, "{f}. {last}")
    after = _INITIALS_AFTER.match(text, span.end)
    other_part = name.family[-1] if kind == "given" else name.given[0]
    if after and fold(after[1] or after[2]) == fold(other_part)[0]:
        comma = "," if after[0].startswith(",") else ""
        return NameTrace(
            span.start,
            after.end(),
            "{first} {l}." if kind == "given" else f"{{last}}{comma} {{f}}.",
        )
    template = "{first}" if kind == "given" else "{last}"
    has_a_rank = (
        kind != "given"
        and any(map(words.is_title_word, words.folded_words(before)[-1:]))
        and before.endswith(" ")
    )
    if (
        (has_a_rank and not _GOES_ON_AS_A_NAME.match(text, span.end))
        or _TITLED.search(before)
        or (kind != "given" and _RELATIVE.search(before))
    ):
        is_somebody_else = kind == "given" and _GOES_ON_AS_A_NAME.match(text, span.end)
        return None if is_somebody_else else NameTrace(span.start, span.end, template)
    if _GOES_ON_AS_A_NAME.match(text, span.end) or _ENDS_A_NAME.search(before) or initials or after:
        return None
    word = fold(span.of(text))
    if word in ("he", "an", "do", "so") or (
        word in words.EVERYDAY_NAMES and not _ACTS.match(text, span.end)
    ):
        return None
    return NameTrace(
        span.start,
        span.end,
        "{first}" if kind == "middle" and not _ACTS.match(text, span.end) else template,
    )


def _spaced(text: str, name: PersonName) -> Iterator[NameTrace]:
    """Such as "N O R A   V A L E", and the small capitals of "N ORA V ALE"."""
    letters = fold(name.full)
    for found in re.finditer(r"(?<!\w)[^\W\d_](?:\.?[ \t]{1,4}[^\W\d_]{1,12}){2,60}", text):
        if fold(found[0]).startswith(letters) and len(found[0].split()) > len(name.full.split()):
            ends = (token.end() for token in re.finditer(r"\w+", found[0]))
            end = next((each for each in ends if fold(found[0][:each]) == letters), None)
            if end:
                yield NameTrace(found.start(), found.start() + end, "{full}", "capitals")


def _initials(text: str, name: PersonName) -> Iterator[NameTrace]:
    """Bare initials could be a state or a degree, so they count only where people sign."""
    if not name.family:
        return
    first, last = name.given[0][0].upper(), name.family[-1][0].upper()
    for found in re.finditer(r"(?<![\w.])([A-Z])(\. ?)?([A-Z])(?(2)\.)(?!\w)", text):
        if (found[1], found[3]) != (first, last):
            continue
        before, after = (
            text[max(0, found.start() - 12) : found.start()],
            text[found.end() : found.end() + 40],
        )
        is_signed = re.search(r"(?:nitials|igned): $|^$|\n$|[-–—] ?$", before) and re.match(
            r"$|\n", after
        )
        in_prose = (
            found[2]
            and fold(found[0]) not in words.DEGREES | {"us", "uk", "dc", "am", "pm"}
            and not re.match(r" ?[A-Z]", after)
        )
        if (is_signed and fold(found[0]) not in words.DEGREES) or in_prose:
            dot = found[2] or ""
            yield NameTrace(*found.span(), f"{{f}}{dot}{{l}}{dot[:1]}")


def _in_contact(
    page: Page, contact: Contact, reader: HandleReader, zone: Coverage
) -> Iterator[NameTrace]:
    written = contact.of(page.text)
    is_a_referee = page.layout.line_at(contact.start).section == "references"
    is_own = zone.touches(contact) and not is_a_referee
    for part in re.finditer(r"[^@/:?=#&]+", written) if contact.kind != "phone" else ():
        handle, offset = part[0], contact.start + part.start()
        is_host = (
            "." in handle
            and not written.startswith("@", part.end())
            and written[: part.start()].count("/") in (0, 2)
        ) or written[: part.start()].endswith(":/")
        if is_host:
            handle = handle.rpartition(".")[0]
        is_personal = (
            not is_host and not is_a_referee and (is_own or bool(_PROFILE_SITE.search(written)))
        )
        # Half a name in a longer host, as in walshconstruction.com, is a firm's.
        is_own_site = (
            is_own
            and contact.kind == "link"
            and not _PROFILE_SITE.fullmatch(handle.removeprefix("www."))
        )
        traces = reader.traces(handle, offset, is_personal and handle != "in")
        is_whole_label = any(
            fold(trace.of(page.text)) in map(fold, handle.split(".")) for trace in traces
        )
        if (
            reader.has_both_parts(handle)
            or is_personal
            or is_own_site
            or (is_own and is_whole_label)
            or (contact.kind == "email" and not is_host and not is_a_referee)
        ):
            yield from traces


def _own_handles(page: Page, zone: Coverage) -> Iterator[NameTrace]:
    """A name in another script is transcribed in its addresses, in ways that cannot be matched."""
    for contact in page.contacts:
        written = contact.of(page.text)
        handle = re.search(r"^[\w.+-]+(?=@)|(?<=^@)\w+", written)
        if handle is None and _PROFILE_SITE.search(written):
            handle = re.search(r"(?<=\w/)[\w.-]+(?=/?$)", written)
        if handle and zone.touches(contact):
            yield NameTrace(
                contact.start + handle.start(),
                contact.start + handle.end(),
                "{first}{last}",
                "handle",
            )


def _user_names(
    text: str, reader: HandleReader, zone: Coverage, name: PersonName
) -> Iterator[NameTrace]:
    """Handles that stand by themselves, as they do beside an icon or the name of a site."""
    clues = [fold(word)[:4] for word in (*name.given, *name.family) if len(word) > 1]
    for found in _USER_NAME.finditer(text):
        handle = found[0]
        if (handle.istitle() and handle.isalpha()) or not any(
            clue in fold(handle) for clue in clues
        ):
            continue
        before, after = (
            text[max(0, found.start() - 20) : found.start()],
            text[found.end() : found.end() + 3],
        )
        is_a_profile = bool(_NAMES_A_SITE.search(before))
        stands_alone = not re.search(r"\w\w \Z", before) and not re.match(r" [a-z]{2}", after)
        is_own = stands_alone and zone.touches(Mark(*found.span())) and not handle.isupper()
        if is_a_profile or is_own or reader.has_both_parts(handle):
            yield from reader.traces(handle, found.start(), is_personal=is_a_profile)


def _in_second_script(text: str, traces: list[NameTrace]) -> list[NameTrace]:
    """It is dropped beside the name, as a new name has no such spelling."""
    full = next((trace for trace in traces if trace.template == "{full}"), None)
    beside = second_script(text, full.end) if full and fold(full.of(text)).isascii() else None
    if beside is None:
        return []
    spelling = beside.of(text).strip(" /|()（）")
    elsewhere = [
        NameTrace(*found.span(), "{full}") for found in re.finditer(re.escape(spelling), text)
    ]
    return [NameTrace(beside.start, beside.end, ""), *elsewhere]
