"""Prompt templates. Case text is only ever a value in them."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from typing import Any, NamedTuple

import jinja2
from jinja2 import meta, nodes
from jinja2.sandbox import SandboxedEnvironment

from samecase.errors import InputError
from samecase.records.json_fields import Steps, as_text, fix_for_variable, spelt

MOST_LOOP_STEPS = 100_000
MOST_CHARACTERS = 20_000_000
_TEMPLATE_FAULTS = (jinja2.TemplateError, ArithmeticError, TypeError, ValueError, RecursionError)

# A compiled template is shared, so each rendering keeps its count in its own context.
_steps_left: ContextVar[int] = ContextVar("steps_left")


def _counted(items: Iterable[Any]) -> Iterator[Any]:
    """Loops within loops multiply, so all the loops of one prompt share one allowance."""
    for item in items:
        _steps_left.set(_steps_left.get() - 1)
        if _steps_left.get() < 0:
            raise OverflowError(f"its loops take over {MOST_LOOP_STEPS:,} steps")
        yield item


class _Environment(SandboxedEnvironment):
    def getattr(self, obj: Any, attribute: str) -> Any:
        """`record.items` is the record's field of that name, and not the method of a dict."""
        if not isinstance(obj, _RecordObject):
            return super().getattr(obj, attribute)
        if attribute in obj:
            return obj[attribute]
        if hasattr(dict, attribute):
            return super().getattr(obj, attribute)
        fix = 'Where a field can be missing, write | default("") after it'
        return self.undefined(f'the case "{obj.case}" has no field "{attribute}". {fix}')


_ENVIRONMENT = _Environment(undefined=jinja2.StrictUndefined, keep_trailing_newline=True)
_ENVIRONMENT.filters["_counted"] = _counted


def _count_loop_steps(tree: nodes.Template) -> None:
    """Rewrites each `for item in items` of a template as `for item in items | _counted`."""
    for loop in tree.find_all(nodes.For):
        loop.iter = nodes.Filter(loop.iter, "_counted", [], [], None, None)
    # Jinja compiles only nodes that have an environment and a line, and the new ones have neither.
    tree.set_environment(_ENVIRONMENT).set_lineno(1)


class Prompt:
    """A Jinja template, checked to use only the `known` variables. Errors point to `place`."""

    def __init__(self, source: str, known: Sequence[str], place: str) -> None:
        self.source = source
        self._known = known
        self._place = place
        try:
            tree = _ENVIRONMENT.parse(source)
            self._pieces = _plain_pieces(tree)
            self.record_paths = set(_record_paths(tree))
            _count_loop_steps(tree)
            self.variables = meta.find_undeclared_variables(tree)
            self._template = _ENVIRONMENT.from_string(tree)
        except (jinja2.TemplateSyntaxError, RecursionError) as error:
            raise InputError(
                f"the prompt is not a valid template ({error}). To show braces as they are, put "
                "them between {% raw %} and {% endraw %}.",
                place=place,
            ) from None
        unknown = sorted(self.variables - set(known))
        if unknown:
            raise InputError(
                f"the prompt uses {{{{ {unknown[0]} }}}}, which has no value here. "
                f"{fix_for_variable(unknown[0], known)}",
                place=place,
            )

    def __reduce__(self) -> tuple[Any, ...]:
        """A compiled template cannot be pickled, and a cluster's workers need the plan."""
        return Prompt, (self.source, self._known, self._place)

    @property
    def sole_variable(self) -> str | None:
        """The variable that the template shows, if it has nothing else but white space."""
        pieces = [piece for piece in self._pieces if piece.text.strip()]
        return pieces[0].text if len(pieces) == 1 and pieces[0].is_variable else None

    def render(self, values: Mapping[str, Any]) -> str:
        if self._pieces:
            return "".join([piece.filled(values) for piece in self._pieces])
        try:
            return self._render_within_limits(values)
        except _TEMPLATE_FAULTS as error:
            raise InputError(
                f"the prompt cannot be filled in: {error}. Check its {{{{ }}}} parts.",
                place=self._place,
            ) from None

    def opening(self, values: Mapping[str, Any]) -> str:
        """The text up to the first use of a variable that is not among the values."""
        _steps_left.set(MOST_LOOP_STEPS)
        opening = ""
        # A fault of the template also ends the opening. `render` reports it.
        with contextlib.suppress(*_TEMPLATE_FAULTS):
            for part in self._template.generate(values):
                opening += part
                if len(opening) > MOST_CHARACTERS:
                    break
        return opening

    def _render_within_limits(self, values: Mapping[str, Any]) -> str:
        """Piece by piece, so that a runaway template is stopped before it fills the memory."""
        _steps_left.set(MOST_LOOP_STEPS)
        parts = []
        length = 0
        for part in self._template.generate(values):
            parts.append(part)
            length += len(part)
            if length > MOST_CHARACTERS:
                raise OverflowError(f"it is over {MOST_CHARACTERS:,} characters long")
        return "".join(parts)


class _Piece(NamedTuple):
    """A stretch of a template: either its own text, or the name of a variable."""

    text: str
    is_variable: bool

    def filled(self, values: Mapping[str, Any]) -> str:
        return str(values[self.text]) if self.is_variable else self.text


def _plain_pieces(tree: nodes.Template) -> list[_Piece]:
    """The pieces of a template that has only text and variables, and none for any other.

    Joining the pieces is ten times faster than rendering the template.
    """
    pieces = []
    for node in tree.find_all(nodes.Node):
        if isinstance(node, nodes.Name) and node.name not in _ENVIRONMENT.globals:
            pieces.append(_Piece(node.name, is_variable=True))
        elif isinstance(node, nodes.TemplateData):
            pieces.append(_Piece(node.data, is_variable=False))
        elif not isinstance(node, nodes.Output):
            return []
    return pieces


def _record_paths(node: nodes.Node) -> Iterator[str]:
    """The fields of `record` that a template shows."""
    steps = _steps_from_record(node)
    if steps is not None:
        yield spelt(steps)
        return
    for child in node.iter_child_nodes():
        is_a_method = isinstance(node, nodes.Call) and child is node.node
        if is_a_method and isinstance(child, nodes.Getattr):
            yield from _record_paths(child.node)
        else:
            yield from _record_paths(child)


def _steps_from_record(node: nodes.Node) -> Steps | None:
    """For an expression such as `record.jobs[0].title`, and None for any other."""
    if isinstance(node, nodes.Name):
        return () if node.name == "record" else None
    if isinstance(node, nodes.Getattr):
        step = node.attr
    elif isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Const):
        step = node.arg.value
    else:
        return None
    earlier = _steps_from_record(node.node)
    return None if earlier is None else (*earlier, step)


class _RecordObject(dict[str, Any]):
    case = ""

    def __str__(self) -> str:
        return as_text(self)


class RecordList(list[Any]):
    def __str__(self) -> str:
        return as_text(self)


def for_templates(value: Any, case: str) -> Any:
    """A record, or a part of one, which a template can look into or show as JSON."""
    if isinstance(value, list):
        return RecordList(for_templates(inner, case) for inner in value)
    if not isinstance(value, dict):
        return value
    members = _RecordObject({key: for_templates(inner, case) for key, inner in value.items()})
    members.case = case
    return members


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
