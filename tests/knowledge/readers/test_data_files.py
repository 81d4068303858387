"""CSV, Excel and YAML."""

import csv
from datetime import date, datetime
from io import StringIO

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from knowledge.readers.grids import read_sheets
from tests.knowledge.readers.office import rewritten, saved, workbook
from tests.knowledge.readers.reading import blocks_of, outline

CELLS = (("Code", "007"), ("Cause", "Hot, 1,5 bar"), ("Fix", "Cool"))


@pytest.mark.parametrize(
    "source",
    [
        'Code,Cause,Fix\n007,"Hot, 1,5 bar",Cool',
        '\ufeff"Code", " Cause", "Fix"\r\n\r\n"007", "Hot, 1,5 bar", "Cool"\r\n,,\r\n',
        "Code;Cause;Fix\n007;Hot, 1,5 bar;Cool",
        "Code\tCause\tFix\n007\tHot, 1,5 bar\tCool",
        "sep=|\nCode|Cause|Fix\n007|Hot, 1,5 bar|Cool",
        "Faults, all;;\nPlant:;North;\n;;\nCode;Cause;Fix\n007;Hot, 1,5 bar;Cool\nCode;Cause;Fix",
    ],
)
def test_a_csv_however_it_was_saved(source):
    *_, header, row = blocks_of("faults.csv", source)
    assert (header.text, row.cells) == ("Code | Cause | Fix", CELLS)


def test_a_csv_without_a_header_loses_no_row():
    assert outline("faults.csv", "E1,Leak\nE2,Wear") == ["row: E1 | Leak", "row: E2 | Wear"]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.from_regex(r'[a-z][a-zé,;|"\n]{0,8}[a-z]', fullmatch=True), min_size=1, max_size=5),
    st.sampled_from(",;\t|"),
)
def test_what_a_spreadsheet_writes_is_read_back(causes, separator):
    file = StringIO()
    rows = [["Code", "Cause"], *(["E1", cause] for cause in causes)]
    csv.writer(file, delimiter=separator).writerows(rows)
    read_back = [block.cells[1][1] for block in blocks_of("faults.csv", file.getvalue())[1:]]
    assert [text.split() for text in read_back] == [cause.split() for cause in causes]


def test_raw_rows_know_their_lines(tmp_path):
    (path := tmp_path / "upload").write_text('sep=;\na;"b\nc"\n\nd;e\n')
    [sheet] = read_sheets(path, "orders.csv")
    assert list(sheet.rows) == [(2, ["a", "b\nc"]), (4, []), (5, ["d", "e"])]


def test_raw_rows_of_a_sheet_keep_dates(tmp_path):
    workbook(Orders=[[], [None, 7, date(2024, 2, 1)]]).save(path := tmp_path / "upload")
    rows = [list(sheet.rows) for sheet in read_sheets(path, "orders.XLSX")]
    assert rows[0][-1] == (2, ["7", datetime.fromisoformat("2024-02-01")])


def test_every_sheet_with_its_title_and_merged_cells():
    book = workbook(
        Faults=[
            [],
            [None, "Read me"],
            [None, "Code", "Cause"],
            [None, 101, "Leak"],
            [None, None, "Wear"],
        ],
        Empty=[],
        Service=[["Done", "Gap"], [date(2024, 2, 1), 0.1 + 0.2]],
    )
    book["Faults"].merge_cells("B4:B5")
    assert outline("faults.xlsx", saved(book)) == [
        *("# Faults", "Read me", "Code | Cause", "row: 101 | Leak", "row: 101 | Wear"),
        *("# Service", "Done | Gap", "row: 2024-02-01 | 0.3"),
    ]


def test_a_formula_gives_its_last_value():
    content = saved(workbook(Limits=[["Part", "Bar"], ["Pump", "=6*7"]]))
    content = rewritten(content, b"</f><v></v>", b"</f><v>42</v>")
    assert outline("limits.xlsx", content)[-1] == "row: Pump | 42"


def test_yaml_records_keep_values_and_comments():
    source = """# Öl ≤ 65 °C,
# always.
faults:
  # Mechanical
  - code: 04101  # since 2020
    stop: no
    text: "Belt # 2 slips"
    checks: [belt, pulley]
"""
    assert outline("faults.yaml", source) == [
        "Öl ≤ 65 °C, always.",
        "# faults",
        "Mechanical",
        "row: code: 04101\nsince 2020\nstop: no\ntext: Belt # 2 slips\nchecks: belt; pulley",
    ]
    assert blocks_of("faults.yaml", source)[-1].cells[0] == ("code", "04101")


def test_yaml_mappings_are_rows_under_their_own_headings():
    source = """axis:
  flags:
    STALL: &stall
      doc: |
        The motor
        stands still.
    JAM: *stall
  speed: 3
codes: {E1: Leak, E2: Wear}
"""
    assert outline("faults.yml", source) == [
        *("# axis", "## flags"),
        *("row: STALL\ndoc: The motor stands still.", "row: JAM\ndoc: The motor stands still."),
        *("# axis", "row: speed: 3"),
        *("# codes", "row: E1: Leak", "row: E2: Wear"),
    ]


def test_yaml_of_comments_alone():
    assert outline("settings.yaml", "# The port.\n#port: 80\n") == ["The port.\nport: 80"]
