"""The report as one HTML file that loads nothing."""

from importlib.metadata import version

import jinja2

from samecase.report.contents import Contents
from samecase.report.impact import Paper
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
        title=contents.title,
        facts=contents.facts,
        **vars(summarise(contents)),
        sections=[] if contents.broken else sections(contents),
        checks=sorted(
            contents.checks, key=lambda c: (("fail", "warn", "ok").index(c.status), not c.tested)
        ),
        version=version("samecase"),
    )


def render_paper(paper: Paper, method: str) -> str:
    template = _TEMPLATES.get_template("paper.html")
    return template.render(
        vars(paper), paper=paper, tone="", method=method, version=version("samecase")
    )
