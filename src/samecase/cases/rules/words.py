"""The vocabulary of résumés, and one way to compare words. Every list holds folded words."""

import re
import unicodedata
from functools import cache, lru_cache
from pathlib import Path

DATA = Path(__file__).parent / "data"

# PDFs from LaTeX write an accent as a character of its own, and JSON may write it as an escape.
_LETTER = r"(?:[^\W\d_]|[´˜¨ˆˇ¸˘˚\u0300-\u036f]|\\u[0-9a-fA-F]{4})"
WORD = re.compile(rf"{_LETTER}+(?:['’-]{_LETTER}+)*")
_ESCAPE = re.compile(r"\\u([0-9a-fA-F]{4})")
_WITHOUT_A_DECOMPOSITION = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ˆ": "", "ˇ": ""}
)


@lru_cache(maxsize=20_000)
def fold(text: str) -> str:
    """Only the letters and digits, in lower case and without accents: "St. José" is "stjose"."""
    unescaped = _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), text)
    decomposed = unicodedata.normalize("NFKD", unescaped.casefold())
    return "".join(filter(str.isalnum, decomposed.translate(_WITHOUT_A_DECOMPOSITION)))


def folded_words(text: str) -> list[str]:
    """A hyphen parts words here, so that "Co-Founder" ends in "founder"."""
    return [fold(word) for word in re.findall(r"[^\W\d_]+(?:['’.][^\W\d_]+)*", text)]


def word_set(text: str) -> frozenset[str]:
    return frozenset(fold(word) for word in text.split())


@cache
def word_list(name: str) -> frozenset[str]:
    """One of the long lists under data/, whose first line credits its source."""
    return frozenset((DATA / f"{name}.txt").read_text("utf-8").split("\n")[1:-1])


