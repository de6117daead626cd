"""The graph in a Neo4j database, walked on the server by the statements in cypher/."""
