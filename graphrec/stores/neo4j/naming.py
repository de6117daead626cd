"""From the names that people type to nodes, and from nodes to the names that people know."""

from collections.abc import Collection
from typing import NamedTuple

from graphrec.records import handle_key
from graphrec.stores.neo4j.connection import Connection
from graphrec.stores.neo4j.files import shipped
from graphrec.times import format_time
from graphrec.walks.plans import Node
from graphrec.walks.relations import Label

_SPELLINGS = """UNWIND $nodes AS node RETURN collect(coalesce(CASE node[0]
    WHEN 'URL' THEN COLLECT { MATCH (link:URL {id: node[1]}) RETURN link.url }[0]
    WHEN 'User' THEN COLLECT {
        MATCH (user:User {id: node[1]}) CALL (user) {
            MATCH ()-[e:NAMED]->(s) USING INDEX e:NAMED(source, at) WHERE e.source = user.number AND e.at < $at
            RETURN coalesce(s.full, s.id) AS name ORDER BY e.source DESC, e.at DESC, s.id DESC LIMIT 1
        } RETURN name }[0]
    END, ''))"""


class Account(NamedTuple):
    user: Node
    keys: list[str]
    """The user's id, and the handles that stand for the user."""


def sendable(text: str) -> str:
    """A command line can hold lone surrogates, which no key does and the driver cannot send."""
    return text.encode(errors="replace").decode()


def account(connection: Connection, name: str, time: int) -> Account | None:
    name = sendable(name)
    rows = connection.read(shipped("user"), user=name, handle=handle_key(name), time=format_time(time))
    if not rows:
        return None
    [(id_, handles)] = rows
    [user] = named(connection, [(Label.User.name, id_)], time).values()
    return Account(user, [id_, *handles])


def named(connection: Connection, nodes: Collection[tuple[str, str]], time: int) -> dict[tuple[str, str], Node]:
    """By label and key."""
    spellings = connection.value(_SPELLINGS, nodes=list(nodes), at=time) if nodes else []
    return {
        (label, key): Node.spelled(Label[label], key, spelling)
        for (label, key), spelling in zip(nodes, spellings, strict=True)
    }
