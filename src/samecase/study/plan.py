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


class Block(NamedTuple):
    """The trials of one case, or of one list, under one context and repeat."""

    round: int
    unit: int
    is_list: bool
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
        """Stands for the system as asked. If that changes, all arms are collected anew anyway."""
        asked = [
            (step.target.label, step.target.option("base_url"), step.prompt.source)
            for setting in self.study.settings[:1]
            for step in setting.steps
        ]
        return hashlib.sha256(json.dumps([self.study.spec.batch, asked]).encode()).hexdigest()

    @property
    def arms(self) -> list[str]:
        return [_arm(edit, level) for edit in self.edits for level in edit.levels]

    @property
    def rounds(self) -> int:
        return self.study.spec.stopping.rounds if self.study.spec.stopping else 1

    @cached_property
    def baseline_repeats(self) -> int:
        """Every arm is compared with the baseline, so it gets more calls: about the square root
        of their number is best (Dunnett 1955). Two at least give a repeat floor."""
        spec = self.study.spec
        arms = sum(len(edit.levels) for edit in self.edits)
        copies = min(_MOST_BASELINE_COPIES, max(2, math.ceil(math.sqrt(arms)))) if arms else 1
        return spec.baseline_repeats or spec.repeats * copies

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
        spec = self.study.spec
        arms = sum(len(self.variants.levels_for(0, edit)) for edit in self.edits)
        alone = len(self.cases) * (arms * spec.repeats + self.baseline_repeats)
        sizes = (s.lineup.lists * spec.repeats if s.lineup else alone for s in self.study.settings)
        size = sum(sizes) * math.prod(map(len, self.study.contexts.values()))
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
        spec, blocks, first = self.study.spec, [], 1
        order = random.Random(spec.seed).sample(range(len(self.cases)), len(self.cases))
        longest = max(map(len, self._lineups.values()), default=0)
        for part in range(self.rounds):
            units = [(index, False) for index in order[part :: self.rounds]]
            units += [(n, True) for n in range(longest) if n * self.rounds // longest == part]
            keys = list(itertools.product(units, self._contexts, range(1, spec.repeats + 1)))
            random.Random(f"{spec.seed} {part}").shuffle(keys)
            for (index, is_list), context, repeat in keys:
                entries = (self._list if is_list else self._alone)(index, context, repeat)
                if size := sum(1 for _ in entries):
                    blocks.append(Block(part, index, is_list, context, repeat, first, size))
                    first += size
        return blocks

    def trials(self, blocks: Iterable[Block] | None = None) -> Iterator[Trial]:
        for block in self.blocks if blocks is None else blocks:
            listed = self._list if block.is_list else self._alone
            entries = list(listed(block.unit, block.context, block.repeat))
            if len(entries) > 1:
                random.Random(f"{self.study.spec.seed} {block.first}").shuffle(entries)
            for number, entry in enumerate(entries, start=block.first):
                variants = tuple([self.variants.make(*seat) for seat in entry[0]])
                yield Trial(number, variants, *entry[1:])

    def trial(self, number: int) -> Trial:
        block = self.blocks[bisect.bisect(self.blocks, number, key=lambda each: each.first) - 1]
        return next(itertools.islice(self.trials([block]), number - block.first, None))

    def _list(self, number: int, context: dict[str, str], repeat: int) -> Iterator["_Entry"]:
        for setting, dealt in self._lineups.items():
            if number < len(dealt):
                yield dealt[number].seats, setting, context, repeat, 1, dealt[number].number

    def _alone(self, index: int, context: dict[str, str], repeat: int) -> Iterator["_Entry"]:
        inherited = self.cases[index].inherited
        arms = [
            (edit, level, self.waves.get(_arm(edit, level), 1))
            for edit in self.edits
            for level in self.variants.levels_for(index, edit)
        ]
        # An arm added later is compared with a baseline collected beside it.
        waves = sorted(
            {wave for edit, _, wave in arms if edit.role != "probe" or not edit.reference}
        )
        copies = range(repeat, self.baseline_repeats + 1, self.study.spec.repeats)
        baseline = (Seat(index, UNEDITED, UNEDITED.levels[0]),)
        for setting in self.study.settings:
            if setting.lineup or any(inherited.get(k, v) != v for k, v in setting.labels.items()):
                continue
            for edit, level, wave in arms:
                yield (Seat(index, edit, level),), setting, context, repeat, wave, 0
            for wave, copy in itertools.product(waves if arms else [1], copies):
                yield baseline, setting, context, copy, wave, 0


_Entry = tuple[tuple[Seat, ...], Setting, dict[str, str], int, int, int]


def _arm(edit: Edit, level: Level) -> str:
    """Levels that are compared with each other, as names are, count as one arm."""
    if edit.sampled:
        return edit.name
    levels = edit.levels if edit.reference else [level]
    return "\n".join([edit.name, *(f"{each.label} {each.definition}" for each in levels)])
