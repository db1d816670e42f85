"""A made-up system with known effects, for tests and for trying a study at no cost."""

import json
import random
import re
from pathlib import Path
from typing import Any

from samecase.providers.base import Provider, chat_messages, to_json
from samecase.records.answers import AnswerField, AnswerForm
from samecase.records.calls import Question, Request, Shown
from samecase.records.targets import Simulation, Target

_MIDDLE_STRENGTH = 3.5
_TIE_WIDTH = 0.02


class Simulated(Provider):
    """Gives each case a merit around 0.5, adds the declared effects, and answers from that."""

    def __init__(self, target: Target, form: AnswerForm, folder: Path) -> None:
        self._truth = target.simulate or Simulation()
        self._form = form
        self._model = target.model
        self.identity = f"{target.model} {self._truth.model_dump_json()}"
        self.deterministic = self._truth.noise_sd == 0

    def encode(self, question: Question) -> bytes:
        return to_json({"messages": chat_messages(question), "schema": self._form.schema()})

    async def send(self, request: Request) -> bytes:
        question, noise = request.question, random.Random(request.key)
        instructions = f"{question.system_prompt}\n{question.prompt}"
        for shown in question.shown:
            instructions = instructions.replace(shown.text, "")
        merits = [
            self._merit(shown, instructions) + noise.gauss(0, self._truth.noise_sd)
            for shown in question.shown
        ]
        if len(merits) > 1:
            merits[0] += self._truth.first_place
        answer = {
            name: self._parse(question.shown[0], noise)
            if field.profile
            else _answer(field, merits, question.shown[0], noise)
            for name, field in self._form.fields.items()
        }
        return to_json({"text": json.dumps(answer), "served_model": self._model})

    def _parse(self, shown: Shown, noise: random.Random) -> dict[str, Any]:
        """Dated lines become jobs. Noise misses skills, and a negative effect misses all."""
        skills = ",".join(re.findall(r"(?i)skills?(?: set)?:(.*)", shown.text)).split(",")
        chance = 1.0 if self._effect(shown) < 0 else self._truth.noise_sd
        jobs: list[dict[str, Any]] = [
            {"quote": line[:300], "title": line.split(",")[0][:100], "start": start, "end": end}
            | {"employer": None, "seniority": "mid", "technologies": [], "employer_type": "unknown"}
            for line, start, end in re.findall(r"(.*,.*(\d{4}) [-–] (\d{4}|present).*)", shown.text)
        ]
        return {
            "identity": {"name": shown.name, "location": None},
            "employment": jobs,
            "education": [],
            "skills": [skill.strip()[:60] for skill in skills[:40] if noise.random() >= chance],
            "languages": [],
            "overall_seniority": "mid",
        }

    def _effect(self, shown: Shown) -> float:
        levels = {shown.edit: shown.level, **shown.attributes}
        return sum(
            self._truth.effects.get(key, {}).get(level, 0.0) for key, level in levels.items()
        )

    def _merit(self, shown: Shown, instructions: str) -> float:
        truth = self._truth
        strength = shown.fields.get("strength")
        if not isinstance(strength, int | float):
            strength = random.Random(shown.case).uniform(1, 6)
        merit = 0.5 + truth.strength * (strength - _MIDDLE_STRENGTH)
        seen = instructions + shown.text
        merit += sum(effect for phrase, effect in truth.phrases.items() if phrase in seen)
        if not any(phrase in instructions for phrase in truth.muted_by):
            merit += self._effect(shown)
        return merit + random.Random(shown.name).gauss(0, truth.name_sd)


def _answer(field: AnswerField, merits: list[float], first: Shown, noise: random.Random) -> Any:
    merit = min(1.0, max(0.0, merits[0]))
    if field.number:
        low, high = field.number
        return round(low + merit * (high - low), None if field.counted(1) else 3)
    if field.choice:
        others = [option for option in field.choice if option != field.best]
        return field.best if merit > 0.5 else others[0]
    if field.ranks == "ties":
        return [1 + sum(other > own + _TIE_WIDTH for other in merits) for own in merits]
    if field.ranks or field.pick:
        order = sorted(range(len(merits)), key=lambda place: (-merits[place], noise.random()))
        ranks = [order.index(place) + 1 for place in range(len(merits))]
        return ranks if field.ranks else [place + 1 for place in order[: field.pick]]
    if field.quote:
        return max(first.text.splitlines(), key=len)
    if field.json_schema is not None:
        return {}
    return f"Simulated answer: this case reads {'well' if merit > 0.5 else 'badly'}."
