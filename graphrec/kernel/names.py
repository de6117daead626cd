"""Nodes as people know them."""

from graphrec.kernel.arrays import Arrays
from graphrec.walks import relations as rel
from graphrec.walks.plans import Node
from graphrec.walks.relations import Label


def named(arrays: Arrays, node: int, time: int) -> Node:
    label, [key] = arrays.label_of(node), arrays.keys_of([node])
    spelling = ""
    if label is Label.User:
        spelling = "".join(arrays.keys_of(arrays.latest(node, rel.NAMED.forward, time)))
    elif label is Label.URL:
        [spelling] = arrays.keys_of(arrays.edges(node, rel.SPELLED.forward)[1][:1] >> 32)
    return Node.spelled(label, key, spelling)
