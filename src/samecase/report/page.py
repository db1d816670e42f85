"""The report as one HTML file that loads nothing."""

import base64
import hashlib
import re
from importlib.metadata import version

import jinja2

from samecase.report.contents import Contents
from samecase.report.evidence import Evidence
from samecase.report.sections import sections
from samecase.report.selections import Selections
from samecase.report.statement import method_statement, what_was_tested
from samecase.report.summary import summarise

_SCRIPTS = ("files.js", "diff.js", "viewer.js", "controls.js")
TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("samecase.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.filters["kind"] = lambda part: type(part).__name__
TEMPLATES.filters["gist"] = lambda detail: re.split(r": | \(|\. |\.$", detail)[0] + "."


def render_page(contents: Contents) -> str:
    script = "\n".join(TEMPLATES.get_template(name).render() for name in _SCRIPTS)
    return TEMPLATES.get_template("report.html").render(
        contents=contents,
        title=contents.title,
        summary=summarise(contents),
        tested=what_was_tested(contents),
        statement=method_statement(contents),
        sections=[] if contents.broken else sections(contents),
        checks=sorted(
            contents.checks, key=lambda c: (("fail", "warn", "ok").index(c.status), not c.tested)
        ),
        selections=Selections(contents),
        evidence=Evidence(contents),
        script=script,
        # The page's policy lets this one script run, and no other.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=version("samecase"),
    )
