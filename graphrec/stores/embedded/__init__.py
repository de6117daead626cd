"""A store in a folder: the records in SQLite, and the graph beside them as a memory-mapped cache."""
