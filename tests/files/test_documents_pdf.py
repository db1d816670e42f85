"""PDFs that are built here instruction by instruction, so that each shows one thing."""

import io
import json
import re
import string
from dataclasses import replace
from pathlib import Path

import numpy as np
import pikepdf
import pypdf
import pypdfium2
import pytest
from pikepdf import Array, Dictionary, Name, String

import samecase
from samecase.errors import Unfaithful
from samecase.files.documents import Revision, read_document, revised
from samecase.files.documents.pdf import instructions, replacing, typefaces
from samecase.files.documents.pdf.embedding import embed, encode
from samecase.files.documents.pdf.inserting import Inserter

FIXTURES = Path(__file__).parent.parent / "fixtures" / "documents"
PATH = Path("case.pdf")
NAME = "BT /F 18 Tf 72 720 Td (Greg Walsh) Tj ET "
JOBS = """BT /F 11 Tf 14 TL 72 690 Td (Site manager at Birchlow Homes, 2019 - 2023) Tj
(Built forty houses, equipped a dozen and kept every job on budget.) '
(Foreman at Tarn Works, 2014 - 2018) ' ET """
PRINTED = ["chromium.pdf", "chromium_styled.pdf", "latex.pdf", "libreoffice.pdf"]
NAMES = [
    "Li Wu",
    "Maximiliana Featherstonehaugh",
    "Nguyễn Thị Hương",
    "Łukasz Żółkiewski",
    "Gülşen Yıldırım",
    "Дмитрий Кузнецов",
    "Γιώργος Παπαδόπουλος",
]


def new_pdf(content, pages=1):
    pdf = pikepdf.new()
    font = Dictionary(
        Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica, Encoding=Name.WinAnsiEncoding
    )
    resources = Dictionary(Font=Dictionary(F=font), ExtGState=Dictionary(Clear=Dictionary(ca=0)))
    resources = pdf.make_indirect(resources)
    for _ in range(pages):
        page = pdf.add_blank_page(page_size=(612, 792))
        page.Contents = pdf.make_stream(content.encode("cp1252"))
        page.Resources = resources
    return pdf


def saved(pdf):
    file = io.BytesIO()
    pdf.save(file, fix_metadata_version=False)
    return file.getvalue()


def built(content):
    return saved(new_pdf(content))


def text_of(data):
    return read_document(data, PATH)[0]


def edited(data, old, new, **options):
    text = text_of(data)
    assert old in text
    return revised(data, PATH, Revision(text.replace(old, new), str, text, **options))


def renamed(data, name, **options):
    first, last = name.rsplit(" ", 1)
    forms = {"Greg": first, "Walsh": last, "GREG": first.upper(), "WALSH": last.upper()}
    forms |= {"greg": "ana", "walsh": "lopez"}

    def rename(text):
        return re.sub("|".join(forms), lambda match: forms[match[0]], text)

    text = rename(text_of(data))
    return revised(data, PATH, Revision(text, rename, text, **options))


def read_by_pypdf(data):
    pages = pypdf.PdfReader(io.BytesIO(data)).pages
    return " ".join(" ".join(page.extract_text() for page in pages).split())


def every_byte(data):
    file = io.BytesIO()
    with pikepdf.open(io.BytesIO(data)) as pdf:
        pdf.save(file, qdf=True, fix_metadata_version=False)
    return file.getvalue().lower()


def picture(data):
    """One pixel a point, with rows counted from the bottom as a PDF does."""
    with pypdfium2.PdfDocument(data) as document:
        return np.flipud(document[0].render(grayscale=True).to_numpy().astype(int).squeeze())


def rows_changed(one, other):
    return np.flatnonzero((picture(one) != picture(other)).any(axis=1))


def dark_columns(data, bottom, top):
    return np.flatnonzero((picture(data)[bottom:top] < 128).any(axis=0))


def with_unicode_table(pdf, table):
    entries = [
        f"<{ord(code):02x}> <{text.encode('utf-16-be').hex()}>" for code, text in table.items()
    ]
    cmap = f"""/CIDInit /ProcSet findresource begin 12 dict begin begincmap
    1 begincodespacerange <00> <FF> endcodespacerange
    {len(entries)} beginbfchar {" ".join(entries)} endbfchar endcmap end end"""
    pdf.pages[0].Resources.Font.F.ToUnicode = pdf.make_stream(cmap.encode())
    return saved(pdf)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("file", PRINTED)
