"""Topics and trends."""

from graphrec.api.handle import Handle


class Topics(Handle):
    pass
