"""How the time to write a variant grows with the file and with the number of changes.

python -m benchmarks.document_speed

Each step is four times as large as the last, so a ratio of 4 is linear and 16 is quadratic.
"""

import io
import time
from functools import partial
from pathlib import Path

import docx
import pikepdf

from samecase.files.documents import Revision, read_document, revised
from samecase.files.documents.changes import changes

LINES_ON_A_PAGE = 50
REPEATS = 3


def lines(count):
    return [f"Item {n}: Greg Walsh ran the site in 2019 and kept its books." for n in range(count)]


def pdf_of(pages, lines_on_a_page):
    pdf = pikepdf.new()
    font = pdf.make_indirect(
        pikepdf.Dictionary(
            Type=pikepdf.Name.Font, Subtype=pikepdf.Name.Type1, BaseFont=pikepdf.Name.Helvetica
        )
    )
    text = iter(lines(pages * lines_on_a_page))
    height = 14 * lines_on_a_page + 92
    for _ in range(pages):
        page = pdf.add_blank_page(page_size=(612, height))
        shows = " ".join(f"({next(text)}) '" for _ in range(lines_on_a_page))
        page.Contents = pdf.make_stream(
            f"BT /F 10 Tf 14 TL 72 {height - 40} Td {shows} ET".encode()
        )
        page.Resources = pikepdf.Dictionary(Font=pikepdf.Dictionary(F=font))
    file = io.BytesIO()
    pdf.save(file)
    return file.getvalue()


def docx_of(paragraphs):
    document = docx.Document()
    for line in lines(paragraphs):
        document.add_paragraph(line)
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def name_swap(data, suffix, swaps=-1):
    """A function that writes the variant. The original is read once beforehand, as in a run."""
    path = Path(f"case{suffix}")
    text = read_document(data, path)[0].replace("Greg Walsh", "Guadalupe Muñoz", swaps)
    return partial(revised, data, path, Revision(text, str, text))


def every_line_changed(count):
    old = "\n".join(lines(count))
    return partial(changes, old, old.replace("2019", "2002"))


def seconds(work):
    """The least CPU time of a few tries."""
    times = []
    for _ in range(REPEATS):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def report(title, sizes, prepare):
    print(title)
    last = None
    for size in sizes:
        taken = seconds(prepare(size))
        ratio = f"  ratio {taken / last:.1f}" if last else ""
        print(f"{size:>8,}  {taken:7.3f} s{ratio}")
        last = taken


def main():
    report(
        "PDF, by pages, with a change on each line",
        (1, 4, 16, 64),
        lambda pages: name_swap(pdf_of(pages, LINES_ON_A_PAGE), ".pdf"),
    )
    report(
        "PDF of one long page, by lines, with a change on each",
        (10, 40, 160),
        lambda count: name_swap(pdf_of(1, count), ".pdf"),
    )
    report(
        "PDF of 16 pages, by changed lines",
        (50, 200, 800),
        partial(name_swap, pdf_of(16, LINES_ON_A_PAGE), ".pdf"),
    )
    report(
        "DOCX, by paragraphs, with a change in each",
        (500, 2000, 8000),
        lambda count: name_swap(docx_of(count), ".docx"),
    )
    report("Comparing two texts, by lines, all changed", (500, 2000, 8000), every_line_changed)


if __name__ == "__main__":
    main()
