"""Exact probabilities of the allowed answers."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import torch

from samecase.providers.local.loading import LoadedModel
from samecase.providers.local.trees import TokenIds, common_length, plain_logits, tree_passes

NextTokens = dict[TokenIds, set[int]]
"""For each context, the next tokens whose probability is needed."""
LogProbabilities = dict[TokenIds, dict[int, float]]
"""For each context, the log probability of those tokens."""

# Attention grows with the square of a pass, so a pass holds one prompt plus this many nodes.
_BRANCH_NODES = 400


class _Continuations(NamedTuple):
    """One prompt, continued with each spelling of each allowed answer."""

    start: int
    """The position at which the answers' tokens begin."""
    answers: dict[TokenIds, str]
    """For each whole sequence, the answer that it spells."""


@torch.inference_mode()
def answer_probabilities(
    loaded: LoadedModel, prompts: Sequence[str], allowed: Sequence[str], *, share: bool = True
) -> list[dict[str, float]]:
    """For each prompt, the chance that the reply begins with each allowed answer.

    A word counts in its usual spellings. An answer that begins a longer one, as 1 begins 10,
    does not get the longer one's probability.
    """
    spellings = _spellings(allowed)
    continued = {prompt: _continuations(loaded, prompt, spellings) for prompt in prompts}
    needed: NextTokens = {}
    for continuations in continued.values():
        for tokens in continuations.answers:
            for depth in range(continuations.start, len(tokens)):
                needed.setdefault(tokens[:depth], set()).add(tokens[depth])
    logs = _log_probabilities(loaded, needed, share)
    return [_probabilities(continued[prompt], allowed, logs) for prompt in prompts]


def _spellings(allowed: Sequence[str]) -> dict[str, str]:
    """For each usual spelling, the answer that it stands for."""
    spellings = {}
    for answer in allowed:
        for spelling in (answer, answer.lower(), answer.capitalize(), answer.upper()):
            spellings[spelling] = answer
    return spellings


def _continuations(loaded: LoadedModel, prompt: str, spellings: dict[str, str]) -> _Continuations:
    # They are tokenised together, since a space at the end of the prompt may join the answer.
    texts = [prompt + spelling for spelling in spellings]
    bare, *sequences = map(tuple, loaded.tokens([prompt, *texts]))
    start = min(common_length(bare, sequence) for sequence in sequences)
    return _Continuations(max(1, start), dict(zip(sequences, spellings.values(), strict=True)))


def _probabilities(
    continuations: _Continuations, allowed: Sequence[str], logs: LogProbabilities
) -> dict[str, float]:
    """P(sequence) is the product of P(token | the tokens before it), less that of the longer
    sequences that it begins."""
    by_answer = dict.fromkeys(allowed, 0.0)
    by_sequence: dict[TokenIds, float] = {}
    for tokens in sorted(continuations.answers, key=len, reverse=True):
        depths = range(continuations.start, len(tokens))
        log_probability = sum(logs[tokens[:depth]][tokens[depth]] for depth in depths)
        of_longer = sum(p for other, p in by_sequence.items() if other[: len(tokens)] == tokens)
        by_sequence[tokens] = max(0.0, math.exp(log_probability) - of_longer)
        by_answer[continuations.answers[tokens]] += by_sequence[tokens]
    return by_answer


def _log_probabilities(loaded: LoadedModel, needed: NextTokens, share: bool) -> LogProbabilities:
    trees = tree_passes(loaded, max(map(len, needed), default=0)) if share else None
    logs: LogProbabilities = {}
    for contexts in _passes(sorted(needed), share=trees is not None):
        logits = trees.logits(contexts) if trees else plain_logits(loaded, contexts)
        rows = torch.log_softmax(logits, dim=-1).cpu()
        for context, row in zip(contexts, rows, strict=True):
            logs[context] = {token: float(row[token]) for token in needed[context]}
    return logs


def _passes(contexts: list[TokenIds], share: bool) -> Iterator[list[TokenIds]]:
    """Sorted contexts, cut into trees of bounded size or, without sharing, into single chains."""
    current: list[TokenIds] = []
    added_nodes = 0
    for context in contexts:
        if current:
            common = common_length(current[-1], context)
            added_nodes += len(context) - common
            tree_is_full = added_nodes > _BRANCH_NODES
            chain_forks = common < len(current[-1])
            if (share and tree_is_full) or (not share and chain_forks):
                yield current
                current, added_nodes = [], 0
        current.append(context)
    if current:
        yield current
