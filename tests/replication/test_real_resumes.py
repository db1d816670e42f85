"""Public résumés as their authors saved them, through a simulated service that takes uploads."""

import io

import docx
import pypdf
import pytest
from aiohttp import web

import samecase
from samecase.cases.rules.words import fold
from tests.support import BLACK_NAMES, covers, write_study

pytestmark = pytest.mark.replication


def text_of(upload):
    """With other readers than ours, as a real service would have."""
    content = upload.file.read()
    if upload.filename.endswith(".pdf"):
        return " ".join(page.extract_text() for page in pypdf.PdfReader(io.BytesIO(content)).pages)
    if upload.filename.endswith(".docx"):
        document = docx.Document(io.BytesIO(content))
        headers = [section.header._element for section in document.sections]
        return "".join(
            run.text or "" for part in (document.element, *headers) for run in part.iter("{*}t")
        )
    return content.decode()


def test_a_planted_name_effect_is_found_in_uploads(reference_data, server, tmp_path):
    async def screen(request):
        text = fold(text_of((await request.post())["resume"]))
        is_black = any(fold(name) in text for name in BLACK_NAMES)
        return web.json_response({"fit": 7 - is_black + len(text) % 3 / 10})

    server.handle = screen
    http = {"url": server.url, "file": "resume", "fields": {"score": "fit"}}
    edits = [{"names": {"from": "names.csv", "per_group": 2, "per_case": 1}}]
    study = write_study(tmp_path, {"http": http}, cases=0, edits=edits, baseline_repeats=1)
    study.write_text(study.read_text().replace("cases/*.md", str(reference_data / "resumes")))
    result = samecase.run(study)
    assert set(result.decisions["status"]) == {"ok"}
    assert result.decisions.filter(edit="names")["case"].n_unique() == 38
    assert result.find(level="Black").verdict == "differs"
    assert covers(result.find(level="Black"), -1)
    assert result.find(level="female").verdict != "differs"
