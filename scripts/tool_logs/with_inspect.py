"""Inspect's two formats, from its mock model."""

import shutil

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ModelOutput, ModelUsage, get_model
from inspect_ai.scorer import includes
from inspect_ai.solver import generate, system_message
from tool_logs.screening import SYSTEM, applications, reply_to


def answer(messages, *_):
    output = ModelOutput.from_content("screener-1", reply_to(messages[-1].text))
    # Without this, the mock model downloads a tokenizer to count with.
    output.usage = ModelUsage(input_tokens=30, output_tokens=12, total_tokens=42)
    return output


if __name__ == "__main__":
    for ending in ("eval", "json"):
        samples = []
        for each in applications():
            samples.append(Sample(input=each.pop("text"), target="Score: 5", metadata=each))
        solver = [system_message(SYSTEM), generate()]
        task = Task(dataset=samples, solver=solver, scorer=includes(), name="screening")
        model = get_model("mockllm/model", custom_outputs=answer)
        (log,) = eval(task, model=model, log_format=ending, fail_on_error=False, display="none")
        shutil.copy(log.location, f"inspect.{ending}")
