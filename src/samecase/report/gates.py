"""A gate's limits as a table, as sentences, as Markdown and as JUnit XML."""

import re
from collections.abc import Sequence
from xml.etree import ElementTree

from samecase.gate.spec import KINDS, MINIMA
from samecase.records.findings import Finding
from samecase.records.limits import Limit
from samecase.report.tables import Table
from samecase.report.wording import NONE, printable, some

_ORDER = ("fail", "inconclusive", "pass", "untested")
_MOST_STATEMENTS = 8


def _figure(value: float | None) -> str:
    return NONE if value is None else f"{value:.3f}".replace("-", "−")


def _bound(limit: Limit) -> str:
    sign = "≥" if limit.name in MINIMA and limit.kind != "regression" else "≤"
    return NONE if limit.limit is None else f"{sign} {limit.limit:.3g}"


def worst_of_each(limits: Sequence[Limit]) -> list[Limit]:
    """One row for each limit that was tested, and one for all that passed against a baseline."""
    groups: dict[tuple[str, str], list[Limit]] = {}
    for limit in (limit for limit in limits if limit.status != "untested"):
        passed_again = (limit.kind, limit.status) == ("regression", "pass")
        groups.setdefault((limit.kind, "" if passed_again else limit.name), []).append(limit)

    def badness(limit: Limit) -> tuple[int, float]:
        size = (limit.estimate or 0) / (limit.limit or 1)
        return -_ORDER.index(limit.status), -size if limit.name in MINIMA else size

    return [max(group, key=badness) for group in groups.values()]


def limits_table(
    limits: Sequence[Limit], caption: str = "", findings: Sequence[Finding | None] = ()
) -> Table:
    rows = [
        (
            *([] if caption else [limit.kind]),
            limit.label,
            _figure(limit.estimate),
            NONE if limit.low is None else f"{_figure(limit.low)} to {_figure(limit.high)}",
            _bound(limit),
            limit.status,
            limit.detail,
        )
        for limit in limits
    ]
    columns = (
        *([] if caption else ["Kind"]),
        "Test",
        "Estimate",
        "Interval",
        "Limit",
        "Verdict",
        "Note",
    )
    notes = list(dict.fromkeys(f"{each.name}: {each.method}." for each in limits if each.method))
    return Table(
        caption,
        columns,
        rows,
        1 if caption else 2,
        [each.status for each in limits],
        notes,
        findings,
    )


def sentence(limit: Limit) -> str:
    figures = (
        f" is {_figure(limit.estimate)}, and should be {_bound(limit)}"
        if limit.estimate is not None
        else ""
    )
    if figures and limit.kind == "regression":
        figures = f" has changed by {_figure(limit.estimate)}, and may worsen by {limit.limit:.3g}"
    return (
        f"{limit.kind.capitalize()}, {limit.status}: {limit.label}{figures}. {limit.detail}".strip()
    )


def gate_statements(limits: Sequence[Limit]) -> tuple[list[str], list[str]]:
    """What the gate found, and what it left open."""
    failed, undecided = (
        [sentence(each) for each in worst_of_each(limits) if each.status == status][
            :_MOST_STATEMENTS
        ]
        for status in ("fail", "inconclusive")
    )
    tested = [limit for limit in limits if limit.status != "untested"]
    count = f"{sum(limit.status == 'pass' for limit in tested)} of {len(tested)} tests passed."
    if unlisted := sum(each.status in _ORDER[:2] for each in limits) - len(failed + undecided):
        count += f" {unlisted} more that block are in the report."
    if skipped := [limit.name for limit in limits if limit.status == "untested"]:
        undecided.append(f"Not tested: {some(skipped, len(skipped))}.")
    return [*failed, count], undecided


def markdown(headline: str, statements: Sequence[str], limits: Sequence[Limit]) -> str:
    def text(cell: str) -> str:
        """Entities, so that a model's words can be neither markup, nor a link, nor a mention."""
        escaped = re.sub(
            r"[\\`*\[\]<>|&#!~$]|(?<!\w)_|_(?!\w)",
            lambda m: f"&#{ord(m[0])};",
            " ".join(cell.split()),
        )
        return re.sub(r"@|://|www(?=\.)", "\\g<0>\u200b", escaped)

    lines = [f"### samecase: {headline}", "", *(f"- {text(each)}" for each in statements), ""]
    if limits:
        table = limits_table(worst_of_each(limits))
        rows = [
            table.columns[:-1],
            ["---"] * (len(table.columns) - 1),
            *(row[:-1] for row in table.rows),
        ]
        lines += [f"| {' | '.join(map(text, row))} |" for row in rows]
    return "\n".join(lines) + "\n"


def junit(title: str, limits: Sequence[Limit], broken: str | None) -> str:
    suite = ElementTree.Element("testsuite", name=printable(f"samecase gate: {title}"))
    marks = {"fail": "failure", "inconclusive": "failure", "untested": "skipped"}
    for limit in limits:
        case = ElementTree.SubElement(
            suite, "testcase", classname=limit.kind, name=printable(limit.label)
        )
        if limit.status in marks:
            ElementTree.SubElement(case, marks[limit.status], message=printable(sentence(limit)))
    if broken:
        case = ElementTree.SubElement(suite, "testcase", classname="run", name="collection")
        ElementTree.SubElement(case, "error", message=printable(broken))
    suite.set("tests", str(len(suite)))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"*/{tag}"))))
    root = ElementTree.Element("testsuites")
    root.append(suite)
    return ElementTree.tostring(root, encoding="unicode")


def is_about_fairness(limit: Limit) -> bool:
    return limit.name in KINDS["fairness"]
