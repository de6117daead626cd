"""Giving the records and the graph back."""

from graphrec.api.handle import Handle


class Exporting(Handle):
    pass
