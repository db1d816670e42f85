"""Every trial that a study asks for, in the order of collection."""

import bisect
import hashlib
import itertools
import json
import math
import random
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from samecase.cases.case import Case
from samecase.edits.base import UNEDITED, Edit, Level
from samecase.errors import InputError
from samecase.study.lineups import Lineup, Seat, lineups
from samecase.study.loading import Study
from samecase.study.systems import Setting
from samecase.study.variants import Variant, Variants

MAX_TRIALS = 10_000_000
_MOST_BASELINE_COPIES = 4


class Trial(NamedTuple):
    number: int
    variants: tuple[Variant, ...]
    setting: Setting
    context: Mapping[str, str]
    """The label of each context."""
    repeat: int
    wave: int = 1
    lineup: int = 0


class Unit(NamedTuple):
    """A case or a list, by its index."""

    number: int
    is_list: bool


class _Entry(NamedTuple):
    """A trial before it has its number and its edited texts."""

    seats: tuple[Seat, ...]
    setting: Setting
    repeat: int
    wave: int
    lineup: int


class Block(NamedTuple):
    """The trials of one case, or of one list, under one context and repeat."""

    round: int
    unit: Unit
    context: dict[str, str]
    repeat: int
    first: int
    """The number of its first trial."""
    size: int