TITLES = word_set("""
    accountant actuary adjunct admin administrator adviser advisor advocate agent aide ambassador
    analyst animator apprentice architect artist assistant associate attendant attorney auditor
    author baker banker barista barrister bartender biologist bookkeeper broker builder buyer
    captain caregiver carer carpenter cashier ceo cfo chair chairman chef chemist chief cio ciso
    cleaner clerk clinician cmo cna coach cofounder commander consultant contractor contributor
    controller coo cook coordinator copywriter counsel counsellor counselor courier cpo creator cto
    curator custodian dba dentist designer dev developer director dishwasher dispatcher doctor
    driver economist editor educator electrician employee engineer estimator evangelist executive
    expert facilitator faculty fellow foreman founder generalist grader guard guide handler head
    helper host hostess housekeeper illustrator inspector installer instructor intern internship
    interpreter investigator janitor journalist labourer laborer lawyer lead leader lecturer
    liaison librarian lifeguard machinist maintainer manager marketer master mathematician mechanic
    member mentor merchandiser moderator nanny ninja nurse officer operative operator organiser
    organizer owner packer painter paralegal paramedic partner pharmacist photographer physician
    physicist picker pilot planner plumber postdoc practitioner president principal producer
    professor programmer psychologist receptionist recruiter registrar rep reporter representative
    researcher resident rn salesman salesperson scholar scientist sde secretary server solicitor
    specialist sre staff statistician steward strategist student superintendent supervisor surgeon
    surveyor svp swe teacher technician technologist teller tester therapist trader trainee trainer
    translator treasurer tutor underwriter volunteer vp waiter waitress webmaster welder worker
    writer freelancer
    analista analyste assistent assistentin asistente auxiliar berater beraterin chargé chargée
    consultor consultora consultante coordinador coordinadora desarrollador desarrolladora
    desenvolvedor desenvolvedora développeur développeuse directeur directora directrice diseñador
    diseñadora engenheiro engenheira gerente ingegnere ingeniera ingeniero ingénieur ingénieure
    jefa jefe practicante praktikant praktikantin praktikum programador programadora responsable
    stagiaire sviluppatore técnico werkstudent werkstudentin alternant becario
""")
_TRADES = word_set("""
    adjuster appraiser assembler babysitter bagger bellhop biller bookseller bricklayer busser
    canvasser caretaker caterer chaplain chauffeur checker coder collector concierge conductor
    cutter deckhand detailer dietitian doorman driller drywaller examiner expediter fabricator
    farmer farmhand finisher firefighter fitter florist framer gardener glazier greeter groomer
    hairdresser handyman hygienist interviewer joiner landscaper lineman loader locksmith logger
    midwife millwright mover orderly paraprofessional pipefitter plasterer preparer presser
    processor ranger repairer rigger roofer runner scaffolder scheduler scribe seamstress shopper
    sorter stagehand stocker stylist transcriptionist trucker typist unloader upholsterer valet
    veterinarian warehouseman washer wrangler
""")
_TRADE_ENDINGS = re.compile(
    r"\w{2}(?:ologist|otomist|iatrist|metrist|ographer|ician|keeper|worker)$"
)
GERMAN_TITLE_ENDINGS = re.compile(
    r"(?:entwickler|arbeiter|leiter|analyst|ingenieur|berater|manager|techniker|kaufmann|kauffrau"
    r"|informatiker)(?:in)?$"
)
SENIORITY = word_set("""
    senior junior sr jr principal staff graduate undergraduate summer chief deputy vice acting
    interim freelance independent software backend frontend fullstack
""")
LEGAL_FORMS = word_set("""
    inc incorporated llc llp lp ltd ltda limited pvt private pte pty plc corp corporation co company
    gmbh ag kg se sa sas sarl spa srl sl bv nv ab oy
""")
ORGANISATION_WORDS = LEGAL_FORMS - word_set("private se sa sas ab co") | word_set("""
    agency airlines associates association authority bank capital center centre clinic college
    consultancy consulting council enterprises foundation group holdings hospital hotel industries
    institute insurance international laboratories laboratory labs lab media ministry networks
    partners restaurant school services solutions startup store studio studios systems technologies
    trust university ventures infotech
""")
WAYS_OF_WORKING = re.compile(
    r"(?i)(?:(?:fully )?remote(?:ly)?|remoto|hybrid|on-? ?site|(?:full|part)[- ]?time"
    r"|contract(?:or)?|permanent|temporary|seasonal|freelanc(?:e|er|ing)|self[- ]?employed"
    r"|independent|online|virtual|work from home|wfh|various\b.*|confidential|current|present"
    r"|ongoing|cdi|cdd|stage|alternance|co-?op|n/?a|(?:\d+ ?(?:years?|yrs?|months?|mos?) ?)+)"
)
"""What stands where an employer or a place would, and is neither."""

SCHOOL_WORDS = word_set("""
    university univ college institute school academy polytechnic conservatory seminary gymnasium
    universität hochschule fachhochschule universidad universidade université università
    universiteit universitat universitas uniwersytet instituto institut istituto école escuela
    escola lycée colegio politecnico politécnica vidyalaya vidyapeeth vidyapeetham mahavidyalaya
""")
SCHOOL_SHORT_NAMES = re.compile(
    r"(?:MIT|UCLA|NYU|USC|CMU|UCL|LSE|EPFL|INSEAD|NUS|NTU|UCSD|UIUC|KAIST|Caltech|RWTH"
    r"|(?:UC|UT|UNC|SUNY|CUNY|IIT|IIIT|IIM|NIT|BITS|VIT|ETH|TU|KU|HEC|IUT|INSA)[ ,-]{1,2}[A-Z]\w+"
    r"|(?:Georgia|Virginia|Texas) Tech|[A-Z]\w+(?: [A-Z]\w+)? State"
    r"|Stanford|Harvard|Yale)(?!\w)"
)
DEGREES = word_set("""
    bachelor bachelors master masters doctor doctorate phd dphil mphil mba bba bs ba bsc bscs msc ms
    ma btech mtech be beng meng bca mca bcom mcom bfa mfa llb llm jd md bsn msn aas aa associate
    associates diploma degree certificate certification major minor gcse gcses hsc ssc sslc ged
    licence licenciatura grado abitur honours hons gpa cgpa coursework thesis intermediate
""")
_NAMES_OF_DEGREES = DEGREES - word_set("""
    doctor be md certification major minor honours hons gpa cgpa coursework thesis intermediate
""")
SUBJECTS = word_set("""
    accounting administration analytics applied art arts biology business chemistry civil commerce
    communication communications computer computing data design economics education electrical
    electronics engineering english finance graduate health history humanities informatics
    information law letters management marketing mathematics mechanical medicine music nursing
    physics psychology science sciences social software statistics studies systems technology
""")
SMALL_WORDS = word_set(
    "of and the for in at on to a an de del la le du des di da für von und y et e"
)

