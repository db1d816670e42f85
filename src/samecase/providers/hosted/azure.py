"""OpenAI's models on Azure."""

from samecase.errors import InputError
from samecase.providers.hosted.openai import OpenAICompatible
from samecase.records.provider_kinds import RequestSettings, StepContext
from samecase.records.provider_models import Breakpoint


class AzureKind(OpenAICompatible):
    summary = "A deployment on Azure OpenAI, at the base_url of your resource."
    key_variable = "AZURE_OPENAI_API_KEY"
    priced_as = "azure"
    token_limit_key = "max_completion_tokens"
    serves_openai_models = True
    breakpoints = (Breakpoint.OPENAI,)

    def check(self, settings: RequestSettings, step: StepContext) -> None:
        if not self.options_in(settings).base_url:
            problem = "add base_url: https://RESOURCE.openai.azure.com/openai/v1."
            raise InputError(problem, place=step.place("model"))
