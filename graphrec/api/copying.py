"""Moving a whole store."""

from graphrec.api.handle import Handle


class Copying(Handle):
    pass
