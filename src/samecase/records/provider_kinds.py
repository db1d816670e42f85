"""What a provider declares about itself: its options, its checks on them and its capabilities."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from pydantic import ConfigDict, Field
from pydantic.fields import FieldInfo

from samecase.records.answers import AnswerField, AnswerForm
from samecase.records.provider_models import Model
from samecase.spec import Spec

Options = TypeVar("Options", bound=Spec)


class Price(Spec):
    """Dollars for a million tokens in, out, from a prompt cache and into it, and for a call."""

    input: float = Field(default=0, ge=0)
    output: float = Field(default=0, ge=0)
    call: float = Field(default=0, ge=0)
    cache_read: float | None = Field(default=None, ge=0)
    cache_write: float | None = Field(default=None, ge=0)


class RequestSettings(Spec):
    """The keys that mean the same for every provider. Any other key is a provider's option."""

    model_config = ConfigDict(extra="allow")

    model: str | None = None
    format: Literal["text", "json", "function"] = "text"
    temperature: float | None = Field(default=None, ge=0)
    max_tokens: int | None = Field(default=None, ge=1)
    reasoning_effort: str | None = None
    parameters: dict[str, Any] = Field(default_factory=dict)
    timeout: float = Field(default=120, gt=0)
    prefill: str = ""
    read: Literal["probabilities", "sample"] | None = None
    price: Price | None = None
    requests_per_minute: float | None = Field(default=None, gt=0)
    tokens_per_minute: float | None = Field(default=None, gt=0)

    @property
    def model_name(self) -> str:
        """The model without its provider: `large` for `acme/large`."""
        return (self.model or "").partition("/")[2]

    @property
    def effort(self) -> str | None:
        """The reasoning effort, also where `parameters` sets it."""
        effort = self.parameters.get("reasoning_effort", self.reasoning_effort)
        reasoning = self.parameters.get("reasoning")
        if isinstance(reasoning, dict):
            effort = reasoning.get("effort", effort)
        return str(effort) if effort else None

    def stated(self) -> dict[str, Any]:
        """The keys that the study gives, with their values. Defaults are left out."""
        values = {}
        for key in type(self).model_fields:
            if key in self.model_fields_set:
                values[key] = getattr(self, key)
        return values | (self.model_extra or {})


@dataclass(frozen=True)
class StepContext:
    """What a provider needs to know about a step in order to check its options."""

    variables: Sequence[str]
    """The template variables that have a value in this step."""
    answer_fields: Mapping[str, AnswerField]
    place: Callable[..., str]
    """Gives the file and line of a key of the step."""


class OutputLimit(NamedTuple):
    """How much one request can make a model write."""

    tokens: int | None
    """For each reply. None if nothing limits it."""
    replies: int = 1


class ProviderKind(Generic[Options]):
    """One way of reaching a system. A subclass overrides what differs from these defaults."""

    summary: str
    options: type[Options]
    """The keys that this provider adds to a system."""

    named_in_model = True
    """True if a study chooses it with `model: NAME/...`, False if with a key called NAME."""
    makes_calls = True
    """False for code that only works on earlier steps' answers. Budgets, batches and clusters
    pass it by, and earlier steps do not inherit it."""
    needs_prompt = True
    """False if a `model` without a prompt is given the case as it is."""
    reserves_options = True
    """False if a study that does not name it may use an option's name as its own key of `vary`."""
    free = False
    """Its calls cost no money, unless the study gives a price."""
    simulated = False
    has_batches = False
    takes_prefill = False
    takes_reasoning_effort = False
    gives_probabilities = False
    prefers_probabilities = False
    """Where the answer allows it, probabilities are read without the study asking for them."""
    receives_contexts = False
    """It gets every context, whether or not a template shows it."""
    names_backends = False
    """Its replies may say which backend served them."""

    def option_fields(self) -> dict[str, FieldInfo]:
        """The options, by the key that a study writes."""
        return {field.alias or name: field for name, field in self.options.model_fields.items()}

    def stated_options(self, settings: RequestSettings) -> dict[str, Any]:
        fields = self.option_fields()
        return {key: value for key, value in settings.stated().items() if key in fields}

    def options_in(self, settings: RequestSettings) -> Options:
        return self.options.model_validate(self.stated_options(settings))

    def check(self, settings: RequestSettings, step: StepContext) -> None:
        """Raise `InputError` for a mistake that the options' types cannot rule out."""

    def label(self, settings: RequestSettings) -> str:
        """What the report calls the system."""
        return str(settings.model)

    def takes_files(self, settings: RequestSettings) -> bool:
        """Whether the case is sent as a file."""
        return False

    def takes_pool(self, settings: RequestSettings) -> bool:
        """Whether each question needs all the unedited cases beside its own."""
        return False

    def reply_columns(self, settings: RequestSettings) -> tuple[str, ...]:
        """The columns of numbers that its replies add to the decisions table."""
        return ()

    def reads_probabilities(self, settings: RequestSettings, form: AnswerForm) -> bool:
        """Whether the answer is read from the probability of each allowed reply."""
        if settings.read:
            return settings.read == "probabilities"
        return self.prefers_probabilities and settings.format == "text" and bool(form.allowed)

    def template_variables(self, settings: RequestSettings) -> set[str]:
        """The variables that the options show, besides those in the prompts."""
        return set()

    def sends_prompt(self, settings: RequestSettings) -> bool:
        """False if the options alone say what the system is shown."""
        return True

    def price_list_name(self, settings: RequestSettings) -> str | None:
        """The provider's name in the genai-prices list, if that list's prices apply."""
        return None

    def known_model(self, settings: RequestSettings) -> Model:
        """What is known of the model by its name."""
        return Model()

    def output_limit(self, settings: RequestSettings) -> OutputLimit:
        return OutputLimit(settings.max_tokens)

    def caches_from(self, settings: RequestSettings) -> int | None:
        """The fewest shared tokens that its calls can read from a cache. None if they cannot."""
        return None

    def cut_prompt_advice(self, settings: RequestSettings) -> str | None:
        """What to do if the server cuts a prompt short. None if it would reject it instead."""
        return None

    def cautions(self, settings: RequestSettings) -> list[str]:
        """A clause for each setting that the server accepts but does not apply."""
        return []

    def correction(self, settings: RequestSettings, form: AnswerForm) -> str | None:
        """What was wrong with these requests in 1.0.0, as a clause, if they have changed."""
        return None
