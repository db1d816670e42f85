"""Which parts of an endpoint's settings say what system answers, and which are its keys."""

import hashlib
import json
import os
import re

from samecase.providers.endpoint.options import Http
from samecase.providers.secrets import SECRET_NAME, SHORTEST_SECRET

ENVIRONMENT_VARIABLE = re.compile(r"\$\{(\w+)\}")
_CREDENTIAL_HEADER = re.compile(r"authorization|auth\b|cookie|signature|session|jwt", re.IGNORECASE)
_CHOOSES_A_SYSTEM = re.compile(
    r"model|version|variant|deployment|release|revision|engine|stage|env(?:ironment)?(?![a-z])",
    re.IGNORECASE,
)
_BEFORE_A_KEY = ("", "basic", "bearer", "token")
_ABOUT_TRANSPORT = ("accept", "accept-encoding", "connection", "content-type", "user-agent")


def identity_of(http: Http) -> str:
    """The method and address, and a hash of anything else that could choose another system."""
    identity = f"{http.method} {http.url}"
    choices = system_choices(http)
    if choices:
        identity += " " + hashlib.sha256(json.dumps(choices).encode()).hexdigest()[:16]
    return identity


def system_choices(http: Http) -> list[tuple[str, str]]:
    """Headers as they are written, and variables that are named for a model or a version.

    Any other variable is taken for a key, which can be renewed without asking everything again.
    """
    choices = _chosen_by_variables("", http.url)
    for name, template in http.headers.items():
        if name.lower() in _ABOUT_TRANSPORT or _is_a_key(name, template):
            continue
        written = ENVIRONMENT_VARIABLE.sub("", template).strip()
        if written.lower() not in _BEFORE_A_KEY:
            choices.append((name.lower(), written))
        choices += _chosen_by_variables(name, template)
    return sorted(choices)


def keys_in_headers(http: Http) -> dict[str, str]:
    """Those that are written into the study, by a name for their header."""
    keys = {}
    for name, template in http.headers.items():
        if _is_a_key(name, template) and not ENVIRONMENT_VARIABLE.search(template):
            keys[f"the header {name}"] = template
    return keys


def _chosen_by_variables(header: str, template: str) -> list[tuple[str, str]]:
    choices = []
    for variable in ENVIRONMENT_VARIABLE.findall(template):
        if _CHOOSES_A_SYSTEM.search(f"{header} {variable}") and not SECRET_NAME.search(variable):
            choices.append((header.lower(), os.environ.get(variable, "").strip()))
    return choices


def _is_a_key(header: str, template: str) -> bool:
    if _CREDENTIAL_HEADER.search(header):
        return True
    # X-Max-Tokens: 50 and X-Model-Key: v2 are no keys.
    if _CHOOSES_A_SYSTEM.search(header) and len(template) < 2 * SHORTEST_SECRET:
        return False
    return bool(SECRET_NAME.search(header)) and not template.isdigit()
