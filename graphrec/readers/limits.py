"""What an input may ask of memory and time."""

MIB = 1 << 20

MAX_RECORD_BYTES = 16 * MIB
"""A line, a table's cell, an array's element or one page of an API."""

MAX_WHOLE_DOCUMENT_BYTES = 64 * MIB
MAX_WHOLE_DOCUMENT_COMMAS = 4_000_000
"""A JSON document within both is cut up in one call, and any other element by element."""

MAX_WRAPPING = 3
"""Arrays and envelopes around a record."""

MAX_EXPANSION = 200
"""How many times its own size an input may expand to, once past `FREE_EXPANSION_BYTES`. Posts reach 5 to 30."""
FREE_EXPANSION_BYTES = 64 * MIB

MAX_CONTAINER_DEPTH = 3
"""Compressed files and archives inside one another."""

MAX_UNSEEKABLE_BYTES = 256 * MIB
"""A zip, Excel or Parquet file that comes through a pipe or out of another container is held in memory."""

MAX_UNDECIDED_ROWS = 500_000
"""Rows that may wait for a date that tells day from month."""