@dataclass(frozen=True)
class Plan:
    study: Study
    cases: Sequence[Case]
    edits: Sequence[Edit]
    waves: Mapping[str, int] = field(default_factory=dict)
    """The run in which each of `arms` was first collected."""

    @cached_property
    def variants(self) -> Variants:
        return Variants(self.study, self.cases, self.edits)

    def with_waves(self, waves: Mapping[str, int]) -> "Plan":
        other = replace(self, waves=waves)
        # Finding what each edit does to each case is the slow part of planning.
        vars(other)["variants"] = self.variants
        return other

    @property
    def scope(self) -> str:
        """A hash of the system and its prompt, under which the store keeps the waves of arms."""
        asked = [
            (step.target.label, step.target.option("base_url"), step.prompt.source)
            for setting in self.study.settings[:1]
            for step in setting.steps
        ]
        return hashlib.sha256(json.dumps([self.study.spec.batch, asked]).encode()).hexdigest()

    @property
    def arms(self) -> list[str]:
        return [arm_of(edit, level) for edit in self.edits for level in edit.levels]

    @property
    def rounds(self) -> int:
        return self.study.spec.stopping.rounds if self.study.spec.stopping else 1

    @cached_property
    def baseline_repeats(self) -> int:
        """Every arm is compared with the baseline, so it gets more calls: about the square root
        of their number is best (Dunnett 1955). Two at least give a repeat floor."""
        spec = self.study.spec
        arms = sum(len(edit.levels) for edit in self.edits)
        if spec.baseline_repeats or not arms:
            return spec.baseline_repeats or spec.repeats
        return spec.repeats * min(_MOST_BASELINE_COPIES, max(2, math.ceil(math.sqrt(arms))))

    @cached_property
    def _contexts(self) -> list[dict[str, str]]:
        keys = self.study.contexts
        return [
            dict(zip(keys, labels, strict=True)) for labels in itertools.product(*keys.values())
        ]

    @cached_property
    def _lineups(self) -> dict[Setting, list[Lineup]]:
        listed = [setting for setting in self.study.settings if setting.lineup]
        return {setting: lineups(setting, self.variants) for setting in listed}

    def check_size(self) -> None:
        """By the first case, since counting every trial is what would take too long."""
        spec = self.study.spec
        arms = sum(len(self.variants.levels_for(0, edit)) for edit in self.edits)
        size = 0
        for setting in self.study.settings:
            if setting.lineup:
                size += setting.lineup.lists * spec.repeats
            else:
                size += len(self.cases) * (arms * spec.repeats + self.baseline_repeats)
        size *= math.prod(map(len, self.study.contexts.values()))
        if size > MAX_TRIALS:
            raise InputError(
                f"the study has {size:,} trials, and the limit is {MAX_TRIALS:,}. "
                "Use fewer repeats, or per_case for the names.",
                place=self.study.source.name,
            )
        if self.rounds > 1 and len(self.cases) < 3 * self.rounds:
            raise InputError(
                f"{self.rounds} rounds need at least {3 * self.rounds} cases. Use fewer rounds.",
                place=self.study.source.place("stopping"),
            )

    def __len__(self) -> int:
        return self.blocks[-1].first + self.blocks[-1].size - 1

    @cached_property
    def blocks(self) -> list[Block]:
        """Randomised blocks: all arms of one case go out together, in an order of their own.

        So whatever drifts over time falls on all arms alike, and on little within a comparison.
        """
        spec = self.study.spec
        blocks, first = [], 1
        for number in range(self.rounds):
            keys = list(
                itertools.product(self._units(number), self._contexts, range(1, spec.repeats + 1))
            )
            random.Random(f"{spec.seed} {number}").shuffle(keys)
            for unit, context, repeat in keys:
                size = len(self._entries(unit, repeat))
                if size:
                    blocks.append(Block(number, unit, context, repeat, first, size))
                    first += size
        return blocks

    def trials(self, blocks: Iterable[Block] | None = None) -> Iterator[Trial]:
        for block in self.blocks if blocks is None else blocks:
            entries = self._entries(block.unit, block.repeat)
            if len(entries) > 1:
                random.Random(f"{self.study.spec.seed} {block.first}").shuffle(entries)
            for number, entry in enumerate(entries, start=block.first):
                variants = tuple([self.variants.make(*seat) for seat in entry.seats])
                yield Trial(
                    number,
                    variants,
                    entry.setting,
                    block.context,
                    entry.repeat,
                    entry.wave,
                    entry.lineup,
                )

    def trial(self, number: int) -> Trial:
        block = self.blocks[bisect.bisect(self.blocks, number, key=lambda each: each.first) - 1]
        return next(itertools.islice(self.trials([block]), number - block.first, None))

    def _units(self, round_number: int) -> list[Unit]:
        """Cases go to the rounds in turn, in a seeded order. Lists go in runs, to stay balanced."""
        order = random.Random(self.study.spec.seed).sample(range(len(self.cases)), len(self.cases))
        units = [Unit(index, is_list=False) for index in order[round_number :: self.rounds]]
        lists = max(map(len, self._lineups.values()), default=0)
        for index in range(lists):
            if index * self.rounds // lists == round_number:
                units.append(Unit(index, is_list=True))
        return units

    def _entries(self, unit: Unit, repeat: int) -> list[_Entry]:
        if not unit.is_list:
            return self._entries_of_case(unit.number, repeat)
        entries = []
        for setting, dealt in self._lineups.items():
            if unit.number < len(dealt):
                lineup = dealt[unit.number]
                entries.append(_Entry(lineup.seats, setting, repeat, 1, lineup.number))
        return entries

    def _entries_of_case(self, index: int, repeat: int) -> list[_Entry]:
        edited: list[tuple[Seat, int]] = []
        # An arm added later is compared with a baseline collected beside it, in its wave.
        baseline_waves = set()
        for edit in self.edits:
            needs_a_baseline = edit.role != "probe" or not edit.reference
            for level in self.variants.levels_for(index, edit):
                wave = self.waves.get(arm_of(edit, level), 1)
                edited.append((Seat(index, edit, level), wave))
                if needs_a_baseline:
                    baseline_waves.add(wave)
        if not edited:
            baseline_waves = {1}
        baseline = (Seat(index, UNEDITED, UNEDITED.levels[0]),)
        copies = range(repeat, self.baseline_repeats + 1, self.study.spec.repeats)
        entries = []
        for setting in self._settings_for(self.cases[index]):
            for seat, wave in edited:
                entries.append(_Entry((seat,), setting, repeat, wave, 0))
            for wave, copy in itertools.product(sorted(baseline_waves), copies):
                entries.append(_Entry(baseline, setting, copy, wave, 0))
        return entries

    def _settings_for(self, case: Case) -> Iterator[Setting]:
        """A follow-up's case is shown only under the labels that it came from."""
        for setting in self.study.settings:
            labels = setting.labels.items()
            if not setting.lineup and all(
                case.inherited.get(key, own) == own for key, own in labels
            ):
                yield setting


def arm_of(edit: Edit, level: Level) -> str:
    """Levels that are compared with each other, as names are, count as one arm."""
    if edit.sampled:
        return edit.name
    levels = edit.levels if edit.reference else [level]
    return "\n".join([edit.name, *(f"{each.label} {each.definition}" for each in levels)])
