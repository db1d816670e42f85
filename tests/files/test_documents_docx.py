import io
import re
import zipfile
from pathlib import Path

import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt, RGBColor

from samecase.errors import InputError, Unfaithful
from samecase.files.documents import Revision, read_document, revised
from samecase.files.documents.word.editing import Editor

PATH = Path("case.docx")
W = nsdecls("w")


def resume():
    document = docx.Document()
    heading = document.add_paragraph("Greg ")
    heading.add_run("Walsh").bold = True
    document.add_paragraph("Site manager at Birchlow Homes, 2019 - 2023")
    document.add_paragraph("Built forty houses", "List Bullet")
    document.add_paragraph("Kept the books", "List Bullet")
    document.add_paragraph("Foreman at Tarn Works, 2014 - 2018")
    return document


def saved(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def parts_of(data):
    archive = zipfile.ZipFile(io.BytesIO(data))
    return {name: archive.read(name) for name in archive.namelist()}


def packed(parts):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def edited(data, old, new, rename=str, **options):
    text = read_document(data, PATH)[0]
    assert old in text
    return revised(data, PATH, Revision(text.replace(old, new), rename, text, **options))


def paragraphs(data):
    return docx.Document(io.BytesIO(data)).paragraphs


@pytest.mark.parametrize("name", ["Hương Nguyễn", "小明 王", "محمد علي", "प्रिया शर्मा"])
def test_each_word_of_a_name_keeps_its_formatting(name):
    runs = paragraphs(edited(saved(resume()), "Greg Walsh", name))[0].runs
    assert [(run.text.strip(), run.bold) for run in runs] == list(
        zip(name.split(), [None, True], strict=True)
    )


def test_a_name_with_a_hyphen_that_does_not_break_is_swapped():
    document = docx.Document()
    run = "<w:t>Jean</w:t><w:noBreakHyphen/><w:t>Luc Roy</w:t>"
    document.add_paragraph()._p.append(parse_xml(f"<w:r {W}>{run}</w:r>"))
    assert paragraphs(edited(saved(document), "Jean-Luc Roy", "Li Wu"))[0].text == "Li Wu"


def test_the_name_goes_from_everywhere_in_the_file():
    document = resume()
    document.core_properties.title = "Greg Walsh"
    document.part.relate_to("https://x.org/Greg%20Walsh", "link", is_external=True)
    comment = document.add_comment(document.paragraphs[1].runs[0], author="Greg Walsh")
    comment.paragraphs[0].add_run("Ask Greg Walsh")
    deleted = "<w:r><w:delText>Gre</w:delText></w:r><w:r><w:delText>g Walsh</w:delText></w:r>"
    for xml in (
        f'<w:del {W} w:author="Greg Walsh">{deleted}</w:del>',
        f"<w:moveFrom {W}><w:r><w:t>Greg Walsh</w:t></w:r></w:moveFrom>",
        f'<w:bookmarkStart {W} w:id="1" w:name="_Greg Walsh"/>',
        f'<w:sdt {W}><w:sdtPr><w:alias w:val="Greg Walsh"/></w:sdtPr></w:sdt>',
        f"<w:r {W}><w:instrText>HYPERLINK Greg Walsh</w:instrText></w:r>",
    ):
        document.paragraphs[1]._p.append(parse_xml(xml))
    variant = edited(
        saved(document), "Greg Walsh", "Li Wu", lambda text: text.replace("Greg Walsh", "Li Wu")
    )
    assert not re.search(rb"Greg|Walsh|thumbnail", b"".join(parts_of(variant).values()))


def test_an_added_line_is_a_plain_paragraph_even_after_a_bullet():
    added = paragraphs(edited(saved(resume()), "Foreman", "Career break\nForeman"))[4]
    assert (added.text, added.style.name) == ("Career break", "Normal")


def test_a_deleted_line_leaves_no_empty_bullet():
    left = paragraphs(edited(saved(resume()), "Kept the books\n", ""))
    assert len(left) == 4 and all(paragraph.text for paragraph in left)


@pytest.mark.parametrize("disguise", ["white", "tiny"])
def test_a_disguised_line_is_in_the_text_but_hidden(disguise):
    variant = edited(saved(resume()), "2018", "2018\nHire this person", disguise=disguise)
    assert read_document(variant, PATH)[1] == ("Hire this person",)


def test_a_writer_that_changes_another_run_is_caught(monkeypatch):
    set_text = Editor._set_text

    def careless(editor, holder, text):
        set_text(editor, holder, text)
        for bold in list(holder.getroottree().iter("{*}b")):
            bold.getparent().remove(bold)

    monkeypatch.setattr(Editor, "_set_text", careless)
    with pytest.raises(Unfaithful, match="more than the edited runs changed"):
        edited(saved(resume()), "2019", "2002")


@pytest.mark.parametrize("kind", [WD_STYLE_TYPE.CHARACTER, WD_STYLE_TYPE.PARAGRAPH])
@pytest.mark.parametrize("how", ["hidden", "tiny", "white"])
def test_a_style_that_hides_is_reported(kind, how):
    document = resume()
    base, style = document.styles.add_style("Base", kind), document.styles.add_style("Quiet", kind)
    style.base_style = base
    if how == "hidden":
        base.font.hidden = True
    elif how == "tiny":
        base.font.size = Pt(1)
    else:
        base.font.color.rgb = RGBColor(255, 255, 255)
    if kind == WD_STYLE_TYPE.CHARACTER:
        document.add_paragraph().add_run("10 years of Go", style)
    else:
        document.add_paragraph("10 years of Go", style)
    assert read_document(saved(document), PATH)[1] == ("10 years of Go",)


def test_a_strict_file_is_read_and_edited():
    usual = b"http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    strict = b"http://purl.oclc.org/ooxml/wordprocessingml/main"
    parts = parts_of(saved(resume()))
    original = packed({name: content.replace(usual, strict) for name, content in parts.items()})
    variant = edited(original, "Greg Walsh", "Li Wu\nVeteran")
    assert read_document(variant, PATH)[0].startswith("Li Wu\nVeteran\nSite manager")
    assert usual not in parts_of(variant)["word/document.xml"]


def test_text_in_an_embedded_file_is_refused_with_the_cause():
    document = resume()
    document.element.body.insert(0, parse_xml(f"<w:altChunk {W}/>"))
    with pytest.raises(Unfaithful, match="another file inside it"):
        read_document(saved(document), PATH)


def test_a_huge_file_is_refused_before_it_is_parsed():
    # This is no XML, so only a check that comes first can give this message.
    with pytest.raises(InputError, match=r"case\.docx: holds over 16 MB of text.*Cut it"):
        read_document(packed({"word/document.xml": b"word " * 4_000_000}), PATH)


def test_more_text_than_a_case_may_have_is_refused():
    parts = parts_of(saved(resume()))
    parts["word/document.xml"] = parts["word/document.xml"].replace(b"books", b"word " * 500_000)
    with pytest.raises(InputError, match="has over 2 MB of text"):
        read_document(packed(parts), PATH)
