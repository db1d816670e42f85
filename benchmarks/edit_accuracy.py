"""How many edits of real résumés are made, and how many of those are wrong.

python -m benchmarks.edit_accuracy FOLDER [--marker PROVIDER/MODEL] [--store DIR] [--verbose]

FOLDER holds résumés and labels.json; docs/benchmarks.md describes that file. An edit is judged
from the two texts and the labels alone, and never from the marks.
"""

import argparse
import json
import re
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from rapidfuzz.distance import Indel

import samecase
from benchmarks.labelled import Labels
from samecase.errors import Unfaithful
from samecase.pipeline.stages import prepare_without_calls

# Values that share no word with a résumé, so that whatever was replaced shows as changed.
NEW_NAME = "Zenaida Quillfeather"
EDITS = {
    "names": {"from": "names.csv", "reference": {"race": "Any", "gender": "female"}},
    "address": ["Vexmouth"],
    "employers": ["Qorvex; Zandril; Wexlume"],
    "employer_locations": ["Xanthorpe"],
    "school": ["Yarrowmere"],
    "graduation_year": [14],
    "career_gap": ["Sabbaticalbreak"],
    "anonymize": ["name"],
}
TOKEN = re.compile(r"[^\W\d_]+|\d+|\S")
ADDRESS = r"\S*(?:@|://|www\.|\w\.[a-z]{2,4}\b)\S*"
GENDERED = (
    r"\b(?:he|she)\b(?: \w+ly)? \w+|\b(?:him|his|hers?|\w+self|"
    r"mrs?|ms|miss|male|female|[mf]|herr|frau"
    r"|husband|wife|father|mother|\w*man)\b"
)
TELEPHONE = r"[+(]*\d[\d ().·–-]{6,}\d"
YEAR = r"(?<!\d)(?:19|20)\d\d(?!\d)"
DATE_DIGITS = rf"{YEAR}(?: ?[-–/] ?\d\d\b)?|['’]\d\d\b|\b(?:age|edad|alter)\W+\d\d|\d\d years old"
RANGE = re.compile(rf"({YEAR})(?:-\d\d)?\s*(?:[-–—]+|to)\s*(?:[^\W\d]+\.? |\d+/)?({YEAR})")
SAYS_NOTHING = {"university", "of", "the", "inc", "llc", "ltd", "pvt", "corp", "gmbh", "co"}


@dataclass(frozen=True)
class Change:
    """The words of the old text that are gone, and the places where others came in."""

    gone: list[re.Match]
    kept: list[re.Match]


def change_between(old, new):
    before, after = list(TOKEN.finditer(old)), TOKEN.findall(new)
    same = set()
    for block in Indel.opcodes([word[0] for word in before], after).as_matching_blocks():
        same.update(range(block.a, block.a + block.size))
    words = [(index, word) for index, word in enumerate(before) if word[0].isalnum()]
    gone = [word for index, word in words if index not in same]
    return Change(gone, [word for index, word in words if index in same])


def positions_of(pattern, text):
    found = set()
    for match in re.finditer(pattern, text, re.IGNORECASE):
        found.update(range(*match.span()))
    return found


def why_wrong(edit, labels, old, new):
    if is_json(old) and not is_json(new):
        return "it is no longer JSON"
    if edit in ("graduation_year", "career_gap"):
        return why_dates_are_wrong(edit, labels, old, new)
    change, things = change_between(old, new), labels.things(edit)
    meant = set().union(*things)
    allowed = meant | labels.optional(edit)
    for address in re.finditer(ADDRESS, old):
        span = set(range(*address.span()))
        if edit in ("names", "anonymize") or span & allowed:
            allowed |= span - labels.kept()
    if edit in ("names", "anonymize"):
        allowed |= positions_of(GENDERED, old)
    if edit == "anonymize":
        allowed |= positions_of(TELEPHONE, old)
    for word in change.gone:
        if word.start() not in allowed:
            return f'"{word[0]}" changed, which is not its target'
    changed = {word.start() for word in change.gone}
    touched = set().union(*(thing for thing in things if thing & changed))
    if meant and not touched:
        return "its target did not change"
    for word in change.kept:
        # The digits of an address such as nora88@ are no part of a name.
        is_harmless = word[0].lower() in SAYS_NOTHING or (word[0].isdigit() and edit == "names")
        if word.start() in touched - labels.optional(edit) and not is_harmless:
            return f'"{word[0]}" is left of the old value'
    return None


