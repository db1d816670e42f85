"""The declaration of the `http` provider."""

from pathlib import Path

from samecase.errors import InputError, suggest
from samecase.providers.base import Adapter, BuiltInKind
from samecase.providers.endpoint.identity import system_choices
from samecase.providers.endpoint.options import EndpointOptions
from samecase.providers.endpoint.pool_checks import check_pool
from samecase.records.answers import AnswerForm
from samecase.records.decisions import POOL_AHEAD, POOL_TIED
from samecase.records.json_fields import fix_for_variable, path_in_slot
from samecase.records.provider_kinds import RequestSettings, StepContext

# These hold structures, which only a prompt's template can look into.
_ONLY_IN_PROMPTS = ("fields", "steps")
_HOLD_THE_CASE = ("case", "cases", "record", "records", "prompt")


class EndpointKind(BuiltInKind[EndpointOptions]):
    summary = "Your own HTTP service, which gets the case as JSON or as an uploaded file."
    options = EndpointOptions
    named_in_model = False

    def check(self, settings: RequestSettings, step: StepContext) -> None:
        http = self.options_in(settings).http
        offered = [name for name in step.variables if name not in _ONLY_IN_PROMPTS]
        offered.append("prompt")
        slots = http.variables
        if http.pool:
            check_pool(http, step)
            slots = (slots - {"pool"}) | (http.pool.variables - {"id"})
        variables = {"record" if path_in_slot(slot) else slot for slot in slots}
        for variable in sorted(variables):
            if variable not in offered:
                fix = fix_for_variable(variable, offered)
                problem = f"{{{{ {variable} }}}} has no value here. {fix}"
                raise InputError(problem, place=step.place("http"))
        if not http.file and variables.isdisjoint(_HOLD_THE_CASE):
            problem = "the request never holds the case. Add {{ case }}."
            raise InputError(problem, place=step.place("http"))
        for name in http.fields:
            if name not in step.answer_fields:
                problem = f'"{name}" is not an answer field. {suggest(name, step.answer_fields)}'
                raise InputError(problem, place=step.place("http", "fields", name))

    def label(self, settings: RequestSettings) -> str:
        return self.options_in(settings).http.url

    def takes_files(self, settings: RequestSettings) -> bool:
        return bool(self.options_in(settings).http.file)

    def template_variables(self, settings: RequestSettings) -> set[str]:
        http = self.options_in(settings).http
        return http.variables | (http.pool.variables if http.pool else set())

    def takes_pool(self, settings: RequestSettings) -> bool:
        return self.options_in(settings).http.pool is not None

    def reply_columns(self, settings: RequestSettings) -> tuple[str, ...]:
        return (POOL_AHEAD, POOL_TIED) if self.takes_pool(settings) else ()

    def correction(self, settings: RequestSettings, form: AnswerForm) -> str | None:
        http = self.options_in(settings).http
        if system_choices(http) and not http.pool:
            return "1.0.0 did not record the headers and variables that may choose the system"
        return None

    def sends_prompt(self, settings: RequestSettings) -> bool:
        return "prompt" in self.template_variables(settings)

    def adapter(self, settings: RequestSettings, form: AnswerForm, folder: Path) -> Adapter:
        from samecase.providers.endpoint.adapter import EndpointAdapter
        from samecase.providers.endpoint.pools import PoolAdapter

        http = self.options_in(settings).http
        if http.pool:
            return PoolAdapter(http, settings.timeout, form)
        return EndpointAdapter(http, settings.timeout)
