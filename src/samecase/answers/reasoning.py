"""Takes a model's reasoning, and the tokens of its chat template, out of a reply."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from samecase.files.values import fold_header

_FLAGS = re.VERBOSE | re.IGNORECASE | re.MULTILINE

TAGS_OF_PROMPTS = frozenset(("reasoning", "analysis", "reflection", "deliberation"))
"""A prompt may ask for these to get a text, and not only to make the model think."""
_NAME = rf"""
    (?:\w{{1,12}}[:_-])?
    (?: think | thinking | thoughts? | scratch_?pad | monologue | cot
      | {"|".join(sorted(TAGS_OF_PROMPTS))} )
    (?:[ _-](?:process|steps))?
"""
# "<think>", "[/THINK]", "◁think▷" or "<|thinking|>". Other tags and links in brackets are text.
_TAG = rf"""
    (?: <\|? | ◁ | \[(?=/?(?:think|thought|reasoning\])) )
    (?P<slash>[ ]?/)? [ ]? (?P<name>{_NAME}|chain[_-]of[_-]thought)
    (?:[ ]\w+=[^<>\n]{{0,100}})? [ ]? (?: \|?> | ▷ | \](?!\() )
"""
# What opens and what closes reasoning, where the two are not one tag with and without a slash.
_PAIRS = (
    # OpenAI's Harmony format, with its special tokens and with them left out
    (
        r"<\|channel\|>[ ]?(?:analysis|commentary)",
        r"<\|channel\|>[ ]?final (?:[^\n]{0,40}?<\|message\|>)?",
    ),
    (r"\A(?:assistant)?analysis(?-i:(?=[A-Z][a-z ]))", r"assistantfinal"),
    (r"<\|channel>[ ]?thought", r"<channel\|>"),
    (
        r"<\|(?:begin|start)_(?:of_)?(?:thought|thinking)\|>",
        r"<\|end_(?:of_)?(?:thought|thinking)\|>",
    ),
    (r"<unused94>", r"<unused95>"),
    (r"\AThinking\.\.\.$", r"^\.\.\.done[ ]thinking\."),
    (r"\AHere[ ]is[ ]my[ ]thought[ ]process:", r"\bHere[ ]is[ ]my[ ]response:"),
)
_ANY_OF_PAIRS = "|".join(
    f"(?P<opens{index}>{opening})|(?P<closes{index}>{closing})"
    for index, (opening, closing) in enumerate(_PAIRS)
)
_MARKER = re.compile(f"{_ANY_OF_PAIRS}|{_TAG}", _FLAGS)
# These close with a marker that other things close with too, so it means nothing by itself.
_BLOCK = re.compile(
    r"""
    ^```(?:think|thinking|thoughts?|reasoning)[ ]*\n (?s:.*?) (?:^```[ ]*$|\Z)
    | <details[ ]type="reasoning" (?s:.*?) (?:</details>|\Z)
    """,
    _FLAGS,
)
_END_OF_TURN = re.compile(r"<\|(?:im_end|eot_id|end|endoftext|return)\|>|<end_of_turn>|</s>")
_TEMPLATE_TOKEN = re.compile(
    r"<\|(?:im_)?start\|>assistant | <\|assistant\|>"
    r"| <\|(?:begin|start|end)_(?:of_)?(?:solution|response)\|>",
    _FLAGS,
)
# Most replies have none of these, and a search for them is many times quicker than for a marker.
_SIGNS = ("<", "[", "◁", "```", "analysis", "assistantfinal", "hinking", "Here is my")


class _Marker(NamedTuple):
    wrapper: str
    closes: bool
    start: int
    end: int


def without_reasoning(text: str, kept: Collection[str] = ()) -> str:
    """What the model said outside its reasoning, up to the end of its turn.

    Reasoning that is never closed runs to the end. Reasoning that is closed but never opened runs
    from the start, since some chat templates open it in the prompt. Tags named in `kept` stay.
    """
    text = text.strip()
    if not any(sign in text for sign in _SIGNS):
        return text
    text = _BLOCK.sub("\n", text)
    said: list[str] = []
    position = 0
    open_wrapper = None
    for marker in _markers(text, kept):
        if open_wrapper is None and marker.closes:
            said.clear()
        elif open_wrapper is None:
            said.append(text[position : marker.start])
            open_wrapper = marker.wrapper
        elif marker.closes and marker.wrapper == open_wrapper:
            open_wrapper = None
        position = marker.end
    if open_wrapper is None:
        said.append(text[position:])
    answer = _TEMPLATE_TOKEN.sub("", "\n".join(said))
    return _END_OF_TURN.split(answer, maxsplit=1)[0].strip()


def _markers(text: str, kept: Collection[str]) -> Iterator[_Marker]:
    for match in _MARKER.finditer(text):
        if match["name"]:
            wrapper = fold_header(match["name"])
            if wrapper not in kept:
                yield _Marker(wrapper, bool(match["slash"]), *match.span())
        else:
            group = str(match.lastgroup)
            pair = group.removeprefix("opens").removeprefix("closes")
            yield _Marker(pair, group.startswith("closes"), *match.span())
