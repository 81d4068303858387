import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from knowledge.readers import ocr
from knowledge.readers.blocks import Kind
from tests.knowledge.readers.pdf.printing import (
    FAULT_HEADER,
    FAULTS,
    HEIGHT,
    WIDTH,
    blocks,
    bold,
    drawn,
    pages,
    scanned,
    table,
    text,
    texts,
    typeset,
)

SENTENCE = "Fault F11 means that the oil filter is blocked."
ORIENTATION = 0x0112


@pytest.fixture
def label(pdf):
    return scanned(drawn(pdf, [(20, 30, SENTENCE)]), height=50).crop((0, 0, 520, 100))


@pytest.fixture
def ocr_calls(monkeypatch):
    calls, read_picture = [], ocr.read_picture
    monkeypatch.setattr(ocr, "read_picture", lambda page: calls.append(1) or read_picture(page))
    return calls


def pasted(picture, stamp=""):
    def page(canvas):
        canvas.setPageSize((WIDTH, WIDTH * picture.height / picture.width))
        canvas.drawImage(ImageReader(picture), 0, 0, WIDTH, WIDTH * picture.height / picture.width)
        canvas.drawString(400, 4, stamp)

    return page


def test_only_the_scanned_page_goes_through_ocr(pdf, label, ocr_calls):
    found = pages(drawn(pdf, [(60, 150, "This page has text.")], [], pasted(label)))
    assert [page.text for page in found] == ["This page has text.", "", SENTENCE]
    assert len(ocr_calls) == 1


def test_a_stamp_on_a_scan_does_not_pass_for_its_text(pdf, label):
    assert SENTENCE in texts(drawn(pdf, pasted(label, stamp="Archive copy")))


def test_a_text_layer_of_the_wrong_characters_is_replaced(pdf, label):
    def page(canvas):
        pasted(label)(canvas)
        for y in range(10, 110, 12):
            hidden = canvas.beginText(10, y)
            hidden.setTextRenderMode(3)
            hidden.textLine("".join(chr(ord(c) - 29) if c.isalpha() else c for c in SENTENCE))
            canvas.drawText(hidden)

    assert texts(drawn(pdf, page)) == [SENTENCE]


@pytest.mark.parametrize("degrees", [0, 4, 90, 180, 268])
def test_a_scan_reads_whichever_way_up_it_lay(tmp_path, label, degrees):
    turned = label.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    turned.save(tmp_path / "label.png")
    assert texts(tmp_path / "label.png") == [SENTENCE]


@pytest.mark.parametrize("look", ["ruled", "bare"])
def test_a_photographed_table_gives_its_rows(pdf, tmp_path, look):
    typeset(pdf, [text("Faults", "Heading1"), table([bold(FAULT_HEADER), *FAULTS], look)])
    photo = scanned(pdf).rotate(1, Image.Resampling.BICUBIC, fillcolor="white")
    photo.save(tmp_path / "table.webp")
    found = blocks(tmp_path / "table.webp")
    assert (found[0].kind, found[0].text) == (Kind.HEADING, "Faults")
    assert [b.cells for b in found[2:]] == [
        tuple(zip(FAULT_HEADER, r, strict=True)) for r in FAULTS
    ]


def test_a_mirrored_jpeg_is_put_right_by_its_exif_data(tmp_path, label):
    exif = Image.Exif()
    exif[ORIENTATION] = 5
    label.transpose(Image.Transpose.TRANSPOSE).save(tmp_path / "label.JPG", exif=exif, quality=90)
    assert texts(tmp_path / "label.JPG") == [SENTENCE]


def test_each_frame_of_a_tiff_is_a_page(tmp_path, label):
    frames = [Image.new("1", label.size, 1), label.convert("1", dither=Image.Dither.NONE)]
    frames[0].save(tmp_path / "fax.tif", save_all=True, append_images=frames[1:])
    assert [page.text for page in pages(tmp_path / "fax.tif")] == ["", SENTENCE]


def test_black_on_transparent_and_sixteen_bit_pictures_are_read(tmp_path, label):
    grey = label.convert("L")
    clear = Image.new("RGBA", label.size, "black")
    clear.putalpha(grey.point(lambda value: 255 - value))
    clear.save(tmp_path / "clear.png")
    grey.convert("I").point(lambda value: value * 200 + 9000).convert("I;16").save(
        tmp_path / "deep.png"
    )
    assert texts(tmp_path / "clear.png") == texts(tmp_path / "deep.png") == [SENTENCE]


def test_a_picture_beside_text_is_not_read(pdf, label, ocr_calls):
    def page(canvas):
        canvas.drawString(60, HEIGHT - 150, "The label is on the door.")
        canvas.drawImage(ImageReader(label), 60, 400, 260, 50)

    assert texts(drawn(pdf, page)) == ["The label is on the door."]
    assert not ocr_calls
