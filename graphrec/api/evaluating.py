"""Comparing methods."""

from graphrec.api.handle import Handle


class Evaluating(Handle):
    pass
