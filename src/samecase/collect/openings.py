"""The part of a step's prompts that is the same for every case."""

from functools import lru_cache

from samecase.records.calls import Opening
from samecase.study.steps import Step


@lru_cache(maxsize=1024)
def opening_of(step: Step, context: tuple[tuple[str, str], ...], repeated: bool) -> Opening:
    """`context` pairs each context's key with its text."""
    values = dict(context)
    system_prompt = ""
    if step.system_prompt:
        system_prompt = step.system_prompt.opening(values)
        if not step.system_prompt.variables <= values.keys():
            return Opening(_whole_lines(system_prompt), "", repeated)
    return Opening(system_prompt, _whole_lines(step.prompt.opening(values)), repeated)


def _whole_lines(text: str) -> str:
    """A breakpoint also ends a token. At the end of a line or before a space, one ends anyway."""
    lines, line_break, rest = text.rpartition("\n")
    if len(rest) <= len(lines):
        return lines + line_break
    # Most of the text is on the line where the case begins.
    return text.rpartition(" ")[0]
