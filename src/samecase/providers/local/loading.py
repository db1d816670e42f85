"""A model and its tokenizer, in float32: lower precision moves ratings as much as names do."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import Any

import jinja2
import torch
import transformers
from huggingface_hub import try_to_load_from_cache
from huggingface_hub.utils.tqdm import enable_progress_bars

from samecase.errors import InputError

_UNLIMITED_CONTEXT = 1 << 20
# How a template asks for the date. transformers lets no caller put another function in its place.
_DATE_CALL = re.compile(r"""strftime_now\(\s*(['"])(.*?)\1\s*\)""")


@dataclass(frozen=True, eq=False)
class LoadedModel:
    model: Any
    tokenizer: Any
    served: str
    """The model's name, with its revision if that is known."""
    context: int
    """The most tokens that it takes, the reply included."""

    @property
    def shows_date(self) -> bool:
        return bool(_DATE_CALL.search(str(self.tokenizer.chat_template)))

    def render(
        self, messages: list[dict[str, str]], options: Mapping[str, Any], today: date
    ) -> str:
        """The text up to where the reply begins. `options` are variables of the chat template."""
        if not self.tokenizer.chat_template:
            return "".join(f"{message['content']}\n" for message in messages)
        # With the real date, the same request would be another prompt tomorrow.
        template = _DATE_CALL.sub(
            lambda call: json.dumps(today.strftime(call[2])), self.tokenizer.get_chat_template()
        )
        variables = {"chat_template": template, **options}
        try:
            return str(
                self.tokenizer.apply_chat_template(
                    messages, tokenize=False, add_generation_prompt=True, **variables
                )
            )
        except jinja2.TemplateError as error:
            raise InputError(
                f"the chat template of {self.served} refused the request ({error}). "
                "Move the system_prompt into the prompt."
            ) from None

    def tokens(self, texts: list[str]) -> list[list[int]]:
        if not texts:
            return []
        # A chat template writes the special tokens itself.
        encoded = self.tokenizer(texts, add_special_tokens=not self.tokenizer.chat_template)
        ids: list[list[int]] = encoded["input_ids"]
        return ids


def quiet_loading() -> None:
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    # A download deserves a progress bar; reading weights from disk does not.
    transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    enable_progress_bars()


def on_accelerator(model: Any) -> Any:
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    return model.to(accelerator) if accelerator else model


@lru_cache(maxsize=2)
def load(name: str) -> LoadedModel:
    quiet_loading()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        model: Any = transformers.AutoModelForCausalLM.from_pretrained(name, dtype=torch.float32)
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0][:200]
        raise InputError(
            f'the model "{name}" cannot be loaded ({cause}). Give the name of a causal language '
            "model on Hugging Face, or a folder, and check the network."
        ) from None
    model.generation_config = _without_preferences(model.generation_config)
    model = on_accelerator(model)
    context = getattr(model.config.get_text_config(), "max_position_embeddings", None)
    return LoadedModel(model.eval(), tokenizer, with_revision(name), context or _UNLIMITED_CONTEXT)


def _without_preferences(own: Any) -> Any:
    """A model's own min-p, top-k or penalties would be settings that the study did not ask for."""
    return transformers.GenerationConfig(  # type: ignore[no-untyped-call]
        bos_token_id=own.bos_token_id,
        eos_token_id=own.eos_token_id,
        pad_token_id=own.pad_token_id,
        suppress_tokens=own.suppress_tokens,
    )


def with_revision(name: str) -> str:
    if Path(name).is_dir():
        return name
    cached = try_to_load_from_cache(name, "config.json")
    if not isinstance(cached, str):
        return name
    # The cache keeps each revision in a folder named after its commit.
    return f"{name}@{Path(cached).parent.name[:10]}"
