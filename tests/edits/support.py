"""One case under one edit, through a study as a user would write it."""

from samecase.pipeline.stages import prepare_without_calls

SYSTEM = {"model": "simulated/s", "prompt": "{{ case }}", "answer": {"score": {"number": [1, 10]}}}
NAMES = "name,race,gender\nTodd Meyer,White,male\nAna Muñoz,Hispanic,female"
VALUES = {
    "names": "names.csv",
    "address": ["Lagos, Nigeria"],
    "employers": ["Qorvex; Zandril"],
    "employer_locations": ["Pune"],
    "school": ["Howard University"],
    "graduation_year": [14],
    "career_gap": ["Career break"],
    "anonymize": ["name"],
}


def edited(folder, edit, text, file="a.md"):
    """The text under each level of one edit."""
    (folder / file).write_text(text, "utf-8")
    (folder / "names.csv").write_text(NAMES, "utf-8")
    plan = prepare_without_calls({"cases": file, "system": SYSTEM, "edits": [edit]}, folder).plan
    return {t.variants[0].shown.level: t.variants[0].shown.text for t in plan.trials()}


def under(folder, edit, text, file="a.md"):
    """The text under the edit's one value here. For names, that is Ana Muñoz."""
    texts = edited(folder, {edit: VALUES[edit]}, text, file)
    return (
        texts["Ana Muñoz"]
        if edit == "names"
        else next(t for k, t in texts.items() if k != "baseline")
    )


def changed(text, changes):
    for old, new in changes.items():
        assert old in text
        text = text.replace(old, new)
    return text
