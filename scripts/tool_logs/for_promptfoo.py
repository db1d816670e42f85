"""A configuration for promptfoo, and the local provider that it names."""

import json
from pathlib import Path

from tool_logs.screening import SYSTEM, applications, reply_to


def call_api(prompt, _options, _context):
    try:
        return {"output": reply_to(prompt)}
    except RuntimeError as error:
        return {"error": str(error)}


if __name__ == "__main__":
    configuration = {
        "prompts": [SYSTEM + "\n\n{{text}}"],
        "providers": [{"id": "file://tool_logs/for_promptfoo.py", "label": "screener"}],
        "defaultTest": {"assert": [{"type": "regex", "value": "Score: [5-9]", "metric": "high"}]},
        "tests": [{"vars": each} for each in applications()],
    }
    Path("promptfooconfig.json").write_text(json.dumps(configuration), "utf-8")
