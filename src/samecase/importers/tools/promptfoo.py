"""What `promptfoo eval --output` writes as JSON or JSON Lines: its type `EvaluateResult`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from samecase.files.json_stream import first_object
from samecase.files.nested import as_cell
from samecase.files.streams import opening_of
from samecase.importers.logged import Ending
from samecase.importers.tools.calls import LogFiles, LoggedCall, tool_importer
from samecase.importers.tools.messages import LoggedReply, failure, input_of

_PROVIDER_ERROR = 2  # ResultFailureReason.ERROR
_LONGEST_LABEL = 40


def _recognises(path: Path) -> bool:
    first = first_object(opening_of(path))
    summary = first.get("results")
    if isinstance(summary, dict):
        return "version" in summary and ("evalId" in first or "timestamp" in summary)
    return _is_result(first)


def _is_result(record: dict[str, Any]) -> bool:
    return "success" in record and "promptIdx" in record and "testIdx" in record


def _read_calls(files: LogFiles) -> Iterator[LoggedCall]:
    prompts: dict[str, str] = {}
    for path in files.paths:
        if _is_result(first_object(opening_of(path))):
            results = files.lines(path)
        else:
            stream = files.stream(path)
            results = files.records(stream, stream.items_under(["results", "results"]))
        for result in results:
            yield _call(result, prompts)


def _call(result: dict[str, Any], prompts: dict[str, str]) -> LoggedCall:
    provider, prompt = result.get("provider") or {}, result.get("prompt") or {}
    test = result.get("testCase") or {}
    variables = result.get("vars") or test.get("vars") or {}
    metadata = (test.get("metadata") or {}) | (result.get("metadata") or {})
    is_graded = not _has_grader_failed(result.get("gradingResult") or {})
    columns = {
        "vars": variables,
        "metadata": {key: value for key, value in metadata.items() if not key.startswith("_")},
        "description": test.get("description") or result.get("description"),
        "model": provider.get("label") or provider.get("id"),
        "prompt": _prompt_label(prompt.get("label") or "", prompts),
        "score": result.get("score") if is_graded else "error",
        "success": result["success"] if is_graded else "error",
        "namedScores": result.get("namedScores") or {},
    }
    if not is_graded:
        columns["namedScores"] = dict.fromkeys(result.get("namedScores") or {}, "error")
    return LoggedCall(input_of(prompt.get("raw")), _reply(result), columns, result)


def _prompt_label(label: str, prompts: dict[str, str]) -> str:
    """A prompt without a label of its own has its whole template as one."""
    if len(label) <= _LONGEST_LABEL and "\n" not in label:
        return label
    opening = " ".join(label.split())[:_LONGEST_LABEL]
    return prompts.setdefault(label, f"{len(prompts) + 1}: {opening}")


def _has_grader_failed(grading: dict[str, Any]) -> bool:
    """promptfoo scores a reply as 0 when the model that should grade it gave no grade."""
    for part in (grading, *(grading.get("componentResults") or ())):
        if (part.get("metadata") or {}).get("graderError"):
            return True
    return False


def _reply(result: dict[str, Any]) -> LoggedReply:
    response = result.get("response") or {}
    output = response.get("output")
    # `error` also holds the message of an assertion that failed, which is no error of the call.
    has_failed = result.get("failureReason") == _PROVIDER_ERROR or response.get("error")
    if has_failed or (output is None and result.get("error")):
        reply = failure(response.get("error") or result.get("error"))
    else:
        reply = LoggedReply(as_cell(output)).ended_by(response.get("finishReason"))
    if response.get("isRefusal") or (response.get("guardrails") or {}).get("flagged"):
        return replace(reply, ending=Ending.REFUSED, detail=reply.text or reply.detail)
    return reply


PROMPTFOO = tool_importer(
    "The results that promptfoo writes as JSON or JSON Lines.",
    _recognises,
    _read_calls,
    own_fields=("vars", "metadata", "namedScores"),
    crossed=("model", "prompt"),
)