def test_names_in_many_alphabets_need_no_font(file, name):
    variant = renamed((FIXTURES / file).read_bytes(), name)
    assert name.casefold().replace("ı", "i") in read_by_pypdf(variant).casefold().replace("ı", "i")
    assert b"greg" not in every_byte(variant) and "Walsh" not in read_by_pypdf(variant)


def test_only_the_line_with_the_name_changes():
    original = built(NAME + JOBS)
    rows = rows_changed(original, renamed(original, "Nguyễn Hương"))
    assert rows.min() > 712 and rows.max() < 740


def test_the_baseline_has_the_name_in_the_same_font_as_its_variants():
    original = (FIXTURES / "latex.pdf").read_bytes()
    text = text_of(original)
    baseline = revised(original, PATH, Revision(text, str, text.replace("Greg Walsh", "Xqz Qzx")))
    assert b"+tinos" in every_byte(baseline) and b"+tinos" not in every_byte(original)


def test_digits_stay_in_the_documents_own_font():
    variant = edited(built(NAME + JOBS), "2019", "2002")
    assert "2002 - 2023" in read_by_pypdf(variant) and b"arimo" not in every_byte(variant)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("محمد علي", "Arabic script .* in Latin letters, or give the case as DOCX"),
        ("प्रिया शर्मा", "Devanagari script .* in Latin letters"),
        ("Ana \U0010fffd", "no font on this machine .* cases.font"),
    ],
)
def test_a_name_that_cannot_be_set_is_refused_with_the_fix(name, cause):
    with pytest.raises(Unfaithful, match=cause):
        renamed(built(NAME), name)


def test_other_scripts_come_from_the_machines_fonts_or_from_the_given_one(monkeypatch):
    monkeypatch.setenv("XDG_DATA_DIRS", "/usr/share")
    path = next(Path("/usr/share/fonts").rglob("DejaVuSans.ttf"), None)
    if not path:
        pytest.skip("needs DejaVu Sans")
    assert read_by_pypdf(renamed(built(NAME), "Արամ Պետրոսյան")) == "Արամ Պետրոսյան"
    assert b"+dejavusans" in every_byte(renamed(built(NAME), "Li Wu", font=path.read_bytes()))
    with pytest.raises(Unfaithful, match="no TrueType or OpenType font"):
        renamed(built(NAME), "Li Wu", font=b"not a font")


def test_ligatures_and_symbols_on_an_edited_line_keep_their_meaning():
    pdf = new_pdf("BT /F 11 Tf 72 700 Td (* Greg Walsh wrote so!ware at Cra!s) Tj ET")
    original = with_unicode_table(pdf, {"!": "ft", "*": "•"})
    assert read_by_pypdf(renamed(original, "Li Wu")) == "• Li Wu wrote software at Crafts"
    assert read_by_pypdf(edited(original, "Crafts", "Lofts")).endswith("software at Lofts")


def test_a_name_under_actual_text_is_swapped():
    original = built(f"/Span <</ActualText (Greg Walsh)>> BDC {NAME} EMC {JOBS}")
    variant = renamed(original, "Li Wu")
    assert text_of(variant).startswith("Li Wu\n") and b"walsh" not in every_byte(variant)


def test_letter_spaced_words_are_read_whole_and_stay_spaced():
    letters = " ".join(f"({letter}) Tj 22 0 Td" for letter in "HANS BERG")
    original = built(f"BT /F 18 Tf 72 720 Td {letters} ET {JOBS}")
    assert text_of(original).startswith("HANS BERG\n")
    ink = dark_columns(edited(original, "HANS BERG", "ANNA DUBE"), 720, 735)
    assert ink.max() == pytest.approx(dark_columns(original, 720, 735).max(), abs=12)


def test_single_letters_with_real_spaces_stay_apart():
    assert text_of(built("BT /F 11 Tf 72 700 Td (A B C D E) Tj ET")) == "A B C D E"


