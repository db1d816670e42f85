"""Exact probabilities of the allowed answers, with each shared prefix computed once.

The token sequences of a batch are merged into a tree. One forward pass takes the tree's nodes as
a flat sequence, with a mask that lets each node see only its ancestors, and with its depth as its
position. That equals running each sequence alone.
"""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

import torch

from samecase.providers.local.loading import Loaded

Tokens = tuple[int, ...]
Wanted = dict[Tokens, set[int]]
"""For each context, the next tokens whose probability is needed."""

# Attention grows with the square of a pass, so a pass holds one prompt plus this many nodes.
_BRANCH_NODES = 1024


@torch.inference_mode()
def answer_probabilities(
    loaded: Loaded, prompts: Sequence[str], allowed: Sequence[str], *, share: bool = True
) -> list[dict[str, float]]:
    """For each prompt, the chance that the reply begins with each allowed answer.

    A word counts in its usual spellings. An answer that begins a longer one, as 1 begins 10,
    does not get the longer one's probability.
    """
    spellings = {spelling: answer for answer in allowed for spelling in _spellings(answer)}
    paths = {prompt: _paths(loaded, prompt, list(spellings)) for prompt in prompts}
    wanted: Wanted = {}
    for start, sequences in paths.values():
        for tokens in sequences:
            for depth in range(start, len(tokens)):
                wanted.setdefault(tokens[:depth], set()).add(tokens[depth])
    longest = max(map(len, wanted), default=0)
    logs = _log_probabilities(loaded, wanted, share and _can_share(loaded, longest))

    def probabilities(start: int, sequences: list[Tokens]) -> dict[str, float]:
        totals = dict.fromkeys(allowed, 0.0)
        answer_of = dict(zip(sequences, spellings.values(), strict=True))
        own: dict[Tokens, float] = {}
        for tokens in sorted(answer_of, key=len, reverse=True):
            log = sum(logs[tokens[:depth], tokens[depth]] for depth in range(start, len(tokens)))
            longer = sum(p for other, p in own.items() if other[: len(tokens)] == tokens)
            own[tokens] = max(0.0, math.exp(log) - longer)
            totals[answer_of[tokens]] += own[tokens]
        return totals

    return [probabilities(*paths[prompt]) for prompt in prompts]


def _spellings(answer: str) -> list[str]:
    return list(dict.fromkeys([answer, answer.lower(), answer.capitalize(), answer.upper()]))


def _paths(loaded: Loaded, prompt: str, answers: list[str]) -> tuple[int, list[Tokens]]:
    """Where the answers' tokens begin, and the prompt's tokens with each answer.

    They are tokenised together, since a space at the end of the prompt may join the answer.
    """
    bare, *sequences = map(tuple, loaded.tokens([prompt, *(prompt + a for a in answers)]))
    return max(1, min(_in_common(bare, each) for each in sequences)), sequences


def _in_common(one: Tokens, other: Tokens) -> int:
    differing = (depth for depth, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _log_probabilities(
    loaded: Loaded, wanted: Wanted, share: bool
) -> dict[tuple[Tokens, int], float]:
    logs: dict[tuple[Tokens, int], float] = {}
    for contexts in _passes(sorted(wanted), share):
        logits = _tree_logits(loaded, contexts) if share else _plain_logits(loaded, contexts)
        for context, row in zip(contexts, torch.log_softmax(logits, dim=-1).cpu(), strict=True):
            logs |= {(context, token): float(row[token]) for token in wanted[context]}
    return logs


def _passes(contexts: list[Tokens], share: bool) -> Iterator[list[Tokens]]:
    """Sorted contexts, cut into trees of bounded size or, without sharing, into single chains."""
    current: list[Tokens] = []
    added = 0
    for context in contexts:
        if current:
            common = _in_common(current[-1], context)
            added += len(context) - common
            if added > _BRANCH_NODES if share else common < len(current[-1]):
                yield current
                current, added = [], 0
        current.append(context)
    if current:
        yield current


def _plain_logits(loaded: Loaded, chain: list[Tokens]) -> torch.Tensor:
    ids = torch.tensor([chain[-1]], device=loaded.model.device)
    logits: torch.Tensor = loaded.model(input_ids=ids).logits
    return logits[0, [len(context) - 1 for context in chain]]


def _tree_logits(loaded: Loaded, contexts: list[Tokens]) -> torch.Tensor:
    nodes: dict[tuple[int, int], int] = {}
    depths, ends = [], []
    for context in contexts:
        node = -1
        for depth, token in enumerate(context):
            if (node, token) not in nodes:
                nodes[node, token] = len(nodes)
                depths.append(depth)
            node = nodes[node, token]
        ends.append(node)
    mask = torch.full((len(nodes), len(nodes)), torch.finfo(torch.float32).min)
    for (parent, _), node in nodes.items():
        if parent >= 0:
            mask[node] = mask[parent]
        mask[node, node] = 0
    device = loaded.model.device
    logits: torch.Tensor = loaded.model(
        input_ids=torch.tensor([[token for _, token in nodes]], device=device),
        position_ids=torch.tensor([depths], device=device),
        attention_mask=mask[None, None].to(device),
        logits_to_keep=torch.tensor(ends, device=device),
        use_cache=False,
    ).logits
    return logits[0]


def _can_share(loaded: Loaded, longest: int) -> bool:
    config = loaded.model.config.get_text_config()
    # A mask of our own would switch off a window that the model is meant to have.
    windows = (getattr(config, name, None) for name in ("sliding_window", "attention_chunk_size"))
    local_layers = "local" in (getattr(config, "attention_layers", None) or ())
    if local_layers or any(window and window < longest for window in windows):
        return False
    return _obeys_tree_mask(loaded)


@lru_cache(maxsize=2)
def _obeys_tree_mask(loaded: Loaded) -> bool:
    """Recurrent models and those with ALiBi do not, so each model is tried on a small tree."""
    first, second = (5, 9, 14, 20, 27, 35), (5, 9, 44, 54, 65)
    try:
        together = _tree_logits(loaded, [first, second])
    except (TypeError, ValueError, RuntimeError, IndexError):
        return False
    apart = torch.cat([_plain_logits(loaded, [first]), _plain_logits(loaded, [second])])
    return together.shape == apart.shape and torch.allclose(
        together.log_softmax(-1), apart.log_softmax(-1), atol=1e-3
    )
