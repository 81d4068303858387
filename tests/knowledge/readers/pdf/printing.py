"""Small PDFs and scans, made for each test."""

import pypdfium2 as pdfium
from reportlab.lib.pagesizes import A4
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import BaseDocTemplate, Frame, PageTemplate, Paragraph, Table

from knowledge.readers import read

STYLES = getSampleStyleSheet()
WIDTH, HEIGHT = A4
MARGIN = 60

FAULT_HEADER = ("Code", "Cause", "Remedy")
FAULTS = [
    ("F11", "The oil filter is blocked, so that the pump draws air", "Replace the filter element"),
    ("F12", "Coolant is low", "Top up the tank and look for leaks at both hose couplings"),
    ("F13", "The door switch is open", "Close the door"),
]
TABLE_LOOKS = {
    "ruled": [("GRID", (0, 0), (-1, -1), 0.5, "black")],
    "lines between rows": [("LINEBELOW", (0, 0), (-1, -1), 0.5, "black")],
    "lines between columns": [
        ("BOX", (0, 0), (-1, -1), 0.5, "black"),
        ("LINEAFTER", (0, 0), (-1, -1), 0.5, "black"),
    ],
    "striped": [("ROWBACKGROUNDS", (0, 0), (-1, -1), ["lightgrey", None])],
    "bare": [],
}


def text(words, style="BodyText", **options):
    return Paragraph(words, STYLES[style], **options)


def table(rows, look="ruled", *, align="TOP", extra=(), widths=(60, 150, 150), **options):
    cells = [[text(value) for value in row] for row in rows]
    style = [*TABLE_LOOKS[look], ("VALIGN", (0, 0), (-1, -1), align), *extra]
    return Table(cells, widths, style=style, **options)


def bold(row):
    return [f"<b>{value}</b>" for value in row]


def typeset(path, story, *, columns=1, margins=lambda canvas, document: None):
    width = (WIDTH - 2 * MARGIN) / columns
    frames = [Frame(MARGIN + n * width, MARGIN, width, HEIGHT - 2 * MARGIN) for n in range(columns)]
    template = PageTemplate(frames=frames, onPage=margins)
    BaseDocTemplate(str(path), pagesize=A4, pageTemplates=[template]).build(story)
    return path


def drawn(path, *pages, **options):
    """A PDF whose pages are lists of (x, distance from the top, words), or functions that draw."""
    canvas = Canvas(str(path), pagesize=A4, **options)
    for page in pages:
        canvas.setFont("Helvetica", 10)
        if callable(page):
            page(canvas)
        else:
            for x, y, words in page:
                canvas.drawString(x, HEIGHT - y, words)
        canvas.showPage()
    canvas.save()
    return path


def scanned(path, height=260):
    """The top of a PDF's first page, as a picture."""
    with pdfium.PdfDocument(path) as document:
        picture = document[0].render(2, crop=(0, HEIGHT - height, 0, 0)).to_pil()
        return picture.convert("RGB")


def pages(path):
    return list(read(path, path.name).pages)


def blocks(path):
    return [block for page in pages(path) for block in page.blocks]


def texts(path):
    return [block.text for block in blocks(path)]
