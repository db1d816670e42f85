"""Collects one part of a study, on one of several machines. A part is not enough to analyse."""

from dataclasses import replace

from samecase.errors import InputError
from samecase.pipeline.collecting import collect
from samecase.pipeline.options import Options, StudySource, run_options
from samecase.pipeline.records import Collected
from samecase.pipeline.stages import prepare_without_calls
from samecase.pipeline.waiting import wait_for


def run_shard(source: StudySource, number: int, shards: int, options: Options) -> Collected:
    prepared = prepare_without_calls(source, None)
    study = prepared.plan.study
    if study.spec.stopping:
        problem = "a shard cannot tell when to stop early. Remove stopping, or use --scheduler."
        raise InputError(problem, place=study.source.place("stopping"))
    how = replace(run_options(study, options), shard=(number, shards))
    return wait_for(collect(prepared, how))
