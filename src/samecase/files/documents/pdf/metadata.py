"""Swaps the name wherever a PDF holds it outside the drawing of its pages."""

from contextlib import suppress
from functools import cache
from typing import Any
from urllib.parse import quote, unquote

import pikepdf
from lxml import etree
from pikepdf import Array, Dictionary, Name, Stream, String

from samecase.files.documents import Rename

# Previews, and the copies of the whole document that Illustrator and LibreOffice keep for editing.
_COPIES = ("/Thumb", "/PieceInfo", "/AdditionalStreams", "/XFA")
# These strings are not words for people, and must stay even for a Ms Roman.
_TECHNICAL = ("/FontFamily", "/CharSet", "/Registry", "/Ordering", "/Panose", "/DA", "/Lang")
_TEXT_STREAMS = ("/Metadata", "/JS", "/RC", "/RV", "/V")
_DESTINATIONS = ("/Dest", "/D")


def rename_metadata(pdf: pikepdf.Pdf, rename: Rename) -> None:
    """Properties, links, bookmarks, tags, comments, form fields and attachments."""
    renamer = _Renamer(rename)
    renamer.visit(pdf.trailer)
    for each in list(pdf.objects):
        if isinstance(each, Array | Dictionary | Stream):
            renamer.visit(each)
    destinations = pdf.Root.get("/Dests")
    if isinstance(destinations, Dictionary):
        pdf.Root.Dests = Dictionary({rename(key): value for key, value in destinations.items()})


class _Renamer:
    def __init__(self, rename: Rename) -> None:
        # A tagged file repeats the same few strings thousands of times.
        self._rename = cache(rename)
        self._streams_done: set[tuple[int, int]] = set()

    def visit(self, container: Any) -> None:
        """Indirect arrays and dictionaries are not entered, as each gets a visit of its own."""
        if isinstance(container, Array):
            if next(iter(container), None) != Name.Indexed:
                for index, value in enumerate(list(container)):
                    self._visit_entry(container, index, value)
            return
        for key, value in list(container.items()):
            if key in _COPIES:
                del container[key]
            elif key == "/EF" and isinstance(value, Dictionary):
                for _, attachment in value.items():
                    self._rename_stream(attachment)
            elif key in _TEXT_STREAMS and isinstance(value, Stream):
                self._rename_stream(value)
            elif key in _DESTINATIONS and isinstance(value, Name):
                container[key] = Name(self._rename(str(value)))
            elif key not in _TECHNICAL:
                self._visit_entry(container, key, value)

    def _visit_entry(self, container: Any, key: str | int, value: Any) -> None:
        if isinstance(value, Array | Dictionary) and not value.is_indirect:
            self.visit(value)
        if not isinstance(value, String):
            return
        old = str(value)
        if key == "/URI":
            old = unquote(old)
        new = self._rename(old)
        if new == old:
            return
        if key == "/URI":
            new = quote(new, safe=":/?#@&=+,;")
        container[key] = String(new)
        if key in ("/V", "/Contents") and "/AP" in container:
            # The stored look of a field or comment spells the old text.
            del container["/AP"]

    def _rename_stream(self, stream: Any) -> None:
        if not isinstance(stream, Stream) or stream.objgen in self._streams_done:
            return
        self._streams_done.add(stream.objgen)
        stream.write(self._renamed_file(stream.read_bytes()))
        if "/Params" in stream:
            # Its size and checksum no longer hold.
            del stream["/Params"]

    def _renamed_file(self, content: bytes) -> bytes:
        """A file that is not text is emptied, since the name cannot be found in it."""
        with suppress(etree.XMLSyntaxError):
            return self._renamed_xml(content)
        with suppress(UnicodeDecodeError):
            return "\n".join(map(self._rename, content.decode().split("\n"))).encode()
        return b""

    def _renamed_xml(self, content: bytes) -> bytes:
        parser = etree.XMLParser(resolve_entities=False, no_network=True)
        root = etree.fromstring(content, parser)
        etree.strip_elements(root, "{*}Thumbnails")
        for element in root.iter(etree.Element):
            if element.text:
                element.text = self._rename(element.text)
            if element.tail:
                element.tail = self._rename(element.tail)
            for key, value in element.items():
                element.set(key, self._rename(value))
        return etree.tostring(root.getroottree(), encoding="utf-8")
