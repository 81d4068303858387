import pypdfium2 as pdfium
import pytest
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption

from knowledge.readers.blocks import Unreadable
from knowledge.readers.limits import MAX_PAGES
from tests.knowledge.readers.pdf.printing import drawn, pages, texts

PAGE = [(60, 150, "Drain the tank.")]


@pytest.mark.parametrize("name", ["a.pdf", "a.png", "a.jpg", "a.tiff"])
@pytest.mark.parametrize("content", [b"", b"<html>Please sign in</html>", b"%PDF-1.7\n1 0 obj"])
def test_what_is_not_the_format_is_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(Unreadable, match="empty, damaged or not a"):
        pages(tmp_path / name)


def test_half_a_photo_is_refused(tmp_path):
    path = tmp_path / "panel.jpg"
    Image.linear_gradient("L").save(path)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(Unreadable, match="damaged"):
        pages(path)


def test_a_password_is_named_as_the_reason(pdf):
    with pytest.raises(Unreadable, match="password"):
        pages(drawn(pdf, PAGE, encrypt="secret"))


def test_a_pdf_that_opens_without_its_password_is_read(pdf):
    locked = StandardEncryption("", ownerPassword="secret", canModify=0)
    assert texts(drawn(pdf, PAGE, encrypt=locked)) == ["Drain the tank."]


def test_blank_pages_alone_are_refused(pdf, tmp_path):
    Image.new("L", (60, 40), "white").save(tmp_path / "blank.png")
    for path in (drawn(pdf, [], []), tmp_path / "blank.png"):
        with pytest.raises(Unreadable, match="no text"):
            pages(path)


def test_too_many_pages_are_refused_with_the_limit(pdf):
    with pdfium.PdfDocument.new() as document:
        for _ in range(MAX_PAGES + 1):
            document.new_page(10, 10).close()
        document.save(pdf)
    with pytest.raises(Unreadable, match=f"limit is {MAX_PAGES:,}"):
        pages(pdf)


@pytest.mark.parametrize("side", [12_500, 14_000])
def test_too_many_pixels_are_refused_with_the_limit(tmp_path, side):
    Image.new("1", (side, side)).save(tmp_path / "poster.png")
    with pytest.raises(Unreadable, match="150 megapixels"):
        pages(tmp_path / "poster.png")
