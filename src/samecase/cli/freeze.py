"""`samecase freeze`: records a study's plan before any answer is seen."""

from samecase.cli import options


def freeze(study: options.Study) -> None:
    """Fix a study's plan and primary test before collecting, and print their hash."""
    import samecase
    from samecase.cli.output import say

    print(samecase.freeze(study))
    say("Frozen. Publish or commit this hash; whatever is added later is marked exploratory.")
