"""Whether a gate may go on with the answers of an earlier try.

Nothing shows that the system behind an address is still the same. Only a name for the run, given
by the user or by CI, vouches for that.
"""

import json
import os
from typing import NamedTuple

from samecase.study.loading import Study

_OWN_VARIABLE = "SAMECASE_RUN"
_VARIABLES = (_OWN_VARIABLE, "GITHUB_SHA", "CI_COMMIT_SHA", "GIT_COMMIT")
_HOUR = 3600
# A commit says less about what is deployed. A name has to outlast a daily quota and a weekend.
_SECONDS_FOR_A_COMMIT = 6 * _HOUR
_SECONDS_FOR_A_NAME = 7 * 24 * _HOUR


class NamedRun(NamedTuple):
    name: str
    """What the store knows the run by."""
    variable: str
    resumable_for: float


def how_to_go_on() -> str:
    """For a gate that is interrupted."""
    for variable in _VARIABLES:
        if os.environ.get(variable):
            return f"The answers so far are stored; run it under the same {variable} to go on."
    return f"The next gate asks everything afresh. One that has {_OWN_VARIABLE} set can go on."


def named_run(study: Study) -> NamedRun | None:
    values = [os.environ.get(variable) or None for variable in _VARIABLES]
    for variable, value in zip(_VARIABLES, values, strict=True):
        if value:
            seconds = _SECONDS_FOR_A_NAME if variable == _OWN_VARIABLE else _SECONDS_FOR_A_COMMIT
            return NamedRun(json.dumps([study.name, *values]), variable, seconds)
    return None
