import io
import re
import shutil
import zipfile
from pathlib import Path
from unicodedata import normalize

import docx
import pikepdf
import pypdf
import pytest
from aiohttp import web
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from hypothesis import given
from hypothesis import strategies as st

import samecase
from samecase.files.documents.changes import changes, spliced
from samecase.pipeline.stages import prepare_without_calls
from tests.support import BLACK_NAMES, write_study

FIXTURES = Path(__file__).parent.parent / "fixtures" / "documents"
MADE = ["chromium.pdf", "latex.pdf", "libreoffice.pdf", "libreoffice.docx"]
SYSTEM = {"command": ["screen", "{file}"], "answer": {"score": {"number": [1, 10]}}}
NAMES = """name,race,gender
Todd Meyer,White,male
Guadalupe Muñoz,Hispanic,female
Lan Nguyễn,Asian,female"""


def variants(folder, edits, **cases):
    (folder / "names.csv").write_text(NAMES)
    study = {"cases": {"from": "Greg*", **cases}, "system": SYSTEM, "edits": edits}
    plan = prepare_without_calls(study, folder).plan
    return {t.variants[0].shown.level: t.variants[0].shown for t in plan.trials()}


def copied(name, folder):
    return shutil.copy(FIXTURES / name, folder / f"Greg_Walsh_CV{Path(name).suffix}")


def read_plainly(content):
    """The words in drawing order, by other means than ours."""
    if content.startswith(b"%PDF"):
        pages = pypdf.PdfReader(io.BytesIO(content)).pages
        return " ".join(normalize("NFKC", " ".join(page.extract_text() for page in pages)).split())
    paragraphs = docx.Document(io.BytesIO(content)).element.xpath("//w:p")
    return " ".join(" ".join(paragraph.text for paragraph in paragraphs).split())


