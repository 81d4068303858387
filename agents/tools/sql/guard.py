"""What SQL may be sent: one SELECT that calls only functions known to change nothing.

It is sent as it was written, so whatever the parser and PostgreSQL could read differently is
refused first.
"""

import re
from itertools import accumulate

from agents.tools.tool import Denied
from traceflow.core.redaction import REDACTED

MAX_CHARS = 4000
MAX_DEPTH = 10
MAX_NODES = 10_000  # With those it discards: the parser's backtracking can be exponential.

FUNCTIONS = frozenset(
    """
    array_agg avg bool_and bool_or corr count every max min mode percentile_cont percentile_disc
    regr_intercept regr_slope stddev stddev_pop stddev_samp string_agg sum var_pop var_samp variance
    cume_dist dense_rank first_value lag last_value lead nth_value ntile percent_rank rank
    row_number
    abs ceil ceiling div exp floor ln log mod power round sign sqrt trunc width_bucket
    age date date_bin date_part date_trunc extract justify_interval make_date make_interval
    make_time make_timestamp now timezone to_char to_date to_number to_timestamp
    btrim char_length concat concat_ws initcap left length lower ltrim position regexp_match
    regexp_replace regexp_substr replace right rtrim split_part starts_with strpos substr substring
    translate trim upper
    array_length array_position array_to_string cardinality string_to_array unnest
    json_agg json_array_length json_extract_path_text json_typeof
    jsonb_agg jsonb_array_length jsonb_extract_path_text jsonb_typeof
    cast coalesce greatest least nullif char decimal numeric time timestamp timestamptz varchar
    pg_blocking_pids pg_database_size pg_relation_size pg_size_pretty pg_total_relation_size
    """.split()  # noqa: SIM905
)
# Words that a bracket may follow without making a call.
_KEYWORDS = frozenset(
    """
    all and any array as between by case cube distinct else except exists filter from group
    grouping having ilike in intersect join lateral like limit materialized not offset on or over
    rollup row select sets some then union using values when where zone
    """.split()  # noqa: SIM905
)
# PostgreSQL calls these without brackets. The parser takes them for tables.
_BARE_FUNCTIONS = re.compile(
    r"(current_|session_|system_)?user|current_(catalog|date|role|schema|time(stamp)?)"
    r"|localtime(stamp)?",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"""(?:'[^']*')+|(?:"[^"]*")+""")
_UNCLEAR = re.compile(r"""--|/\*|[$\\`{}\x00-\x08\x0e-\x1f]|[\w&]["']""")
_NAME = r'[\w"\x80-\U0010ffff]'  # To PostgreSQL, everything past ASCII is a letter.
_CALL = re.compile(rf"((?:\.\s*|(?<!{_NAME})){_NAME}+)\s*\(", re.ASCII)


def one_select(sql: str) -> str:
    """Returns it without a closing semicolon, or raises Denied."""
    if len(sql) > MAX_CHARS:
        raise Denied(f"A query may have {MAX_CHARS:,} characters.")
    if REDACTED in sql:  # It would run, and quietly match other rows than were meant.
        raise Denied("A value was taken for a secret and removed. Compare it with IN (…).")
    sql = sql.strip().removesuffix(";")
    _check_words(_QUOTED.sub(lambda quoted: quoted[0][0] * 2, sql))
    _check_tree(sql)
    return sql


def _check_words(unquoted: str) -> None:
    if ";" in unquoted:
        raise Denied("Send one statement at a time.")
    if _UNCLEAR.search(unquoted):
        raise Denied("Leave out comments and parameters, and write each string as plain '…'.")
    if max(accumulate((c in "([") - (c in ")]") for c in unquoted), default=0) > MAX_DEPTH:
        raise Denied(f"Brackets may be nested {MAX_DEPTH} deep.")
    for name in _CALL.findall(unquoted):
        if not name.isascii() or name.lower() not in FUNCTIONS | _KEYWORDS:
            raise Denied(f"{name[:63]}(…) is not among the functions that may be called.")


def _check_tree(sql: str) -> None:
    import sqlglot  # Slow to import, and few runs need it.
    from sqlglot import exp

    try:
        query = sqlglot.parse_one(sql, "postgres", max_nodes=MAX_NODES)
    except Exception:  # On odd input the parser raises more than its own errors.
        raise Denied("That could not be read as a SELECT.") from None
    if not isinstance(query, exp.Query) or query.find(exp.DML, exp.DDL, exp.Command):
        raise Denied("Only SELECT is allowed.")
    if query.find(exp.Into, exp.Lock):
        raise Denied("A SELECT may neither lock rows nor store them with INTO.")
    # PostgreSQL reads `x.f` as f(x) when x is a plain value, so only rows may precede a dot.
    if query.find(exp.Dot):
        raise Denied("A dot may follow only the name of a schema or a table.")
    for source in query.find_all(exp.From, exp.Join, exp.Lateral, exp.Table):
        inner = source.this
        is_named = isinstance(inner, exp.Identifier) and not _BARE_FUNCTIONS.fullmatch(inner.sql())
        if not (is_named or isinstance(inner, exp.Table | exp.Subquery | exp.Lateral | exp.Values)):
            raise Denied("FROM may name only tables, views and subqueries.")
