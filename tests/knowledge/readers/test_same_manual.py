"""One manual gives the same blocks in every format."""

import pytest
from docx import Document

from knowledge.readers.blocks import Block, Kind
from tests.knowledge.readers.office import add_table, saved
from tests.knowledge.readers.reading import blocks_of

TABLE = [["Code", "Cause"], ["E-01", "Oil above 65 °C"], ["E-02", "Filter blocked"]]
EXPECTED = [
    Block(Kind.HEADING, "Press", level=1),
    Block(Kind.PARAGRAPH, "The pump runs all day."),
    Block(Kind.HEADING, "Alarms", level=2),
    Block(Kind.NOTICE, "DANGER: Lock out first."),
    Block(Kind.ITEM, "Stop the pump.", level=1, numbered=True),
    Block(Kind.ITEM, "Wait a minute.", level=2),
    Block(Kind.ITEM, "Open the tank.", level=1, numbered=True),
    Block(Kind.PARAGRAPH, "Code | Cause"),
    Block(
        Kind.ROW, "E-01 | Oil above 65 °C", cells=(("Code", "E-01"), ("Cause", "Oil above 65 °C"))
    ),
    Block(Kind.ROW, "E-02 | Filter blocked", cells=(("Code", "E-02"), ("Cause", "Filter blocked"))),
]

SOURCES = {
    "md": """# Press
The **pump** runs
all day.
## Alarms
> **Danger:** Lock out first.

1. Stop the pump.
   - Wait a minute.
2. Open the tank.

| Code | Cause |
|---|---|
| `E-01` | Oil above 65 °C |
| E-02 | Filter blocked |
""",
    "html": """<html><head><title>Tab</title><style>p {}</style></head><body><nav>Home</nav>
<h1>Press</h1><p>The <b>pump</b> runs
all day.<h2>Alarms</h2><div class="danger"><p>Danger</p><p>Lock out first.</p></div>
<ol><li>Stop the pump.<ul><li>Wait a minute.</ul><li>Open the tank.</ol>
<table><tr><td>Code<td>Cause<tr><td>E-01<td>Oil above 65&nbsp;&deg;C<tr><td>E-02<td>Filter blocked
</table><script>let x</script>""",
    "rst": """Press
=====

The **pump** runs
all day.

Alarms
------

.. danger:: Lock out first.

#. Stop the pump.

   * Wait a minute.

#. Open the tank.

.. csv-table::
   :header: Code, Cause

   E-01, Oil above 65 °C
   E-02, Filter blocked
""",
    "adoc": """= Press

The *pump* runs
all day.

[[alarms]]
== Alarms(((alarm,list)))

DANGER: Lock out first.

. Stop the pump.
* Wait a minute.
. Open the tank.

[cols="1,3",options="header"]
|===
|Code |Cause
|E-01
|Oil above 65 °C
|E-02 |Filter blocked
|===
""",
    "txt": """Press
=====

The pump runs
all day.

Alarms
------
DANGER
Lock out first.

1. Stop the pump.
   - Wait a minute.
2. Open the tank.

Code   Cause
-----  ---------------
E-01   Oil above 65 °C
E-02   Filter
       blocked
""",
}


@pytest.mark.parametrize("suffix", SOURCES)
@pytest.mark.parametrize(
    ("encoding", "line_end"), [("utf-8", "\n"), ("cp1252", "\r\n"), ("utf-16", "\r")]
)
def test_text_formats(suffix, encoding, line_end):
    content = SOURCES[suffix].replace("\n", line_end).encode(encoding)
    assert blocks_of(f"Press.{suffix.upper()}", content) == EXPECTED


def test_word():
    document = Document()
    document.add_heading("Press", 1)
    paragraph = document.add_paragraph("The ")
    paragraph.add_run("pump").bold = True
    paragraph.add_run(" runs all day.")
    document.add_heading("Alarms", 2)
    add_table(document, [["", "DANGER"], ["", "Lock out first."]])
    document.add_paragraph("Stop the pump.", "List Number")
    document.add_paragraph("Wait a minute.", "List Bullet 2")
    document.add_paragraph("Open the tank.", "List Number")
    add_table(document, TABLE)
    assert blocks_of("press.docx", saved(document)) == EXPECTED
