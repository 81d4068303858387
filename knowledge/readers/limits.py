"""How much one file may hold. Each limit lies above what a plant really brings."""

MAX_ROWS = 2_000_000  # Of one CSV file or workbook.
MAX_COLUMNS = 16_384  # As in Excel.
MAX_NESTING = 100  # Lists within lists, elements within elements, keys within keys.
MAX_ALIASED_CHARACTERS = 10_000_000  # What a YAML file's aliases may repeat.
MAX_MERGED_CELLS = 1_000_000  # Cells of one table that are covered by a neighbour.
MAX_RST_LINE = 100_000  # Characters; docutils slows down sharply on longer lines.
MAX_UNPACKED_BYTES = 1_000_000_000  # Of a DOCX or XLSX file, which is a ZIP archive.
