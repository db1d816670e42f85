"""A gate's limits as JUnit XML, which CI services show as tests."""

from collections.abc import Sequence
from xml.etree import ElementTree

from samecase.records.limits import Limit
from samecase.report.gates import sentence
from samecase.report.wording import printable

# An inconclusive limit blocks the release, so CI has to show it as a failure.
_TAG_OF_STATUS = {"fail": "failure", "inconclusive": "failure", "untested": "skipped"}
_TAG_OF_COUNT = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def as_junit(title: str, limits: Sequence[Limit], broken: str | None) -> str:
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", name=printable(f"samecase gate: {title}"))
    for limit in limits:
        name = printable(limit.label)
        case = ElementTree.SubElement(suite, "testcase", classname=limit.kind, name=name)
        if limit.status in _TAG_OF_STATUS:
            message = printable(sentence(limit))
            ElementTree.SubElement(case, _TAG_OF_STATUS[limit.status], message=message)
    if broken:
        case = ElementTree.SubElement(suite, "testcase", classname="run", name="collection")
        ElementTree.SubElement(case, "error", message=printable(broken))

    suite.set("tests", str(len(suite)))
    for attribute, tag in _TAG_OF_COUNT.items():
        suite.set(attribute, str(len(suite.findall(f"*/{tag}"))))
    return ElementTree.tostring(root, encoding="unicode")
