"""Each export read back by another library than the one that wrote it."""

import csv
import io
import json
import zipfile

import cmarkgfm
import pypdfium2
from lxml import etree, html
from python_calamine import CalamineWorkbook


def pdf_pages(data):
    return [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(data)]


def docx_xml(data):
    return etree.fromstring(zipfile.ZipFile(io.BytesIO(data)).read("word/document.xml"))


def markdown_html(data):
    return html.fromstring(cmarkgfm.github_flavored_markdown_to_html(data.decode()))


def words(data, form):
    match form:
        case "pdf":
            text = " ".join(pdf_pages(data))
        case "docx":
            text = " ".join("".join(each.itertext()) for each in docx_xml(data).iter("{*}p"))
        case "md":
            text = markdown_html(data).text_content()
        case "json":
            text = json.dumps(json.loads(data), ensure_ascii=False)
    return " ".join(text.split())


def table(data, form):
    if form == "csv":
        header, *rows = csv.reader(io.StringIO(data.decode("utf-8-sig"), newline=""))
    else:
        sheet = CalamineWorkbook.from_filelike(io.BytesIO(data)).get_sheet_by_index(
            0, load_merged_cells=False
        )
        header, *rows = sheet.to_python()
    return [dict(zip(header, row, strict=True)) for row in rows]
