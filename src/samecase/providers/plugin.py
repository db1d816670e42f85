"""The adapter that puts a plug-in provider's calls through the runner and the store."""

import functools

from samecase.errors import InputError
from samecase.providers.base import Adapter, chat_messages, to_json
from samecase.providers.failures import CallFailed
from samecase.providers.python_calls import PythonCaller, failure_from
from samecase.providers.secrets import EnvironmentRedactor
from samecase.records.calls import Question, Request
from samecase.records.provider_kinds import RequestSettings
from samecase.records.provider_plugins import PluginKind, ProviderPlugin, ProviderRequest


class PluginAdapter(Adapter):
    def __init__(self, kind: PluginKind, settings: RequestSettings) -> None:
        self._provider_class = kind.provider_class
        self._settings = settings
        self._options = kind.options_in(settings)
        # Nobody knows how far a failed call got, so a budget counts it in full.
        self._caller = PythonCaller(settings.timeout, billed=True)
        self._redactor = EnvironmentRedactor()
        self.concurrency = kind.provider_class.concurrency
        # Defaults are included, since a release that changes one changes the system.
        options = self._options.model_dump_json()
        self.identity = f"{settings.model} {kind.provider_class.version} {options}"

    @functools.cached_property
    def _provider(self) -> ProviderPlugin:
        """Made at the first call, so that planning needs no key and no connection."""
        try:
            return self._provider_class()
        except (Exception, SystemExit) as error:
            raise InputError(
                f"the provider of {self._settings.model} cannot start ({failure_from(error)}). "
                "See what its package needs."
            ) from None

    def encode(self, question: Question) -> bytes:
        return to_json({"messages": chat_messages(question)})

    async def send(self, request: Request) -> bytes:
        asked = ProviderRequest(
            model=self._settings.model_name,
            prompt=request.question.prompt,
            system_prompt=request.question.system_prompt,
            options=self._options,
        )
        text = await self._caller.call(functools.partial(self._provider.reply, asked))
        if not isinstance(text, str):
            raise CallFailed(f"the provider returned {type(text).__name__}, not text", billed=True)
        return to_json({"text": self._redactor.from_text(text)})

    async def close(self) -> None:
        self._caller.close()
