"""The trial of a system whose calls are made elsewhere, by a batch or a cluster.

A few dozen of the study's own trials go first, and are judged as this process's first calls are.
"""

from collections.abc import Iterable, Sequence

from samecase.collect.asking import Exchange
from samecase.collect.sending import Sender
from samecase.collect.streaks import TRIALS_TO_STOP, Streak, cases_of, is_answered
from samecase.messages import Quoted
from samecase.providers.failures import CallFailed
from samecase.study.blocks import Trial


def trial_sample(sender: Sender, trials: Iterable[Trial]) -> list[Trial]:
    """Untried trials of several cases. Empty if a reply has been read already."""
    if sender.streak.has_read_a_reply:
        return []
    chosen = Streak(len(sender.asker.plan.cases))
    sample: list[Trial] = []
    spare = []
    for trial in trials:
        exchange = Exchange(trial)
        request = sender.asker.next_request(exchange, sender.store.find)
        if is_answered(exchange):
            sender.streak.note_reply(exchange)
            return []
        if not request or sender.store.last_failure(request.key):
            continue
        if chosen.has_had_its_share(trial):
            spare.append(trial)
            continue
        chosen.note_start(trial)
        sample.append(trial)
        if chosen.could_be_settled_by(len(sample)):
            return sample
    sender.streak.note_no_further_case()
    return sample + spare[: max(0, TRIALS_TO_STOP - len(sample))]


def judge_sample(sender: Sender, sample: Sequence[Trial]) -> None:
    """Stops the run if the store shows that all of the sample came to nothing."""
    streak = sender.streak
    streak.end()
    for trial in sample:
        exchange = Exchange(trial)
        request = sender.asker.next_request(exchange, sender.store.find)
        failed = sender.store.last_failure(request.key) if request else None
        if failed:
            streak.note_failure(cases_of(trial), CallFailed(Quoted(failed.error)))
        elif exchange.finished and exchange.reply:
            streak.note_reply(exchange)
    sender.stop_if_hopeless()
