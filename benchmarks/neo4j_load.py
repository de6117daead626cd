"""`load` into Neo4j, against a MERGE transaction for each post that writes the same graph, and against itself again.

    python -m benchmarks.neo4j_load FILE...

It starts a server of its own. Each file in turn is loaded, and after each some of its posts are merged
one by one, so that both ways meet the same graph and the same machine.
"""

import os
import sys
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import graphrec
from graphrec.graph.derive import derive
from graphrec.readers import ReadOptions, Report, inputs, read
from graphrec.records import Post, Record
from graphrec.stores.neo4j.connection import Connection
from graphrec.stores.neo4j.layout import ALL_EDGES, FIRST_EDGES
from tests.neo4j.server import PASSWORD, OwnServer

MERGED_PER_FILE = 40


def statements(records: list[Record]) -> list[tuple[str, list[tuple[str, str, int]]]]:
    """One for each type of edge. The keys are marked, so that the load finds none of this done."""
    subgraph = derive(records)
    nodes, rows = subgraph.nodes.listed(), dict[str, list[tuple[str, str, int]]]()
    for relation, edges in subgraph.edges.items():
        for source, target, at, _ in edges.tolist():
            (a, a_key), (b, b_key) = nodes[source], nodes[target]
            start = f"UNWIND $rows AS row MERGE (a:{a.name} {{id: row[0]}}) MERGE (b:{b.name} {{id: row[1]}})"
            for kept, same in ((ALL_EDGES.get(relation), " {at: row[2]}"), (FIRST_EDGES.get(relation), "")):
                if kept:
                    indexed = "".join(f", e.{end} = -1 - id({'a' if end == 'source' else 'b'})" for end in kept.indexed)
                    text = f"{start} MERGE (a)-[e:{kept.name}{same}]->(b) ON CREATE SET e.at = row[2]{indexed}"
                    rows.setdefault(text, []).append((_marked(a.name, a_key), _marked(b.name, b_key), at))
    return list(rows.items())


def _marked(label: str, key: str) -> str:
    return f"{key}~merged" if label in ("Tweet", "URL", "Session") else key


def merge_one_by_one(connection: Connection, path: str) -> tuple[int, float]:
    """Only the server's part is timed."""
    records = [each for batch in read(inputs([path])[0], ReadOptions(), Report()) for each in batch]
    posts = list(islice((each for each in records if isinstance(each, Post) and not each.via), MERGED_PER_FILE))
    work = [statements([post, *(each for each in records if getattr(each, "via", "") == post.id)]) for post in posts]
    start = perf_counter()
    for post, each in zip(posts, work, strict=True):
        with connection.transaction() as transaction:
            transaction.run(
                "MERGE (t:Tweet {id: $id}) SET t.text = $text", id=_marked("Tweet", post.id), text=post.text
            )
            for text, rows in each:
                transaction.run(text, rows=rows)
    return len(posts), perf_counter() - start


def main() -> None:
    paths = [
        str(each) for path in map(Path, sys.argv[1:]) for each in (sorted(path.iterdir()) if path.is_dir() else [path])
    ]
    os.environ.update(NEO4J_USERNAME="neo4j", NEO4J_PASSWORD=PASSWORD, NEO4J_DATABASE="")
    loaded = merged = 0
    loading = merging = 0.0
    with (
        TemporaryDirectory() as folder,
        OwnServer(folder, NEO4J_HEAP="2g", NEO4J_PAGES="1g") as server,
        graphrec.open(server.address) as graph,
    ):
        graph.add([])
        connection = Connection(server.address)
        for number, path in enumerate(paths):
            start = perf_counter()
            new, spent = graph.load(path).tally.new, perf_counter() - start
            count, took = merge_one_by_one(connection, path)
            if number:  # in the first round both pay for planning their statements
                loaded, loading = loaded + new, loading + spent
                merged, merging = merged + count, merging + took
                print(
                    f"{loaded:,} posts: {loaded / loading:,.0f}/s; one by one {merged / merging:,.1f}/s",
                    file=sys.stderr,
                )
        connection.close()
        start = perf_counter()
        known = graph.load(*paths).tally.known
        again = known / (perf_counter() - start)
    slow, first = merged / merging, loaded / loading
    print(f"MERGE per post {slow:10,.1f} posts/s ({merged:,} posts)")
    print(f"load           {first:10,.1f} posts/s ({loaded:,} posts), {first / slow:.1f} x")
    print(f"load again     {again:10,.1f} posts/s, {again / first:.1f} x the first")


if __name__ == "__main__":
    main()
