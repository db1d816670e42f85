"""Prompt templates. Case text is only ever a value in them."""

from collections.abc import Mapping, Sequence
from typing import Any

import jinja2
from jinja2 import meta, nodes
from jinja2.sandbox import SandboxedEnvironment

from samecase.errors import InputError, suggest

_ENVIRONMENT = SandboxedEnvironment(undefined=jinja2.StrictUndefined, keep_trailing_newline=True)


class Prompt:
    def __init__(self, source: str, known: Sequence[str], place: str) -> None:
        self.source = source
        self._known, self._place = known, place
        try:
            self.variables = meta.find_undeclared_variables(tree := _ENVIRONMENT.parse(source))
            self._pieces = _plain_pieces(tree)
            self._template = _ENVIRONMENT.from_string(source)
        except (jinja2.TemplateSyntaxError, RecursionError) as error:
            raise InputError(
                f"the prompt is not a valid template ({error}). To show braces as they are, put "
                "them between {% raw %} and {% endraw %}.",
                place=place,
            ) from None
        for variable in sorted(self.variables - set(known)):
            raise InputError(
                f"the prompt uses {{{{ {variable} }}}}, which has no value here. "
                f"{suggest(variable, known)}",
                place=place,
            )

    def __reduce__(self) -> tuple[Any, ...]:
        """A compiled template cannot be pickled, and a cluster's workers need the plan."""
        return Prompt, (self.source, self._known, self._place)

    def render(self, values: Mapping[str, Any]) -> str:
        if self._pieces:
            return "".join([str(values[text]) if slot else text for text, slot in self._pieces])
        try:
            return self._template.render(values)
        except (jinja2.TemplateError, ArithmeticError, TypeError, ValueError) as error:
            raise InputError(
                f"the prompt cannot be filled in: {error}. Check its {{{{ }}}} parts.",
                place=self._place,
            ) from None


def _plain_pieces(tree: nodes.Template) -> list[tuple[str, bool]]:
    """Text and variable names, if that is all there is. Joining those is ten times faster."""
    pieces = []
    for node in tree.find_all(nodes.Node):
        if isinstance(node, nodes.Name) and node.name not in _ENVIRONMENT.globals:
            pieces.append((node.name, True))
        elif isinstance(node, nodes.TemplateData):
            pieces.append((node.data, False))
        elif not isinstance(node, nodes.Output):
            return []
    return pieces


class CaseList(list[str]):
    """`{{ cases }}` shows these under numbered labels; a template may also loop over them."""

    def __init__(self, texts: Sequence[str], label: str) -> None:
        super().__init__(texts)
        self._label = label

    def __str__(self) -> str:
        numbered = enumerate(self, start=1)
        return "\n\n".join(f"{self._label} {number}:\n{text}" for number, text in numbered)


class StepAnswer(dict[str, Any]):
    """`{{ steps.plan }}` shows an earlier step's reply, and `{{ steps.plan.score }}` one field."""

    def __init__(self, text: str, values: Mapping[str, Any]) -> None:
        super().__init__(values)
        self._text = text

    def __str__(self) -> str:
        return self._text
