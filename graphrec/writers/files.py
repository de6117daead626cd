"""Files that are never half written."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from graphrec.errors import OptionError


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A place to write, alone in a folder. What is there takes the place of `path` once it is whole."""
    try:
        with TemporaryDirectory(dir=path.parent, prefix=".graphrec-") as scratch:
            yield (draft := Path(scratch) / "draft")
            draft.replace(path)
    except OSError as error:
        advice = "Check that its folder exists, has room and may be written."
        raise OptionError(f"cannot write {path}: {error.strerror or error}. {advice}") from None
