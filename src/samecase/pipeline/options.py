"""How to collect: the keywords of `run`, checked."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypedDict

from samecase.collect.runner import Progress, RunOptions
from samecase.errors import InputError, suggest
from samecase.files.validation import validate
from samecase.records.targets import Budget
from samecase.study.loading import Study

MAX_CONCURRENCY = 10_000

StudySource = str | Path | Mapping[str, Any]
"""The path of a study file, or its keys."""


class Options(TypedDict, total=False):
    concurrency: int | None
    progress: Progress | None
    max_calls: int | None
    max_dollars: float | None
    batch_api: bool
    scheduler: str | None


def run_options(study: Study, given: Options) -> RunOptions:
    for name in given.keys() - Options.__optional_keys__:
        raise InputError(f'there is no option "{name}". {suggest(name, Options.__optional_keys__)}')
    concurrency = given.get("concurrency")
    if concurrency is not None and not 1 <= concurrency <= MAX_CONCURRENCY:
        raise InputError(f"concurrency must be between 1 and {MAX_CONCURRENCY:,}.")
    if given.get("batch_api") and given.get("scheduler"):
        raise InputError("a batch needs no cluster. Choose one of the two.")
    limits = study.spec.budget.model_dump()
    for key, value in (("calls", given.get("max_calls")), ("dollars", given.get("max_dollars"))):
        if value is not None:
            limits[key] = value
    return RunOptions(
        concurrency=concurrency,
        progress=given.get("progress"),
        budget=validate(Budget, limits, lambda *_: "budget"),
        batch_api=bool(given.get("batch_api")),
        scheduler=given.get("scheduler"),
    )