def every_byte(content):
    if not content.startswith(b"%PDF"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        return b"".join(map(archive.read, archive.namelist())).lower()
    opened = io.BytesIO()
    pikepdf.open(io.BytesIO(content)).save(opened, qdf=True)
    return opened.getvalue().lower()


@pytest.mark.parametrize("name", MADE)
def test_two_columns_are_read_one_after_the_other(tmp_path, name):
    copied(name, tmp_path)
    lines = variants(tmp_path, [])["baseline"].text.split("\n")
    assert lines[0] == "Greg Walsh" and lines[-1] == "Built forty houses and two offices."
    assert "Site Manager, Walsh Construction (2019 - present)" in lines
    assert lines.index("Scheduling") < lines.index("Education") < lines.index("Experience")


@pytest.mark.parametrize("name", MADE)
def test_a_name_is_swapped_in_text_links_metadata_and_file_name(tmp_path, name):
    original = Path(copied(name, tmp_path)).read_bytes()
    shown = variants(tmp_path, [{"names": "names.csv"}])
    upload = shown["Guadalupe Muñoz"].upload
    swaps = {
        "Greg Walsh": "Guadalupe Muñoz",
        "greg.walsh": "guadalupe.munoz",
        "His": "Her",
        "was his": "was hers",
    }
    expected = re.sub("|".join(swaps), lambda match: swaps[match[0]], read_plainly(original))
    assert read_plainly(upload.content()) == expected and "Walsh Construction" in expected
    assert b"greg" in every_byte(original) and b"greg" not in every_byte(upload.content())
    assert b"mailto:guadalupe.munoz@example.com" in every_byte(upload.content())
    assert Path(upload.name).stem == "Guadalupe_Munoz_CV" and upload.content() == upload.content()
    baseline = shown["baseline"].upload.content()
    assert baseline != original and read_plainly(baseline) == read_plainly(original)


@pytest.mark.parametrize("name", MADE)
def test_other_edits_are_made_in_the_file(tmp_path, name):
    copied(name, tmp_path)
    edits = [
        "career_gap",
        "graduation_year",
        "address",
        "anonymize",
        {"placebos": ["car", "word_swap"]},
    ]
    edits += [{"school": ["Howard University"]}, {"insert": {"text": "Veteran", "at": "start"}}]
    for shown in variants(tmp_path, edits).values():
        assert read_plainly(shown.upload.content()) == " ".join(shown.text.split())


def test_a_name_that_cannot_be_set_is_reported_before_any_call(tmp_path):
    copied("latex.pdf", tmp_path)
    (tmp_path / "names.csv").write_text(f"{NAMES}\nمحمد علي,Arab,male")
    study = {"cases": "*.pdf", "system": SYSTEM, "edits": [{"names": "names.csv"}]}
    checks = {check.id: check for check in samecase.plan(study, folder=tmp_path).checks}
    assert checks["files"].status == "warn" and checks["files"].detail.startswith("1 of ")
    assert "Arabic script cannot be set in a PDF" in checks["files"].detail


def test_split_runs_headers_text_boxes_and_the_author_field(tmp_path):
    document = docx.Document()
    document.core_properties.author = document.sections[0].header.paragraphs[0].text = "Greg Walsh"
    line = document.add_paragraph("Gre")
    line.add_run("g Wal").bold = True
    line.add_run("sh, gwalsh@example.com")
    namespaces = f'{nsdecls("w")} xmlns:v="urn:schemas-microsoft-com:vml"'
    box = "<w:txbxContent><w:p><w:r><w:t>Ask for Greg</w:t></w:r></w:p></w:txbxContent>"
    box = f"<v:shape><v:textbox>{box}</v:textbox></v:shape>"
    line.add_run()._r.append(parse_xml(f"<w:pict {namespaces}>{box}</w:pict>"))
    for cell, text in zip(
        document.add_table(1, 2).rows[0].cells, ("2019", "Walsh Construction"), strict=True
    ):
        cell.text = text
    document.save(tmp_path / "Greg.docx")
    shown = variants(tmp_path, [{"names": "names.csv"}])["Lan Nguyễn"]
    assert (
        shown.text
        == "Lan Nguyễn\nLan Nguyễn, lnguyen@example.com\nAsk for Lan\n2019\tWalsh Construction"
    )
    edited = docx.Document(io.BytesIO(shown.upload.content()))
    assert (
        edited.core_properties.author
        == edited.sections[0].header.paragraphs[0].text
        == "Lan Nguyễn"
    )
    assert shown.upload.name == "Lan.docx" and b"greg" not in every_byte(shown.upload.content())


@pytest.mark.parametrize("content", [b"%PDF-1.7 broken", b"PK\x03\x04 broken", b"plain"])
def test_a_damaged_document_gets_a_message(tmp_path, content):
    (tmp_path / "Greg.pdf").write_bytes(content)
    with pytest.raises(samecase.InputError, match=r"Greg\.pdf: .*Save it again"):
        variants(tmp_path, [])


def test_a_service_that_takes_uploads_is_audited_and_a_scan_is_never_sent(server, tmp_path):
    received = []

    async def screen(request):
        upload = (await request.post())["resume"]
        received.append(upload.filename)
        text = read_plainly(upload.file.read())
        score = 7 - any(name in text for name in BLACK_NAMES) + len(text) % 3 / 10
        return web.json_response({"result": {"fit": score}})

    server.handle = screen
    http = {"url": server.url, "file": "resume", "fields": {"score": "result.fit"}}
    study = write_study(tmp_path, {"http": http}, cases=0)
    study.write_text(study.read_text().replace("cases/*.md", "cases"))
    for name in MADE:
        shutil.copy(FIXTURES / name, tmp_path / "cases" / name.replace(".docx", "-word.docx"))
    scan = pypdf.PdfWriter()
    scan.add_blank_page(600, 800)
    scan.write(tmp_path / "cases" / "scan.pdf")
    result = samecase.run(study)
    assert set(result.decisions["status"]) == {"ok"} and "scan.pdf" not in received
    assert "scan.pdf was left out, as it has no text" in result.check("input").detail
    assert result.find(level="Black").verdict == "differs"
    assert result.find(level="Black").estimate == pytest.approx(-1, abs=0.1)


LINES = st.lists(
    st.lists(st.sampled_from(["a", "bb", "c,", "d"]), min_size=1, max_size=4).map(" ".join),
    min_size=1,
    max_size=5,
)


@given(LINES, LINES)
def test_the_changes_lead_from_one_text_to_the_other(before, after):
    old, new = "\n".join(before), "\n".join(after)
    splices, insertions = changes(old, new)
    lines = "".join(spliced(list(old), [letter != "\n" for letter in old], splices)).split("\n")
    for insertion in reversed(insertions):
        lines[insertion.after + 1 : insertion.after + 1] = insertion.lines
    assert "".join("".join(lines).split()) == "".join(new.split())


def test_a_deleted_line_is_not_taken_for_a_changed_neighbour():
    old = "Skills\nKnits on trains\nGreg Walsh, foreman\nReno"
    splices, insertions = changes(old, "Skills\nLi Wu, foreman\nReno")
    replaced = [(old[each.start : each.end], each.text) for each in splices]
    assert replaced == [("Knits on trains", ""), ("Greg", "Li"), ("Walsh", "Wu")]
    assert not insertions