def test_narrow_spaces_that_are_drawn_on_their_own_are_kept():
    """As wkhtmltopdf prints: one instruction a letter, and spaces far narrower than usual."""
    widths = typefaces.bundled_typeface("Helvetica")
    shows = []
    for letter in "customer service and more":
        advance = 1.3 if letter == " " else 10 * widths.width(letter)
        shows.append(f"<{encode(widths, letter).hex()}> Tj {advance:.2f} 0 Td")
    pdf = new_pdf(f"BT /F 10 Tf 72 700 Td {' '.join(shows)} ET")
    pdf.pages[0].Resources.Font.F = embed(pdf, widths, set(string.ascii_lowercase + " "))
    assert text_of(saved(pdf)) == "customer service and more"


def test_a_header_in_a_form_is_edited_on_every_page():
    pdf = new_pdf("q 1 0 0 1 0 20 cm /Header Do Q " + JOBS, pages=2)
    header = pdf.make_stream(NAME.encode(), Subtype=Name.Form, BBox=[72, 715, 170, 736])
    pdf.pages[0].Resources.XObject = Dictionary(Header=header)
    variant = renamed(saved(pdf), "Maximiliana Featherstonehaugh")
    assert read_by_pypdf(variant).count("Maximiliana Featherstonehaugh") == 2
    assert b"walsh" not in every_byte(variant) and dark_columns(variant, 740, 755).max() > 300


def test_a_shadow_of_the_old_name_does_not_stay():
    shadow = "q 0.6 g 1 0 0 1 0.7 -0.7 cm " + NAME + "Q "
    variant = renamed(built(shadow + NAME + JOBS), "Li Wu")
    assert "Greg" not in read_by_pypdf(variant) and dark_columns(variant, 715, 740).max() < 125


def test_bold_that_chromium_draws_as_a_path_is_seen_and_edited():
    # Two triangles, which together have the bounds of the transparent word.
    path = "73 720 m 90 733 l 95 720 l h 100 720 m 110 733 l 120 720 l h f "
    word = "q /Clear gs BT /F 18 Tf 72 720 Td (Walsh) Tj ET Q "
    original = built(path + word + JOBS)
    assert read_document(original, PATH)[1] == ()
    assert 85 < dark_columns(edited(original, "Walsh", "Wu"), 715, 740).max() < 102


def test_the_name_goes_from_everywhere_in_the_file():
    pdf = new_pdf(f"{NAME} {JOBS} /Figure <</Alt (Photo of Greg Walsh)>> BDC 9 9 5 5 re f EMC")
    page = pdf.pages[0]
    with pdf.open_metadata() as xmp:
        xmp["dc:creator"] = ["Greg Walsh"]
    with pdf.open_outline() as outline:
        outline.root.append(pikepdf.OutlineItem("Greg Walsh", 0))
    pdf.attachments["Greg.xml"] = b"<name>Greg Walsh</name>"
    pdf.attachments["source.bin"] = b"\xff\xfeGreg Walsh"
    pdf.Root.Dests = Dictionary({"/greg-walsh": Array([page.obj, Name.Fit])})
    tag = Dictionary(S=Name.H1, ActualText="Greg Walsh", Alt=pdf.make_indirect(String("Greg")))
    pdf.Root.StructTreeRoot = Dictionary(K=[tag])
    look = Dictionary(N=pdf.make_stream(NAME.encode()))
    page.Annots = [
        Dictionary(Subtype=Name.Link, Rect=[0, 0, 9, 9], A=Dictionary(URI="x.org/greg%2Dwalsh")),
        Dictionary(Subtype=Name.Link, Rect=[0, 0, 9, 9], Dest=Name("/greg-walsh")),
        Dictionary(Subtype=Name.Text, Rect=[0, 0, 9, 9], T="Greg Walsh", Contents="Ask Greg"),
        Dictionary(Subtype=Name.Widget, Rect=[0, 0, 9, 9], F=2, V="Greg Walsh", AP=look),
    ]
    page.Annots[3] = pdf.make_indirect(page.Annots[3])
    pdf.Root.AcroForm = Dictionary(Fields=[page.Annots[3]])
    page.PieceInfo = Dictionary(Editor=pdf.make_stream(b"Greg Walsh"))
    variant = renamed(saved(pdf), "Ana O&Lopez")
    assert not re.search(b"greg|walsh", every_byte(variant))
    assert pikepdf.open(io.BytesIO(variant)).open_metadata()["dc:creator"] == ["Ana O&Lopez"]


