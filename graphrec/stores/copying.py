"""Copying one store into another, of any kind."""

from graphrec.graph.admission import Tally
from graphrec.progress import task
from graphrec.stores.base import Reader, Store


def copy_store(source: Reader, target: Store) -> Tally:
    """Adds the records, deletes included, and the models. If the target refuses a record, it takes nothing."""
    tally = Tally()
    with target.writing() as writer, writer.part(), task("Copying the records") as advance:
        for batch in source.records():
            tally += writer.add(batch)
            advance(len(batch))
    for key in source.summary().models:
        target.save_model(source.model(key))
    return tally
