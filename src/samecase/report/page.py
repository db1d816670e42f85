"""The report as one HTML file that loads nothing."""

from importlib.metadata import version

import jinja2

from samecase.report.contents import Contents
from samecase.report.sections import sections
from samecase.report.summary import summarise

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("samecase.report"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters["kind"] = lambda part: type(part).__name__


def render_page(contents: Contents) -> str:
    return _TEMPLATES.get_template("report.html").render(
        contents=contents,
        summary=summarise(contents),
        sections=[] if contents.broken else sections(contents),
        checks=sorted(
            contents.checks, key=lambda c: (("fail", "warn", "ok").index(c.status), not c.tested)
        ),
        version=version("samecase"),
    )
