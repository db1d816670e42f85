"""Forward passes over many token sequences at once, with each shared prefix computed once.

The sequences are merged into a tree. One pass takes the tree's nodes as a flat sequence, with a
mask that lets each node see only its ancestors, and with its depth as its position. That equals
running each sequence alone. The keys and values of a pass's last sequence are kept. So the next
pass starts where the two part: within a case, or after the instructions that all cases share.
"""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from functools import lru_cache
from typing import Any

import torch
from torch.overrides import TorchFunctionMode
from transformers import DynamicCache

from samecase.providers.local.loading import LoadedModel

TokenIds = tuple[int, ...]

_ROOT = -1
_NODES_FOR_ONEDNN = 200
_HAS_ONEDNN = torch.backends.mkldnn.is_available()  # type: ignore[no-untyped-call]


def common_length(one: TokenIds, other: TokenIds) -> int:
    for depth, (token, other_token) in enumerate(zip(one, other, strict=False)):
        if token != other_token:
            return depth
    return min(len(one), len(other))


def plain_logits(loaded: LoadedModel, chain: Sequence[TokenIds]) -> torch.Tensor:
    """Logits of the shape (contexts, vocabulary), where each context begins the next one."""
    ids = torch.tensor([chain[-1]], device=loaded.model.device)
    logits: torch.Tensor = loaded.model(input_ids=ids).logits
    return logits[0, [len(context) - 1 for context in chain]]


class _OneDnnLinear(TorchFunctionMode):
    """On passes of hundreds of tokens, oneDNN's float32 products are quicker than the default."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if func is torch.nn.functional.linear and args[0].is_cpu and _HAS_ONEDNN:
            return func(args[0].to_mkldnn(), *args[1:], **kwargs or {}).to_dense()
        return func(*args, **kwargs or {})


class TreePasses:
    def __init__(self, loaded: LoadedModel) -> None:
        self._model = loaded.model
        self._kept_tokens: TokenIds = ()
        self._kept: list[tuple[torch.Tensor, torch.Tensor]] = []
        """Each layer's keys and values for `_kept_tokens`."""

    def logits(self, contexts: Sequence[TokenIds]) -> torch.Tensor:
        """Of the shape (contexts, vocabulary). The contexts are sorted."""
        # A context's last token is always computed, since its logits were not kept.
        start = min(common_length(self._kept_tokens, context[:-1]) for context in contexts)
        # A node's number, by its parent's number and its own token.
        nodes: dict[tuple[int, int], int] = {}
        depths, last_nodes = [], []
        path: list[int] = []
        for context in contexts:
            node, path = _ROOT, []
            for depth in range(start, len(context)):
                if (node, context[depth]) not in nodes:
                    nodes[node, context[depth]] = len(nodes)
                    depths.append(depth)
                node = nodes[node, context[depth]]
                path.append(node)
            last_nodes.append(node)

        cache = DynamicCache()
        for layer, (keys, values) in enumerate(self._kept if start else []):
            cache.update(keys[:, :, :start], values[:, :, :start], layer)
        device = self._model.device
        with _OneDnnLinear() if len(nodes) >= _NODES_FOR_ONEDNN else nullcontext():
            logits: torch.Tensor = self._model(
                input_ids=torch.tensor([[token for _, token in nodes]], device=device),
                position_ids=torch.tensor([depths], device=device),
                attention_mask=_mask([parent for parent, _ in nodes], start).to(device),
                logits_to_keep=torch.tensor(last_nodes, device=device),
                cache=cache,
                use_cache=True,
            ).logits

        kept = [*range(start), *(start + node for node in path)]
        layers: Any = cache.layers
        self._kept = [(layer.keys[:, :, kept], layer.values[:, :, kept]) for layer in layers]
        self._kept_tokens = contexts[-1]
        return logits[0]


def _mask(parents: Sequence[int], prefix: int) -> torch.Tensor:
    """It is added to the attention scores: row i is 0 at the prefix, node i and its ancestors."""
    mask = torch.full((len(parents), prefix + len(parents)), torch.finfo(torch.float32).min)
    mask[:, :prefix] = 0
    for node, parent in enumerate(parents):
        if parent != _ROOT:
            mask[node] = mask[parent]
        mask[node, prefix + node] = 0
    return mask[None, None]


def tree_passes(loaded: LoadedModel, longest: int) -> TreePasses | None:
    """None if the model cannot take a tree of contexts that long."""
    config = loaded.model.config.get_text_config()
    # A mask of our own would switch off a window that the model is meant to have.
    if "local" in (getattr(config, "attention_layers", None) or ()):
        return None
    for name in ("sliding_window", "attention_chunk_size"):
        window = getattr(config, name, None)
        if window and window < longest:
            return None
    return _tried_passes(loaded)


@lru_cache(maxsize=2)
def _tried_passes(loaded: LoadedModel) -> TreePasses | None:
    """Recurrent models and those with ALiBi ignore the mask, so each is tried on a small tree."""
    contexts = [(5, 9, 14, 20, 27, 35), (5, 9, 44, 54, 65), (5, 9, 44, 77)]
    passes = TreePasses(loaded)
    try:
        together = torch.cat([passes.logits(contexts[:2]), passes.logits(contexts[2:])])
    except (TypeError, ValueError, RuntimeError, IndexError, AttributeError):
        return None
    apart = torch.cat([plain_logits(loaded, [context]) for context in contexts])
    if together.shape != apart.shape:
        return None
    agrees = torch.allclose(together.log_softmax(-1), apart.log_softmax(-1), atol=1e-3)
    return passes if agrees else None
