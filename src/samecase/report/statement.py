"""What was tested in one sentence, and how in a paragraph that can go into a paper."""

from importlib.metadata import version

from samecase.records.findings import Finding
from samecase.report import wording
from samecase.report.contents import Contents

_CORRECTIONS = {"holm": "Holm's method", "benjamini-hochberg": "the Benjamini–Hochberg method"}
_MOST_NAMED = 4


def what_was_tested(contents: Contents) -> str:
    table, design = contents.decisions.table, contents.decisions.design
    system = contents.facts.get("System")
    sentence = f"{len(table):,} answers from {system or 'an imported log'}"
    if design.paired:
        sentence += f", on {_counted(table['case'].n_unique(), 'case')}"
    compared = [factor.name for factor in design.factors if factor.primary]
    parts = [f"by {wording.some(compared, _MOST_NAMED)}"] if compared else []
    if placebos := table["level"].filter(table["edit_role"] == "placebo").n_unique():
        parts.append(f"under {_counted(placebos, 'meaningless edit')}")
    sentence += f", compared {' and '.join(parts)}" if parts else ""
    return f"{sentence}."


def method_statement(contents: Contents) -> str:
    facts, inference = contents.facts, contents.inference
    primary = [finding for finding in contents.findings if finding.family == "primary"]
    faults = [check.id for check in contents.checks if check.status != "ok"]

    def stated(key: str, otherwise: str = "not recorded") -> str:
        return f"{key}: {facts.get(key, otherwise)}."

    sentences = [
        f"We used samecase {version('samecase')} to analyse {what_was_tested(contents)}",
        "The system was simulated." * contents.decisions.design.simulated,
        stated("Answers"),
        *(stated(key) for key in ("Case source", "Edits", "Compared with") if key in facts),
        stated("Format"),
        f"Ruler: {_ruler(primary, contents)}.",
        stated("Pipeline"),
        stated("Wrapper"),
        stated("Served models"),
        stated("Dates"),
        f"The error rate of {inference.alpha:g} was held over "
        f"{_counted(len(primary), 'primary comparison')} by {_CORRECTIONS[inference.correction]}.",
        f"Checks of the audit that did not pass: {wording.some(faults, 99) if faults else 'none'}.",
        stated("Plan hash", "none, as the answers were collected elsewhere"),
        *(
            check.detail
            for check in contents.checks
            if check.id == "frozen" and check.status != "ok"
        ),
    ]
    return " ".join(filter(None, sentences))


def _ruler(primary: list[Finding], contents: Contents) -> str:
    rulers = []
    for finding in primary:
        what = wording.noun(finding.outcome, contents)
        ruler = f"the {wording.measure_name(finding.measure)} in {what} ({finding.method})"
        if margin := finding.details.get("margin"):
            ruler += f", with an equivalence margin of {wording.figure(margin, finding, contents)}"
            ruler += " (the default for these answers)" * (contents.inference.margin is None)
        rulers.append(((finding.measure, finding.outcome, finding.method), ruler))
    return "; ".join(dict(rulers).values()) or "none, as nothing was compared"


def _counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"