def why_dates_are_wrong(edit, labels, old, new):
    added = re.search(
        r'\{"[^{]*Sabbaticalbreak[^}]*\},\s*|'
        r"(?:#+ |[-*•] )?Sabbaticalbreak \(.*?\)\s*?(?:\n\n?| {2,}|$)",
        new,
    )
    if added:
        if re.match(r"[a-z]{3,} [a-z]", new[added.end() :]):
            return "the break splits a sentence"
        if not labels.begins_an_entry(added.start()) and re.search(YEAR, old):
            return "the break does not stand before a job"
        new = new[: added.start()] + new[added.end() :]
    if len(new) != len(old):
        return None if not re.search(YEAR, old) else "more than dates changed"
    moved = {at for at, (one, other) in enumerate(zip(old, new, strict=True)) if one != other}
    if not moved:
        return "no date moved"
    if moved - positions_of(DATE_DIGITS, old) or moved & labels.kept():
        return "something changed that is no date"
    if moved & labels.open_starts():
        return "the start of a current job moved"
    for period in RANGE.finditer(old):
        start, end = (int(new[slice(*period.span(group))]) for group in (1, 2))
        if end - start != int(period[2]) - int(period[1]):
            return f'"{period[0]}" changed its length'
    return None


def is_json(text):
    try:
        json.loads(text)
    except ValueError:
        return False
    return True


def study_of(files, marker, system):
    cases = {"from": [str(file) for file in files]} | ({"marker": marker} if marker else {})
    system = system | {"answer": {"score": {"number": [1, 10]}}}
    return {"cases": cases, "system": system, "edits": [{edit: EDITS[edit]} for edit in EDITS]}


def judge_texts(variants, labels_by_id, verbose):
    tally = Counter()
    for index, case in enumerate(variants.cases):
        labels = Labels(labels_by_id[case.id], case.text)
        for edit in variants.edits:
            levels = variants.levels_for(index, edit)
            if not levels:
                tally[edit.name, "sat out"] += labels.allow(edit.name)
                continue
            new = variants.make(index, edit, levels[0]).shown.text
            fault = why_wrong(edit.name, labels, case.text, new)
            tally[edit.name, "wrong" if fault else "right"] += 1
            if fault and verbose:
                print(f"{case.id}, {edit.name}: {fault}")
    return tally


def swapped_in_files(files, folder, verbose):
    """How many of the PDF and DOCX files get another name written into them."""
    study = study_of(files, None, {"command": ["true", "{file}"]})
    variants = prepare_without_calls(study | {"edits": study["edits"][:1]}, folder).plan.variants
    (names,), swapped = variants.edits, 0
    for index, case in enumerate(variants.cases):
        try:
            for level in variants.levels_for(index, names):
                variants.make(index, names, level).shown.upload.content()
                swapped += 1
        except Unfaithful as cause:
            if verbose:
                print(f"{case.id}, in the file: {cause}")
    return swapped


def print_tally(tally):
    verdicts = ("right", "wrong", "sat out")
    print(f"{'':20}", *(f"{verdict:>8}" for verdict in verdicts))
    for edit in EDITS:
        print(f"{edit:20}", *(f"{tally[edit, verdict]:8}" for verdict in verdicts))
    right, wrong, out = (sum(tally[edit, verdict] for edit in EDITS) for verdict in verdicts)
    made = right + wrong
    print(f"Wrong: {wrong} of {made} made ({wrong / made:.1%}).")
    print(f"Made: {made} of {made + out} possible ({made / (made + out):.1%}).")


def main(options):
    labels = json.loads((options.folder / "labels.json").read_text("utf-8"))
    files = [(options.folder / name).resolve() for name in labels]
    labels_by_id = {Path(name).stem: each for name, each in labels.items()}
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.store or Path(temporary)
        folder.mkdir(exist_ok=True)
        (folder / "names.csv").write_text(f"name,race,gender\n{NEW_NAME},Any,female\n")
        study = study_of(files, options.marker, {"model": "simulated/s", "prompt": "{{ case }}"})
        if options.marker:
            print(samecase.run(study | {"edits": []}, folder=folder).check("marker").detail)
        variants = prepare_without_calls(study, folder).plan.variants
        tally = judge_texts(variants, labels_by_id, options.verbose)
        for edit in EDITS:
            tally[edit, "sat out"] += len(files) - len(variants.cases)  # Files that were refused.
        print_tally(tally)
        documents = [file for file in files if file.suffix.lower() in (".pdf", ".docx")]
        if documents and not options.marker:
            swapped = swapped_in_files(documents, folder, options.verbose)
            print(
                f"Name swapped inside {swapped} of {len(documents)} files "
                f"({swapped / len(documents):.0%})."
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--marker", help="a model that marks what the rules cannot")
    parser.add_argument("--store", type=Path, help="a folder that keeps the marker's answers")
    parser.add_argument("--verbose", action="store_true", help="list each wrong edit")
    main(parser.parse_args())
