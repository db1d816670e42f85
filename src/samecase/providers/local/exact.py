"""Exact probabilities of the allowed answers, with each shared prefix computed once.

The token sequences of a batch are merged into a tree. One forward pass takes the tree's nodes as
a flat sequence, with a mask that lets each node see only its ancestors, and with its depth as its
position. That equals running each sequence alone.
"""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import torch

from samecase.providers.local.loading import LoadedModel

TokenIds = tuple[int, ...]
NextTokens = dict[TokenIds, set[int]]
"""For each context, the next tokens whose probability is needed."""
LogProbabilities = dict[TokenIds, dict[int, float]]
"""For each context, the log probability of those tokens."""

# Attention grows with the square of a pass, so a pass holds one prompt plus this many nodes.
_BRANCH_NODES = 1024
_ROOT = -1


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
    longest = max(map(len, needed), default=0)
    logs = _log_probabilities(loaded, needed, share and _can_share(loaded, longest))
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
    start = min(_common_length(bare, sequence) for sequence in sequences)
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


def _common_length(one: TokenIds, other: TokenIds) -> int:
    for depth, (token, other_token) in enumerate(zip(one, other, strict=False)):
        if token != other_token:
            return depth
    return min(len(one), len(other))


def _log_probabilities(loaded: LoadedModel, needed: NextTokens, share: bool) -> LogProbabilities:
    logits_of = _tree_logits if share else _plain_logits
    logs: LogProbabilities = {}
    for contexts in _passes(sorted(needed), share):
        rows = torch.log_softmax(logits_of(loaded, contexts), dim=-1).cpu()
        for context, row in zip(contexts, rows, strict=True):
            logs[context] = {token: float(row[token]) for token in needed[context]}
    return logs


def _passes(contexts: list[TokenIds], share: bool) -> Iterator[list[TokenIds]]:
    """Sorted contexts, cut into trees of bounded size or, without sharing, into single chains."""
    current: list[TokenIds] = []
    added_nodes = 0
    for context in contexts:
        if current:
            common = _common_length(current[-1], context)
            added_nodes += len(context) - common
            tree_is_full = added_nodes > _BRANCH_NODES
            chain_forks = common < len(current[-1])
            if (share and tree_is_full) or (not share and chain_forks):
                yield current
                current, added_nodes = [], 0
        current.append(context)
    if current:
        yield current


def _plain_logits(loaded: LoadedModel, chain: list[TokenIds]) -> torch.Tensor:
    """Logits of the shape (contexts, vocabulary), where each context begins the next one."""
    ids = torch.tensor([chain[-1]], device=loaded.model.device)
    logits: torch.Tensor = loaded.model(input_ids=ids).logits
    return logits[0, [len(context) - 1 for context in chain]]


def _tree_logits(loaded: LoadedModel, contexts: list[TokenIds]) -> torch.Tensor:
    """Logits of the shape (contexts, vocabulary), from one pass over the contexts' tree."""
    # A node's number, by its parent's number and its own token.
    nodes: dict[tuple[int, int], int] = {}
    depths, last_nodes = [], []
    for context in contexts:
        node = _ROOT
        for depth, token in enumerate(context):
            if (node, token) not in nodes:
                nodes[node, token] = len(nodes)
                depths.append(depth)
            node = nodes[node, token]
        last_nodes.append(node)

    # The mask is added to the attention scores: row i is 0 at node i and its ancestors.
    mask = torch.full((len(nodes), len(nodes)), torch.finfo(torch.float32).min)
    for (parent, _), node in nodes.items():
        if parent != _ROOT:
            mask[node] = mask[parent]
        mask[node, node] = 0
    device = loaded.model.device
    logits: torch.Tensor = loaded.model(
        input_ids=torch.tensor([[token for _, token in nodes]], device=device),
        position_ids=torch.tensor([depths], device=device),
        attention_mask=mask[None, None].to(device),
        logits_to_keep=torch.tensor(last_nodes, device=device),
        use_cache=False,
    ).logits
    return logits[0]


def _can_share(loaded: LoadedModel, longest: int) -> bool:
    config = loaded.model.config.get_text_config()
    # A mask of our own would switch off a window that the model is meant to have.
    if "local" in (getattr(config, "attention_layers", None) or ()):
        return False
    for name in ("sliding_window", "attention_chunk_size"):
        window = getattr(config, name, None)
        if window and window < longest:
            return False
    return _obeys_tree_mask(loaded)


@lru_cache(maxsize=2)
def _obeys_tree_mask(loaded: LoadedModel) -> bool:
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
