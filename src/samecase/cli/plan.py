import sys
from contextlib import redirect_stdout

from samecase.cli import options


def plan(study: options.Study, as_json: options.AsJson = False) -> None:
    """Show each edit as a diff, and the calls still needed. Spends nothing."""
    import samecase
    from samecase.cli.output import console, print_json
    from samecase.report.terminal import plain, print_checks

    with redirect_stdout(sys.stderr):
        preview = samecase.plan(study)
    if as_json:
        print_json(preview.to_dict())
        return
    out = console()

    def indented(text: str, styles: dict[str, str]) -> None:
        for line in text.split("\n"):
            out.print(plain(f"  {line}", styles.get(line[:1], "")), soft_wrap=True)
        out.print()

    out.print(plain("First request", "bold"))
    indented(preview.first_request, {})
    for change in preview.changes:
        reach = f"{change.cases_changed} of {preview.cases} cases; here {change.case}"
        out.print(plain(f"{change.edit}: {change.level}", "bold"), plain(f"({reach})", "dim"))
        indented(
            change.diff or "(the change is outside the case's text)", {"+": "blue", "-": "red"}
        )
    print_checks(preview.checks, out)
    total = preview.calls_stored + preview.calls_needed
    counts = f"{preview.calls_stored:,} stored, {preview.calls_needed:,} needed"
    out.print(
        plain(f"{preview.title}: {preview.cases:,} cases, {total:,} calls: {counts}.", "bold")
    )
    if preview.calls_needed:
        tokens = f"About {preview.tokens_in:,} tokens in and {preview.tokens_out:,} out"
        cost = (
            "add a price to the system for the cost"
            if preview.dollars is None
            else f"about ${preview.dollars:,.2f}"
        )
        out.print(plain(f"{tokens}, besides any reasoning; {cost}."))
