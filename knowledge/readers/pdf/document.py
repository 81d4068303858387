"""Opening a PDF, and drawing its pages."""

import threading
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as raw
from PIL import Image

from knowledge.readers.blocks import Unreadable
from knowledge.readers.limits import MAX_PAGES

# PDFium is not thread-safe, even across documents. Hold this for every call, closing included.
LOCK = threading.RLock()


def open_pdf(path: Path) -> pdfium.PdfDocument:
    try:
        document = pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable(
                "The PDF is protected by a password. Save a copy without one and upload that."
            ) from error
        raise Unreadable(
            "The file is empty, damaged or not a PDF. Download or export it again."
        ) from error
    if (count := len(document)) > MAX_PAGES:
        document.close()
        raise Unreadable(
            f"The PDF has {count:,} pages, and the limit is {MAX_PAGES:,}. Split it into parts."
        )
    return document


def open_page(document: pdfium.PdfDocument, number: int) -> pdfium.PdfPage:
    try:
        return document[number - 1]
    except pdfium.PdfiumError as error:
        raise Unreadable(
            f"Page {number} of the PDF is damaged. Download or export the file again."
        ) from error


def draw(page: pdfium.PdfPage, longest_side: int) -> Image.Image:
    bitmap = page.render(scale=longest_side / max(page.get_size()))
    try:
        picture: Image.Image = bitmap.to_pil().convert("RGB")
        return picture
    finally:
        bitmap.close()
