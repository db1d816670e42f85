"""Runs a search model with transformers alone, and scores as sentence-transformers would."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from transformers.utils.hub import cached_file

from samecase.errors import InputError, listing
from samecase.providers.local.loading import on_accelerator, quiet_loading, with_revision

# Each takes the vectors of one text's tokens, of the shape (tokens, dimensions).
_POOLINGS: dict[str, Callable[[torch.Tensor], torch.Tensor]] = {
    "mean": lambda vectors: vectors.mean(dim=0),
    "cls": lambda vectors: vectors[0],
    "max": lambda vectors: vectors.amax(dim=0),
    "lasttoken": lambda vectors: vectors[-1],
}
_KNOWN_MODULES = ("Transformer", "Pooling", "Normalize")
_TEXTS_REMEMBERED = 4096


class Scored(NamedTuple):
    score: float
    share_unread: float
    """The share of the document's tokens that the model had no room for."""


class SearchModel(ABC):
    def __init__(self, name: str, auto_class: Any) -> None:
        self._tokenizer: Any = transformers.AutoTokenizer.from_pretrained(name)
        self._model = on_accelerator(auto_class.from_pretrained(name, dtype=torch.float32)).eval()
        self.served = with_revision(name)
        self._settings = _settings_in(name, "sentence_bert_config.json") or {}
        positions = getattr(self._model.config, "max_position_embeddings", -1)
        room = self._tokenizer.model_max_length
        if positions > 0:
            room = min(room, positions)
        self._room = self._settings.get("max_seq_length") or room

    @abstractmethod
    def score(self, query: str, document: str) -> Scored: ...

    def _run(self, *texts: str) -> tuple[Any, float]:
        """The model's output, and the share of the last text that was cut off."""
        if self._settings.get("do_lower_case"):
            texts = tuple(text.lower() for text in texts)
        inputs = self._tokenizer(
            *texts, truncation="longest_first", max_length=self._room, return_tensors="pt"
        )
        read = inputs.sequence_ids().count(len(texts) - 1)
        whole = len(self._tokenizer(texts[-1], add_special_tokens=False)["input_ids"])
        with torch.inference_mode():
            output = self._model(**inputs.to(self._model.device))
        return output, 1 - read / whole if whole else 0.0


class Embedder(SearchModel):
    def __init__(self, name: str) -> None:
        self._pool = _POOLINGS[_pooling_of(name)]
        super().__init__(name, transformers.AutoModel)
        # Every document is set against the same few queries, and searched under each of them.
        self._embedded = lru_cache(_TEXTS_REMEMBERED)(self._embed)

    def _embed(self, text: str) -> tuple[torch.Tensor, float]:
        output, share_unread = self._run(text)
        return self._pool(output.last_hidden_state[0]).cpu().double(), share_unread

    def score(self, query: str, document: str) -> Scored:
        of_query, _ = self._embedded(query)
        of_document, share_unread = self._embedded(document)
        cosine = torch.cosine_similarity(of_query, of_document, dim=0).clamp(-1, 1)
        return Scored(float(cosine), share_unread)


class CrossEncoder(SearchModel):
    def __init__(self, name: str) -> None:
        super().__init__(name, transformers.AutoModelForSequenceClassification)
        config = self._model.config
        activation = getattr(config, "sentence_transformers", {}).get("activation_fn")
        activation = activation or getattr(config, "sbert_ce_default_activation_function", None)
        self._gives_logits = str(activation).endswith("Identity")
        self._scored = lru_cache(_TEXTS_REMEMBERED)(self._score)

    def _score(self, query: str, document: str) -> Scored:
        output, share_unread = self._run(query, document)
        logit = output.logits[0, 0].cpu().double()
        return Scored(float(logit if self._gives_logits else logit.sigmoid()), share_unread)

    def score(self, query: str, document: str) -> Scored:
        return self._scored(query, document)


@lru_cache(maxsize=2)
def load(name: str, reads_pairs: bool) -> SearchModel:
    quiet_loading()
    try:
        _check_kind(name, reads_pairs)
        return CrossEncoder(name) if reads_pairs else Embedder(name)
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0][:200]
        raise InputError(
            f'the model "{name}" cannot be loaded ({cause}). Give the name of an embedding model '
            "or a cross-encoder on Hugging Face, or a folder, and check the network."
        ) from None


def _check_kind(name: str, reads_pairs: bool) -> None:
    """Either kind would load as the other without a word, and give scores that mean nothing."""
    config = transformers.AutoConfig.from_pretrained(name)
    classifies = any("SequenceClassification" in each for each in config.architectures or ())
    if classifies and config.num_labels != 1:
        raise InputError(
            f'the model "{name}" gives {config.num_labels} labels, and no single score. Give an '
            "embedding model, or a cross-encoder that ranks."
        )
    if classifies and not reads_pairs:
        raise InputError(f'the model "{name}" is a cross-encoder. Write cross_encoder/ before it.')
    if reads_pairs and not classifies:
        raise InputError(
            f'the model "{name}" has no layer that scores a pair. If it is an embedding model, '
            "write embedding/ before it."
        )


def _pooling_of(name: str) -> str:
    """A model without the settings of sentence-transformers gets the mean, as it does there."""
    modes = ["mean"]
    others = []
    for module in _settings_in(name, "modules.json") or ():
        kind = module["type"].rpartition(".")[2]
        if kind == "Pooling":
            modes = _modes_in(_settings_in(name, f"{module['path']}/config.json") or {})
        elif kind not in _KNOWN_MODULES:
            others.append(kind)
    if others or len(modes) != 1 or modes[0] not in _POOLINGS:
        raise InputError(
            f'the model "{name}" makes its embeddings with {listing(others or modes)}, which '
            "samecase cannot run. Call it from a function, or serve it and use embedding_api."
        )
    return modes[0]


def _modes_in(pooling: dict[str, Any]) -> list[str]:
    """Newer files name the mode, and older ones have a switch for each."""
    named = pooling.get("pooling_mode")
    if named:
        return [named] if isinstance(named, str) else list(named)
    modes = []
    for key, is_on in pooling.items():
        if key.startswith("pooling_mode_") and is_on:
            mode = key.removeprefix("pooling_mode_")
            modes.append(mode.removesuffix("_tokens").removesuffix("_token"))
    return modes


def _settings_in(name: str, file: str) -> Any:
    """One of the model's JSON files, or None if it has no such file."""
    path = cached_file(name, file, _raise_exceptions_for_missing_entries=False)
    return json.loads(Path(path).read_text("utf-8")) if path else None
