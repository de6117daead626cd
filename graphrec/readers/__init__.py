"""From files, folders, archives, frames and objects to records. Formats are recognised by their content."""

from graphrec.readers.options import ReadOptions
from graphrec.readers.reading import read, read_objects
from graphrec.readers.report import Report, Skipped
from graphrec.readers.sources import Input, inputs

__all__ = ["Input", "ReadOptions", "Report", "Skipped", "inputs", "read", "read_objects"]
