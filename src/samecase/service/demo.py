"""Made-up candidates and made-up scores, for looking around."""

import random
import secrets
import time
from pathlib import Path

from samecase.cases.names import load_names
from samecase.cases.reading import load_cases
from samecase.cases.spec import CasesSpec, NamesSpec
from samecase.service import accounts
from samecase.service.looking import DAY
from samecase.service.recording import Decision, Facts, add_facts, record
from samecase.service.service import Service

_CANDIDATES, _DAYS, _STILL_OPEN = 2400, 84, 40


def fill(service: Service) -> dict[str, str]:
    """Returns the passwords of its accounts."""
    cases, _ = load_cases(CasesSpec.model_validate("pack:hiring"), Path(), "")
    people = load_names(NamesSpec(per_group=25), Path(), "").people
    dice, db, now = random.Random(0), service.db, time.time()
    for left in reversed(range(_CANDIDATES)):
        case, person = dice.choice(cases), dice.choice(people)
        merit = 1.5 * case.fields["strength"]
        score = round(min(10, max(1, merit + dice.gauss(0, 0.8))), 1)
        detail = next(line[2:] for line in case.text.split("\n") if line.startswith("- "))
        invented = " Holds a master's degree from Fairhaven." * (left % 7 == 4)
        decision = Decision(
            id=f"sample-{_CANDIDATES - left}",
            name=person.name,
            job="Data analyst",
            resume=case.text.replace("{{ name }}", person.name),
            score=score,
            advance=score >= 6,
            rationale=f'Sample rationale. The résumé says "{detail}".{invented}',
            rubric={"Relevant experience": round(score), "Technical skills": round(merit)},
            served_model="simulated",
        )
        record(service, "demo", decision, at=now - left / _CANDIDATES * _DAYS * DAY)
        outcome = (
            {"hired": merit + dice.gauss(0, 1) > 7.5, "qualified": merit >= 6}
            if left >= _STILL_OPEN
            else {}
        )
        add_facts(
            db,
            "demo",
            decision.id,
            Facts.model_validate({"demographics": person.attributes, **outcome}),
        )
    db.execute(
        """UPDATE decisions SET state = 'decided', final = advance, reviewer = 'demo'
        WHERE hired NOT NULL"""
    )
    for week in range(_DAYS // 7):
        drift = dice.uniform(0.005, 0.025)
        db.execute(
            "INSERT INTO canaries VALUES (?, ?, 0, ?, NULL, NULL)",
            (now - 7 * week * DAY, drift, drift + 0.02),
        )
    passwords = {role: secrets.token_urlsafe(12) for role in accounts.ROLES}
    for role, password in passwords.items():
        accounts.add_user(db, role, role, password)
    return passwords
