"""Plain text and logs."""

from tests.knowledge.readers.reading import blocks_of, outline


def test_typed_headings_and_faults():
    source = """PUMP MANUAL

4.1 Alarms
E01 - Low oil. Fill
the tank.
E02: Hot oil.

Alarm 7: No flow
Cause: The valve is shut.
Remedy: Open it.
"""
    assert outline("pump.txt", source) == [
        *("# PUMP MANUAL", "## 4.1 Alarms"),
        *("row: E01 | Low oil. Fill the tank.", "row: E02 | Hot oil."),
        *("### Alarm 7: No flow", "Cause: The valve is shut.", "Remedy: Open it."),
    ]


def test_a_delimited_list_keeps_its_header_past_comments():
    source = """Split by; semicolons
#Code;Name;Fix

10;Leak;Seal
11;Wear;Swap
# Newer pumps
12;Jam;Clear
"""
    blocks = blocks_of("pump.txt", source)
    assert [block.text for block in blocks[:2]] == ["Split by; semicolons", "Code | Name | Fix"]
    assert blocks[-1].cells == (("Code", "12"), ("Name", "Jam"), ("Fix", "Clear"))


def test_prose_with_commas_is_no_table():
    source = "First, stop the pump and\nwait, then open the lid at\n200 bar, slowly."
    assert outline("pump.txt", source) == [source.replace("\n", " ")]


def test_a_log_entry_holds_the_lines_that_continue_it():
    source = (
        "10:00:01 \x1b[31mstall\x1b[0m\nTraceback:\n  here\n10:00:02 idle\n10:00:03 run"
        + "\0" * 512
    )
    expected = [
        "log: 10:00:01 stall\nTraceback:\n  here",
        "log: 10:00:02 idle",
        "log: 10:00:03 run",
    ]
    assert outline("drive.log", source) == outline("drive.txt", source) == expected


def test_a_log_without_times_has_an_entry_a_line():
    assert outline("drive.log", "start\nstall\n  at 3\n") == ["log: start", "log: stall\n  at 3"]


def test_a_shouted_order_or_last_line_is_text_and_no_heading():
    source = "CARE\n\nOil it.\n\nDO NOT RUN IT DRY\n\nSTORAGE\n\nCover it.\n\nSIGNED OFF\n"
    assert outline("pump.txt", source) == [
        "# CARE",
        "Oil it.",
        "DO NOT RUN IT DRY",
        "# STORAGE",
        "Cover it.",
        "SIGNED OFF",
    ]
