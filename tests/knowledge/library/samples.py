from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from django.core.files.uploadedfile import SimpleUploadedFile

MANUAL = """# Press

## E12: Pump noise

The pump cavitates when its suction strainer is clogged.

1. Stop the pump.
2. Clean the strainer.
"""
REVISED = MANUAL.replace("Clean", "Replace")
OVEN = "# Oven\n\nThe burner on OVEN-01 locks out when its flame sensor is sooty.\n"


def file(content=MANUAL, name="press.md"):
    return SimpleUploadedFile(name, content.encode() if isinstance(content, str) else content)


def archive(entries):
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as zipped:
        for name, content in entries.items():
            zipped.writestr(name, content)
    return packed.getvalue()


def pdf(*pages):
    """A line of text on each page. PDFium rebuilds the table of offsets that this leaves out."""
    kids = " ".join(f"{3 + 2 * n} 0 R" for n in range(len(pages)))
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    for n, text in enumerate(pages):
        stream = f"BT /F 11 Tf 40 400 Td ({text}) Tj ET"
        objects += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 595 842]/Resources{font}"
            f"/Contents {4 + 2 * n} 0 R>>",
            f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
        ]
    body = "".join(f"{n} 0 obj\n{each}\nendobj\n" for n, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()
