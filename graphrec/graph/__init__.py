"""From records to nodes and edges, the same for every store."""
