"""The report as one HTML file that loads nothing."""

import base64
import hashlib
from importlib.metadata import version

import jinja2

from samecase.records.findings import Check, Fault
from samecase.report.contents import Contents
from samecase.report.embedding import EmbeddedData
from samecase.report.evidence import EvidenceLinks
from samecase.report.method import method_statement, what_was_tested
from samecase.report.sections import sections
from samecase.report.summary import summarise

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("samecase.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)

_SCRIPTS = ("files.js", "diff.js", "viewer.js", "controls.js")
_WORST_FIRST = ("fail", "warn", "ok")
_MOST_FAULTS_ON_THE_FIRST_SCREEN = 5


def render_page(contents: Contents) -> str:
    script = "\n".join(TEMPLATES.get_template(name).render() for name in _SCRIPTS)
    checks = sorted(
        contents.checks, key=lambda check: (_WORST_FIRST.index(check.status), not check.tested)
    )
    faults = [(check.id, _gist(check)) for check in checks if check.status != "ok"]
    return TEMPLATES.get_template("report.html").render(
        contents=contents,
        title=contents.title,
        summary=summarise(contents),
        tested=what_was_tested(contents),
        statement=method_statement(contents),
        sections=[] if contents.broken else sections(contents),
        checks=checks,
        faults=faults[:_MOST_FAULTS_ON_THE_FIRST_SCREEN],
        links=EvidenceLinks(contents),
        embedded=EmbeddedData(contents),
        script=script,
        # The page's policy lets this one script run, and no other.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        version=version("samecase"),
    )


def _gist(check: Check) -> str:
    return check.gist if isinstance(check, Fault) else check.detail