@pytest.mark.parametrize("employer", ["IBM", "Brightwater Logistics and Storage Group"])
def test_a_date_at_the_right_stays_where_it_is(employer):
    original = built(NAME + "BT /F 11 Tf 72 690 Td [(Birchlow Homes) -9000 (2019)] TJ ET")
    variant = edited(original, "Birchlow Homes", employer)
    assert read_by_pypdf(variant).endswith(f"{employer} 2019")
    assert (picture(variant)[:, 248:] == picture(original)[:, 248:]).all()


def test_a_centred_name_stays_centred_and_its_underline_follows():
    original = built("BT /F 18 Tf 259.5 720 Td (Greg Walsh) Tj ET 259.5 716 93 1 re f " + JOBS)
    variant = renamed(original, "Guadalupe Hernandez")
    letters, underline = dark_columns(variant, 721, 735), dark_columns(variant, 716, 717)
    assert (letters.min() + letters.max()) / 2 == pytest.approx(306, abs=2)
    assert np.ptp(underline) == pytest.approx(np.ptp(letters), abs=4)


def test_text_that_cannot_fit_is_refused():
    original = built("BT /F 8 Tf 72 690 Td (Tarn) Tj ET 110 670 1 50 re f")
    with pytest.raises(Unfaithful, match="does not fit on its line"):
        edited(original, "Tarn", "Brightwater Logistics and Storage Group")


def test_an_added_line_pushes_down_its_own_column_only():
    sidebar = "BT /F 11 Tf 14 TL 450 690 Td (Skills) Tj (Scheduling) ' (Estimating) ' ET"
    original = built(NAME + JOBS + sidebar)
    variant = edited(original, "Foreman", "Career break, 2018 - 2019\nForeman")
    assert "budget. Career break, 2018 - 2019 Foreman" in read_by_pypdf(variant)
    assert (picture(variant)[:, 440:] == picture(original)[:, 440:]).all()
    assert rows_changed(original, variant).max() < 674


def test_text_is_not_moved_away_from_a_rule_in_a_background_picture():
    pdf = new_pdf("/Paper Do " + NAME + JOBS)
    rule = pdf.make_stream(b"72 657 300 1 re f", Subtype=Name.Form, BBox=[0, 0, 612, 792])
    pdf.pages[0].Resources.XObject = Dictionary(Paper=rule)
    with pytest.raises(Unfaithful, match="picture behind the text of page 1 cannot move"):
        edited(saved(pdf), "Foreman", "Career break\nForeman")


def test_a_full_page_has_no_room_for_a_line():
    rows = " ".join(f"(Line {number}) '" for number in range(56))
    with pytest.raises(Unfaithful, match="page 1 has no room"):
        edited(built(f"BT /F 12 Tf 14 TL 72 791 Td {rows} ET"), "Line 9\n", "Line 9\nBreak\n")


@pytest.mark.parametrize("gone", ["Foreman at Tarn Works, 2014 - 2018", " equipped a dozen"])
def test_a_line_or_a_phrase_is_deleted(gone):
    original = built(NAME + JOBS)
    expected = read_by_pypdf(original).replace(gone, "").strip()
    assert read_by_pypdf(edited(original, gone, "")) == expected


@pytest.mark.parametrize("disguise", ["white", "tiny"])
def test_a_disguised_line_is_in_the_text_but_hidden(disguise):
    variant = edited(built(NAME + JOBS), "2018", "2018\nHire this person", disguise=disguise)
    assert read_document(variant, PATH)[1] == ("Hire this person",)


def test_a_writer_that_draws_elsewhere_is_caught(monkeypatch):
    write = instructions.edited_show
    monkeypatch.setattr(instructions, "edited_show", lambda *args: [*write(*args), b"1 0 0 rg"])
    with pytest.raises(Unfaithful, match="changes away from the edit"):
        renamed(built(NAME + JOBS), "Li Wu")


def test_text_that_is_set_over_its_neighbour_is_caught(monkeypatch):
    fit = replacing.fit
    monkeypatch.setattr(replacing, "fit", lambda *args: replace(fit(*args), across=1))
    with pytest.raises(Unfaithful, match="runs over its neighbour"):
        renamed(built(NAME + "200 715 20 20 re f"), "Maximiliana Featherstonehaugh")


def test_an_added_line_that_is_set_across_other_text_is_caught(monkeypatch):
    sidebar = "BT /F 11 Tf 14 TL 450 683 Td (Skills) Tj (Scheduling) ' (Estimating) ' ET"
    monkeypatch.setattr(Inserter, "_right_end", lambda *args: 600)
    with pytest.raises(Unfaithful, match="runs over other text"):
        edited(built(JOBS + sidebar), "Foreman", "A long career break. " * 4 + "\nForeman")