TEAM_WORDS = (
    SUBJECTS
    | SMALL_WORDS
    | word_set("""
    backend frontend front back end full stack fullstack platform team department dept division unit
    product products infrastructure operations sales research cloud mobile web ai ml ios android
    security growth payments core support quality qa devops development customer machine learning
    rd r d hr it java python react key responsibilities duties achievements summer etc
""")
)
"""A phrase of these alone names a team or a field, and no employer."""

NAME_PARTICLES = word_set(
    "van von de del della der den la le da di du dos das bin binti ibn al el ter ten"
)
FAMILY_NAME_FIRST = word_set("""
    kim lee park choi jung kang cho yoon wang li zhang liu chen yang huang zhao wu zhou xu sun ma
    zhu hu guo lin nguyen tran le pham hoang vu vo dang bui
""")
"""Common Korean, Chinese and Vietnamese family names, which are often written first."""
EVERYDAY_NAMES = word_set("""
    will may april june august mark grant bill rich chase art hope joy grace rose max ray sky star
    page young long white black brown green gray king hall park hill wood field price bell best
    cook baker case day do he an so go test sample example user ruby swift hunter cloud java
""")
"""Names that are also everyday words, and so count only where they must be the person."""
NEVER_IN_A_NAME = word_set("""
    about account achievements address advanced analysis applicant application available bio born
    candidate career certified city computer confidential contact cover curriculum cv data date dear
    design details development digital email engineering english experience first form full github
    information language languages last learning lebenslauf letter linkedin loan machine management
    marketing mobile name native note number objective personal phone portfolio product professional
    profile project report request resume sales science senior junior skills software stack street
    summary technical technology template the triage updated vitae web website welcome with your
    and for of in to python javascript microsoft google office
""")
COMMON_ENGLISH = word_set("the and of with for to using by from on that")
COMMON_ELSEWHERE = word_set("""
    und der die das von mit für bei zur bis heute el los las con para del en y por une les des pour
    et du avec dans della di em com uma van het een berufserfahrung lebenslauf ausbildung
    experiencia formation educación
""")


def is_title_word(word: str) -> bool:
    return word in TITLES or bool(GERMAN_TITLE_ENDINGS.search(word))


def ends_in_a_trade(parts: list[str]) -> bool:
    """These make a title only as its last word, so that "Concierge Health" stays a name."""
    return parts[-1] in _TRADES or bool(_TRADE_ENDINGS.search(parts[-1]))


def begins_with_a_degree(text: str) -> bool:
    """As "Associate of Arts" does, and neither "Associate Buyer" nor "PhD Student"."""
    parts = folded_words(text)
    if parts[:1] in (["associate"], ["master"]):
        names_a_subject = parts[1:2] in (["of"], ["in"]) and not SUBJECTS.isdisjoint(parts)
        return names_a_subject or "degree" in parts
    is_a_post = any(is_title_word(part) or part == "candidate" for part in parts)
    return bool(parts) and parts[0] in _NAMES_OF_DEGREES and not is_a_post


def is_english(text: str) -> bool:
    """By the commonest words, and by the share of Latin letters."""
    # The "com" of an address is also a Portuguese word.
    sample = re.sub(r"\.com\b", "", text[:6000])
    words = [fold(word) for word in re.findall(r"[^\W\d_]+", sample) if not word.isupper()]
    english = sum(word in COMMON_ENGLISH for word in words)
    foreign = sum(word in COMMON_ELSEWHERE for word in words)
    other_script = sum(len(word) for word in words if not word.isascii())
    return foreign <= english + 1 and other_script * 3 <= sum(map(len, words))
