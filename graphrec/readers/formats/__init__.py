"""One module a format. The first that matches reads the record, so the most particular come first."""

from graphrec.readers.formats import congress, exported, table

JSON_FORMATS = (exported.FORMAT, congress.FORMAT)
TABLE_FORMATS = (congress.TABLE, table.INTERACTIONS, table.POSTS, table.FOLLOWS)
