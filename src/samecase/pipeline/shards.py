"""Collects one part of a study, on one of several machines. A part is not enough to analyse."""

from collections.abc import Sequence
from dataclasses import replace

from samecase.errors import InputError
from samecase.pipeline.collecting import collect, stored_part
from samecase.pipeline.options import Options, StudySource, run_options
from samecase.pipeline.records import Collected
from samecase.pipeline.stages import prepare_without_calls
from samecase.pipeline.waiting import wait_for
from samecase.store.store import Store
from samecase.study.blocks import Block
from samecase.study.plan import Plan


def run_shard(source: StudySource, number: int, shards: int, options: Options) -> Collected:
    prepared = prepare_without_calls(source, None)
    study = prepared.plan.study
    if study.spec.stopping:
        problem = "a shard cannot tell when to stop early. Remove stopping, or use --scheduler."
        raise InputError(problem, place=study.source.place("stopping"))
    how = replace(run_options(study, options), shard=(number, shards))
    return wait_for(collect(prepared, how, _blocks_to_share(prepared.plan)[number - 1 :: shards]))


def _blocks_to_share(plan: Plan) -> Sequence[Block]:
    """A shard cannot see the others' answers. So with `sampling`, the shards ask every case once.

    When they are run again on the merged store, they share the sampler's next round of repeats.
    """
    if not plan.study.spec.sampling:
        with Store.open(plan.study.store_path, create=False) as store:
            return plan.with_waves(store.waves(plan.scope, plan.arms, record=False)).blocks
    stored = stored_part(plan)
    assert stored.sampler
    if stored.estimate.needed_by_edit and not stored.sampler.is_repeating:
        return stored.plan.blocks
    return stored.sampler.last_round
