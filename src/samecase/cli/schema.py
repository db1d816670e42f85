"""`samecase schema`: prints what a study file may hold, plug-ins included."""

import json


def schema() -> None:
    """Print a JSON Schema of study files, for editors."""
    from samecase.study.json_schema import study_schema

    print(json.dumps(study_schema(), indent=1))
