"""What to walk, as plain data: the kernel and the Cypher both read it."""
