"""Which section of a résumé a line opens, if it is a heading."""

import re
from functools import cache, lru_cache

from samecase.cases.marks import SectionKind
from samecase.cases.rules.words import (
    ORGANISATION_WORDS,
    fold,
    folded_words,
    is_title_word,
    word_set,
)

# The first kind that has one of a heading's words wins, so "Volunteer Experience" is not work.
_KEY_WORDS: dict[SectionKind, frozenset[str]] = {
    "references": word_set(
        "references referees testimonials recommendations referenzen referencias"
    ),
    "skills": word_set("""
        skills skill skillset competencies competences technologies tools expertise proficiencies
        strengths stack kenntnisse fähigkeiten habilidades competencias compétences навыки 技能
    """),
    "summary": word_set("""
        summary profile objective objectives about goal overview statement introduction basics
        highlights synopsis profil zusammenfassung ziel perfil resumen objetivo
    """),
    "other": word_set("""
        projects project volunteer volunteering voluntary leadership activities involvement
        extracurricular extracurriculars curricular awards honors honours achievements
        accomplishments recognition publications papers patents talks presentations speaking
        conferences affiliations affiliation memberships organizations
        organisations organisational organizational
        service governance community coursework courses declaration
        portfolio samples writing reading scholarships grants miscellaneous misc responsibility
        contributions hackathons workshops projekte proyectos projets
        veröffentlichungen zertifizierungen certificaciones проекты
    """),
    "interests": word_set("""
        interests hobbies languages sprachen interessen idiomas langues loisirs intérêt intérêts
    """),
    "education": word_set("""
        education educational schooling academics academia degrees ausbildung bildung studium
        bildungsweg schulbildung educación formación estudios formation formations études diplômes
        educação formação istruzione opleiding образование 教育背景 教育经历
    """),
    "work": word_set("""
        experience experiences employment employments jobs positions appointments internships
        internship work berufserfahrung werdegang erfahrung praktika experiencia expérience
        expériences esperienza werkervaring опыт 工作经历 工作经验
    """),
    "contact": word_set("""
        contact contacts personal info links profiles socials kontakt kontaktinformationen
        persönliche contacto coordonnées контакты
    """),
}
_WEAK_KEY_WORDS: dict[SectionKind, frozenset[str]] = {
    "education": word_set("academic qualification"),
    "work": word_set("history career"),
    "other": word_set("""
        certifications certification certificates licenses licences licensure training trainings
        credentials research teaching additional other qualifications qualifikationen opensource
    """),
}
_FILLERS = word_set("""
    and of me my key core technical professional relevant selected recent related previous prior
    earlier current industry clinical practical working details information data background held
    areas area campus side extra co executive soft hard computer programming software it record
    engineering military public invited continuing development positions notable general select
    daten angaben beruflicher berufliche profesional laboral académica técnicas professionnelle
    professionnelles profissional centres y et und de d работы
""")
_KNOWN = _FILLERS.union(*_KEY_WORDS.values(), *_WEAK_KEY_WORDS.values())
_ENDS_HEADINGS = word_set("experience projects activities")
_BEGINS_HEADINGS = word_set(
    "projects awards honors honours skills education certifications activities"
)
_MAKES_A_SKILL = word_set("user customer guest patient client developer digital years no")
_I_HAVE = r"i(?: have|ve| had)?"
_PLAIN_HEADINGS: dict[SectionKind, re.Pattern[str]] = {
    "education": re.compile(
        r"(?:my )?(?:schools?|colleges?|studies)(?: attended| history)?"
        r"(?: (?:and )?(?:training|college|courses|licenses|certificates|certifications))?"
        rf"|(?:where|what) {_I_HAVE} (?:studied|trained|(?:went|gone|been) to (?:school|college))"
    ),
    "work": re.compile(
        rf"(?:where|places|places where) {_I_HAVE} (?:work|worked|been working|been employed)"
        rf"|(?:jobs|roles|positions|work) {_I_HAVE} (?:held|had|done)"
        r"|(?:(?:my|past|previous|recent) )?employers"
    ),
}
_MOST_WORDS = 5
_LONGEST = 70


@lru_cache(maxsize=4096)
def section_opened_by(text: str) -> SectionKind | None:
    """Every word has to be one that headings use, so that "Customer Experience Lead" is none."""
    if len(text) > _LONGEST or re.search(r"[\d@]", re.sub(r"^\W*\d\d?[.)]? ", "", text)):
        return None
    words = folded_words(re.sub(r"(?i)open[ -]source", "opensource", re.sub("['’]", " ", text)))
    if _has_one_word_of_its_own(text, words):
        words = [word for word in words if word in _KNOWN]
    elif not _KNOWN.issuperset(words):
        words = _split_into_known_words(fold(text)) if _is_broken_up(words) else []
    if not words or len(words) > _MOST_WORDS:
        return None
    return _kind_of(set(words))


def section_in_plain_words(text: str) -> SectionKind | None:
    """For a line that is set off as a heading. Elsewhere, "School" is a label or ends a name."""
    if len(text) > _LONGEST or re.search(r"\d", text):
        return None
    phrase = " ".join(folded_words(text))
    return next((kind for kind, form in _PLAIN_HEADINGS.items() if form.fullmatch(phrase)), None)


def _has_one_word_of_its_own(text: str, words: list[str]) -> bool:
    """Such as "Projects & Associations" or "Aviation Experience"."""
    unknown = [word for word in words if word not in _KNOWN]
    if len(unknown) != 1 or not (text.istitle() or text.isupper() or " and " in text):
        return False
    if (
        is_title_word(unknown[0])
        or unknown[0] in ORGANISATION_WORDS
        or unknown[0] in _MAKES_A_SKILL
    ):
        return False
    is_a_pair = " & " in text or "and" in words
    return words[-1] in _ENDS_HEADINGS or (is_a_pair and words[0] in _BEGINS_HEADINGS)


def _kind_of(words: set[str]) -> SectionKind | None:
    if "continuing" in words:
        return "other"
    # In "Education and Awards" and "Experience & Leadership", the first half says what follows.
    if "education" in words:
        return "education"
    if "experience" in words and words & {"work", "professional"} and "summary" not in words:
        return "work"
    for table in (_KEY_WORDS, _WEAK_KEY_WORDS):
        for kind, key_words in table.items():
            if words & key_words:
                return kind
    return None


def _is_broken_up(words: list[str]) -> bool:
    """Letter spacing and small capitals come out of a PDF as "E D U C AT I O N" or "E DUCATION"."""
    return len(words) == 1 or any(len(word) == 1 for word in words)


def _split_into_known_words(letters: str) -> list[str]:
    found = _run_of_known_words().fullmatch(letters)
    if not found:
        return []
    return [word for word in found.groups() if word]


@cache
def _run_of_known_words() -> re.Pattern[str]:
    longest_first = sorted((word for word in _KNOWN if len(word) > 1), key=lambda w: (-len(w), w))
    word = f"({'|'.join(longest_first)})"
    return re.compile(f"{word}{word}?{word}?")
