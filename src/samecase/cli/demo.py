"""`samecase demo`: `init` and `run` in one, on a local model."""

from pathlib import Path
from typing import Annotated

from samecase.cli import options
from samecase.cli.init import DEMO_MODEL
from samecase.cli.options import option
from samecase.cli.run import run
from samecase.errors import require_extra


def demo(
    folder: Annotated[Path, option("DIR", "Where its files go.")] = Path("demo"),
    as_json: options.AsJson = False,
) -> None:
    """Audit a small real model on this machine. Needs no key."""
    from samecase.cli.output import say
    from samecase.study.recipes import Choices, write_recipe

    require_extra("local", "the demo")
    study = folder / "study.yaml"
    # A study that is there already is resumed, with any changes that the user has made.
    if not study.exists():
        write_recipe("rate", folder, Choices(DEMO_MODEL))
    say(f"Running {study}. The first time, this downloads the model (0.7 GB).")
    run(study, as_json=as_json)
