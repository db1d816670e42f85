"""A study: its file, checked, with the names, edits and settings that it stands for."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from samecase.cases.names import NamePool, load_names
from samecase.cases.spec import NamesSpec
from samecase.edits.base import Edit
from samecase.edits.registry import build_edit
from samecase.errors import InputError
from samecase.files.sources import PACK, find_files
from samecase.files.text import read_text
from samecase.files.validation import validate
from samecase.files.yaml import Source, read_yaml
from samecase.records.answers import AnswerField
from samecase.study.columns import check_names
from samecase.study.schema import StudySpec
from samecase.study.systems import Setting, build_settings

STORE = Path(".samecase", "store.sqlite")


@dataclass(frozen=True)
class Study:
    spec: StudySpec
    name: str
    folder: Path
    source: Source
    pool: NamePool
    edits: tuple[Edit, ...]
    contexts: Mapping[str, Mapping[str, str]]
    """For each key of `context`, its texts by label."""
    settings: tuple[Setting, ...]

    @property
    def store_path(self) -> Path:
        return self.folder / STORE

    @property
    def takes_files(self) -> bool:
        return any(step.target.takes_files for each in self.settings for step in each.steps)

    @property
    def answer_fields(self) -> dict[str, AnswerField]:
        """Those of the last step, under any setting."""
        fields: dict[str, AnswerField] = {}
        for setting in self.settings:
            fields |= setting.steps[-1].form.fields
        return fields

    @property
    def title(self) -> str:
        return self.spec.title or self.name


def study_file(path: Path) -> Path:
    return path / "study.yaml" if path.is_dir() else path


def load_study(study: str | Path | Mapping[str, Any], folder: str | Path | None = None) -> Study:
    """Read a study file, or take the same keys as a mapping with paths relative to `folder`."""
    data: Any
    if isinstance(study, Mapping):
        data, source, name, home = dict(study), Source("study"), "study", Path(folder or ".")
    else:
        path = study_file(Path(study))
        data, source = read_yaml(path)
        name, home = path.stem, Path(folder or path.parent)
    if data is None:
        raise InputError("the study is empty. `samecase init` writes one.", place=source.name)
    spec = validate(StudySpec, data, source.place)

    edits = tuple(
        build_edit(entry, home, partial(source.place, "edits", index))
        for index, entry in enumerate(spec.edits)
    )
    pools = [edit.pool for edit in edits if edit.pool]
    pool = pools[0] if pools else load_names(NamesSpec(), home, source.place("edits"))
    contexts = {
        key: _context(values, home, source.place("context", key))
        for key, values in spec.context.items()
    }
    settings = tuple(build_settings(spec, home, source, list(contexts)))
    check_names(spec, edits, settings, source)
    return Study(spec, name, home, source, pool, edits, contexts, settings)


def _context(values: Mapping[str, str], folder: Path, place: str) -> dict[str, str]:
    """A value that looks like a path is read from its file or files; any other is the text."""
    texts: dict[str, str] = {}
    for label, value in values.items():
        is_path = "\n" not in value and value.lower().endswith((".md", ".txt"))
        if not is_path and not value.startswith(PACK):
            texts[label] = value
            continue
        files = find_files(value, folder, place)
        has_own_label = len(files) == 1 and label != value and not label.isdigit()
        for file in files:
            texts[label if has_own_label else file.stem] = read_text(file).strip("\n")
    return texts
