import pytest

METHODS = ("blend", "popular", "hashtag", "stg")


def assert_same(found, expected, asked=None):
    assert [(pick.item, pick.popular) for pick in found] == [(pick.item, pick.popular) for pick in expected], asked
    assert [pick.score for pick in found] == pytest.approx([pick.score for pick in expected], rel=1e-6, abs=0), asked


def whole_graph(server):
    """All nodes and edges with their properties, less what depends on the order of writing."""
    nodes = server.run(
        "MATCH (n) WHERE NOT n:Graphrec RETURN labels(n), n{.*, number: null, stamp: null}",
    )
    edges = server.run("""MATCH (a)-[e]->(b) RETURN labels(a), a.id, type(e), labels(b), b.id, e.at, e.via,
        e.source = a.number, e.target = b.number""")
    nodes = [(labels, sorted(item for item in values.items() if item[0] != "expiry")) for labels, values in nodes]
    return sorted(map(repr, nodes)), sorted(map(repr, edges))