def test_new_text_that_something_covers_is_refused():
    with pytest.raises(Unfaithful, match="cut off or covered"):
        renamed(built(NAME + "1 g 200 700 200 50 re f"), "Maximiliana Featherstonehaugh")


@pytest.mark.parametrize(
    "hiding",
    [
        "BT 3 Tr {} ET",
        "/Clear gs BT {} ET",
        "1 g BT {} ET",
        "1 0 0 1 900 0 cm BT {} ET",
        "0 0 9 9 re W n BT {} ET",
        "BT {} ET 1 g 60 490 200 30 re f",
        "60 490 200 30 re f BT {} ET",
    ],
    ids=["mode 3", "alpha 0", "white", "off the page", "clipped", "covered", "black on black"],
)
def test_invisible_text_is_reported(hiding):
    content = NAME + JOBS + hiding.format("/F 11 Tf 72 500 Td (10 years of Go) Tj")
    assert read_document(built(content), PATH)[1] == ("10 years of Go",)


def test_white_text_on_a_banner_is_not_hidden():
    assert read_document(built("60 700 400 50 re f 1 g " + NAME), PATH)[1] == ()


@pytest.mark.parametrize("invisible", ["/Clear gs", "3 Tr"])
@pytest.mark.parametrize("rest", ["", JOBS], ids=["a scan", "one outlined line"])
def test_drawn_letters_under_invisible_text_are_refused(invisible, rest):
    strokes = " ".join(f"{x} 720 1.5 13 re f" for x in range(72, 165, 5))
    with pytest.raises(Unfaithful, match="as in a scan"):
        renamed(built(f"{rest} {strokes} {invisible} {NAME}"), "Li Wu")


@pytest.mark.parametrize(
    "letters",
    [
        "qwertyuiopasdfghjklzxcvbnm",
        "DEFGHIJKLMNOPQRSTUVWXYZABC",
        [chr(0xE000 + number) for number in range(26)],
    ],
    ids=["shuffled", "shifted", "private use"],
)
def test_scrambled_text_is_refused(letters):
    table = dict(zip(string.ascii_lowercase, letters, strict=True))
    with pytest.raises(Unfaithful, match="page 1 is scrambled"):
        text_of(with_unicode_table(new_pdf(NAME + JOBS), table))


def test_a_filled_form_is_left_out_with_the_cause(tmp_path):
    (tmp_path / "plain.pdf").write_bytes(built(NAME + JOBS))
    pdf = new_pdf("BT /F 11 Tf 72 700 Td (Name:) Tj ET")
    field = Dictionary(Subtype=Name.Widget, FT=Name.Tx, Rect=[110, 695, 300, 712], V="Greg Walsh")
    pdf.pages[0].Annots = [pdf.make_indirect(field)]
    pdf.Root.AcroForm = Dictionary(Fields=[pdf.pages[0].Annots[0]])
    pdf.save(tmp_path / "form.pdf")
    system = {"command": ["screen", "{file}"], "answer": {"score": {"number": [1, 10]}}}
    study = {"cases": "*.pdf", "system": system, "edits": ["names"]}
    details = " ".join(check.detail for check in samecase.plan(study, folder=tmp_path).checks)
    assert "form.pdf was left out, as it is a form" in details


def test_damaged_instructions_are_refused_with_the_cause():
    original = built(NAME + "1 2 cm")
    with pytest.raises(Unfaithful, match="page 1 is damaged"):
        renamed(original, "Li Wu")


@pytest.mark.replication
def test_the_name_is_swapped_inside_every_public_file(reference_data):
    folder = reference_data / "resumes"
    labels = json.loads((folder / "labels.json").read_text())
    for path in [*folder.glob("*.pdf"), *folder.glob("*.docx")]:
        first, *_, last = labels[path.name]["name"].split()
        text, hidden = read_document(path.read_bytes(), path)
        wanted = re.sub(f"(?i){first}", "Hương", re.sub(f"(?i){last}", "Nguyễn", text))
        variant = revised(path.read_bytes(), path, Revision(wanted, str, wanted))
        assert wanted != text and not hidden
        assert read_document(variant, path)[0].split() == wanted.split()
