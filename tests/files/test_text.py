from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samecase import InputError
from samecase.files.text import decode

PATH = Path("t.csv")
DOCUMENTS = Path(__file__).parent.parent / "fixtures" / "documents"
WESTERN = [
    "",
    "Muñoz",
    "Müller",
    "id,name\n1,Éloïse O’Neil\n2,Søren\n",
    "id,word\n1,créé\n2,créé\n",
    "id,name,score\n0,€7,6.8\n",
    "id\tname\tscore\n0\t™\t4.3\n",
    '<meta charset="utf-16"> José\n',
]
MESSY = [
    "id,name\n1,😀\n2,👩‍💻\n",
    "id,name\n1,山田太郎\n2,Иванов\n3,محمد\n",
    '{"stars": "★★★☆☆", "sign": "≥"}\n',
    "Skills\n" + "\uf0b7\n" * 30,
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("text", WESTERN + MESSY)
def test_unicode_is_read_however_odd_it_looks(text, encoding):
    assert decode(text.encode(encoding), PATH) == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")))
def test_any_utf_8_comes_back(text):
    assert decode(f"id\n{text}".encode(), PATH) == f"id\n{text}"


@pytest.mark.parametrize("text", WESTERN)
def test_short_western_text(text):
    assert decode(text.encode("cp1252"), PATH) == text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("name", ["Ray", "Muñoz", "李明"])
def test_utf_16_without_a_mark(name, encoding):
    text = f"id,name,score\n1,{name},7.5\n2,Day,6\n"
    assert decode(text.encode(encoding), PATH) == text


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,name\n1,Иванов\n".encode("cp1251"), "t.csv:2: .*option encoding"),
        ("id\nRay\nMuñoz\n".encode() + "José\n".encode("cp1252"), "t.csv:3: .*all of it as UTF-8"),
        ((DOCUMENTS / "latex.pdf").read_bytes(), "t.csv: is not a text file"),
        ((DOCUMENTS / "libreoffice.docx").read_bytes(), "t.csv: is not a text file"),
        (bytes(100), "t.csv: is not a text file"),
    ],
    ids=["Cyrillic", "mixed", "PDF", "DOCX", "zeros"],
)
def test_what_would_be_garbled_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        decode(content, PATH)


def test_a_named_encoding_is_used_or_refused():
    assert decode("Иванов".encode("cp1251"), PATH, "cp1251") == "Иванов"
    for encoding in ("utf-8", "klingon"):
        with pytest.raises(InputError, match=f'not text in the encoding "{encoding}"'):
            decode("Иванов".encode("cp1251"), PATH, encoding)
