"""Sampled replies from a local model, free or held to a JSON Schema."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import llguidance
import llguidance.hf
import llguidance.numpy
import torch
import transformers

from samecase.errors import InputError
from samecase.providers.local.loading import Loaded


@torch.inference_mode()
def sample(
    loaded: Loaded, prompts: list[str], seed: int, settings: Mapping[str, Any]
) -> list[dict[str, Any]]:
    """The text and ending of one reply to each prompt."""
    if not prompts:
        return []
    tokenizer, temperature = loaded.tokenizer, settings["temperature"]
    declared = loaded.model.generation_config.eos_token_id
    ends = {tokenizer.eos_token_id, *(declared if isinstance(declared, list) else [declared])}
    ends.discard(None)
    sequences = loaded.tokens(prompts)
    width, pad = max(map(len, sequences)), min(ends)
    ids = [[pad] * (width - len(tokens)) + tokens for tokens in sequences]
    mask = [[0] * (width - len(tokens)) + [1] * len(tokens) for tokens in sequences]
    # The model's own top-k, top-p and penalties would be settings that the study did not ask for.
    randomness = {"temperature": temperature, "top_k": 0, "top_p": 1.0} if temperature else {}
    limits = [_Schema(loaded, settings["schema"], len(prompts))] if settings["schema"] else []
    torch.manual_seed(seed)
    output = loaded.model.generate(
        input_ids=torch.tensor(ids, device=loaded.model.device),
        attention_mask=torch.tensor(mask, device=loaded.model.device),
        do_sample=temperature > 0,
        repetition_penalty=1.0,
        max_new_tokens=settings["max_tokens"],
        eos_token_id=list(ends),
        pad_token_id=pad,
        logits_processor=limits,
        **randomness,
    )
    return [
        {
            "text": settings["prefill"] + tokenizer.decode(reply, skip_special_tokens=True),
            "ending": "complete" if ends.intersection(reply) else "truncated",
        }
        for reply in output[:, width:].tolist()
    ]


class _Schema(transformers.LogitsProcessor):
    """Rules out every token that would break the schema."""

    def __init__(self, loaded: Loaded, schema: dict[str, Any], rows: int) -> None:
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
        for row, matcher in enumerate(self._matchers):
            if self._started and not matcher.is_stopped():
                matcher.consume_token(int(input_ids[row, -1]))
            llguidance.numpy.fill_next_token_bitmask(matcher, self._allowed, row)
        self._started = True
        limited = scores.cpu().numpy().copy()
        llguidance.numpy.apply_token_bitmask_inplace(limited, self._allowed)
        return torch.from_numpy(limited).to(scores.device)


@lru_cache(maxsize=2)
def _vocabulary(loaded: Loaded) -> llguidance.LLTokenizer:
    size = loaded.model.get_output_embeddings().weight.shape[0]
    return llguidance.hf.from_tokenizer(loaded.tokenizer, n_vocab=max(size, len(loaded.tokenizer)))
