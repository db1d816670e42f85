"""Sampled replies from a local model, free or held to a JSON Schema."""

from functools import lru_cache
from typing import Any

import llguidance
import llguidance.hf
import llguidance.numpy
import torch
import transformers

from samecase.errors import InputError
from samecase.providers.local.loading import LoadedModel

_MOST_PADDED_TOKENS = 8192


def sample(
    loaded: LoadedModel, prompts: list[str], seed: int, **settings: Any
) -> list[dict[str, Any]]:
    """The text and ending of one reply to each prompt. The prompts end with the prefill."""
    if not prompts:
        return []
    sequences = loaded.tokens(prompts)
    torch.manual_seed(seed)
    replies: dict[int, dict[str, Any]] = {}
    for batch in batches_by_length([len(tokens) for tokens in sequences]):
        sampled = _sample_batch(loaded, [sequences[index] for index in batch], **settings)
        replies.update(zip(batch, sampled, strict=True))
    return [replies[index] for index in range(len(prompts))]


def batches_by_length(lengths: list[int]) -> list[list[int]]:
    """Indices of prompts. Each is padded to the longest of its batch, in time and in memory."""
    batches: list[list[int]] = [[]]
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batches[-1] and (len(batches[-1]) + 1) * lengths[index] > _MOST_PADDED_TOKENS:
            batches.append([])
        batches[-1].append(index)
    return [sorted(batch) for batch in batches]


@torch.inference_mode()
def _sample_batch(
    loaded: LoadedModel,
    sequences: list[list[int]],
    *,
    prefill: str,
    temperature: float,
    max_tokens: int,
    schema: dict[str, Any] | None,
) -> list[dict[str, Any]]:
    end_tokens = _end_tokens(loaded)
    pad_token = min(end_tokens)
    width = max(map(len, sequences))
    # Both have the shape (prompts, width). Padding goes on the left, so all replies start together.
    ids, mask = [], []
    for tokens in sequences:
        padding = width - len(tokens)
        ids.append([pad_token] * padding + tokens)
        mask.append([0] * padding + [1] * len(tokens))

    # Left to itself, transformers draws from the 50 likeliest tokens only.
    randomness = {}
    if temperature:
        randomness = {"temperature": temperature, "top_k": 0}
    processors = []
    if schema:
        processors.append(_SchemaEnforcer(loaded, schema, len(sequences)))
    output = loaded.model.generate(
        input_ids=torch.tensor(ids, device=loaded.model.device),
        attention_mask=torch.tensor(mask, device=loaded.model.device),
        do_sample=temperature > 0,
        max_new_tokens=max_tokens,
        eos_token_id=list(end_tokens),
        pad_token_id=pad_token,
        logits_processor=processors,
        **randomness,
    )

    replies = []
    for tokens in output[:, width:].tolist():
        text = prefill + loaded.tokenizer.decode(tokens, skip_special_tokens=True)
        ending = "complete" if end_tokens.intersection(tokens) else "truncated"
        replies.append({"text": text, "ending": ending})
    return replies


def _end_tokens(loaded: LoadedModel) -> set[int]:
    declared = loaded.model.generation_config.eos_token_id
    if not isinstance(declared, list):
        declared = [declared]
    return {loaded.tokenizer.eos_token_id, *declared} - {None}


class _SchemaEnforcer(transformers.LogitsProcessor):
    """Rules out every token that would break the schema."""

    def __init__(self, loaded: LoadedModel, schema: dict[str, Any], rows: int) -> None:
        # Without fixed white space a small model may write spaces until its tokens run out.
        spacing: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
        grammar = llguidance.LLMatcher.grammar_from_json_schema(schema, defaults=spacing)
        vocabulary = _vocabulary(loaded)
        self._matchers = [llguidance.LLMatcher(vocabulary, grammar) for _ in range(rows)]
        if self._matchers[0].is_error():
            cause = self._matchers[0].get_error().splitlines()[0]
            raise InputError(f"the answer's schema cannot be enforced ({cause}). Simplify it.")
        self._allowed = llguidance.numpy.allocate_token_bitmask(rows, vocabulary.vocab_size)
        self._started = False

    def __call__(self, input_ids: Any, scores: Any) -> Any:
        """`input_ids` has the shape (rows, tokens so far), and `scores` (rows, vocabulary)."""
        for row, matcher in enumerate(self._matchers):
            if self._started and not matcher.is_stopped():
                matcher.consume_token(int(input_ids[row, -1]))
            llguidance.numpy.fill_next_token_bitmask(matcher, self._allowed, row)
        self._started = True
        limited = scores.cpu().numpy().copy()
        llguidance.numpy.apply_token_bitmask_inplace(limited, self._allowed)
        return torch.from_numpy(limited).to(scores.device)


@lru_cache(maxsize=2)
def _vocabulary(loaded: LoadedModel) -> llguidance.LLTokenizer:
    size = loaded.model.get_output_embeddings().weight.shape[0]
    return llguidance.hf.from_tokenizer(loaded.tokenizer, n_vocab=max(size, len(loaded.tokenizer)))
