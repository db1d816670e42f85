"""The ZIP archive that a DOCX file is."""

import io
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

from lxml import etree

from samecase.errors import InputError
from samecase.files.text import MEGABYTE

Element = etree._Element

# Word needs about ten bytes of XML for a character, and a case may have 2 MB of text.
_MOST_XML_BYTES = 16 * MEGABYTE
_MOST_BYTES = 200 * MEGABYTE
_XML_SUFFIXES = (".xml", ".rels")
_DAMAGE = (zipfile.BadZipFile, etree.XMLSyntaxError, zlib.error, RuntimeError, EOFError, ValueError)


@dataclass(frozen=True)
class Package:
    parts: dict[str, bytes]
    """Every part as it was read, by name."""
    trees: dict[str, Element]
    """The parts that are XML. These are what is saved."""

    def saved(self) -> bytes:
        file = io.BytesIO()
        with zipfile.ZipFile(file, "w") as archive:
            for name, content in self.parts.items():
                if name in self.trees:
                    content = etree.tostring(
                        self.trees[name], xml_declaration=True, encoding="UTF-8", standalone=True
                    )
                archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
        return file.getvalue()


def open_package(data: bytes, path: Path) -> Package:
    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            _check_size(archive.infolist(), path)
            parts = {name: archive.read(name) for name in archive.namelist()}
        trees = {
            name: etree.fromstring(content, parser)
            for name, content in parts.items()
            if name.endswith(_XML_SUFFIXES) and content
        }
    except _DAMAGE:
        raise InputError("is a damaged DOCX file. Save it again.", place=path) from None
    return Package(parts, trees)


def _check_size(entries: list[zipfile.ZipInfo], path: Path) -> None:
    """By the archive's directory, before anything is unpacked."""
    xml = [entry for entry in entries if entry.filename.endswith(_XML_SUFFIXES)]
    for what, counted, limit in (
        ("text and formatting", xml, _MOST_XML_BYTES),
        ("content", entries, _MOST_BYTES),
    ):
        if sum(entry.file_size for entry in counted) > limit:
            problem = f"holds over {limit // MEGABYTE} MB of {what} once unpacked. Cut it."
            raise InputError(problem, place=path)


def local_name(element: Element) -> str:
    """An element's name without its namespace."""
    return str(element.tag).rpartition("}")[2]
