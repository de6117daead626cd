"""One module a format. The first that matches reads the record, so the most particular come first."""

from graphrec.readers.formats import congress, exported, mastodon_export, table, twitter_v1

JSON_FORMATS = (exported.FORMAT, congress.FORMAT, twitter_v1.FORMAT, twitter_v1.NOTICES, mastodon_export.FORMAT)
TABLE_FORMATS = (congress.TABLE, table.INTERACTIONS, table.POSTS, table.FOLLOWS)
